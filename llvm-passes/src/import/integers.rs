//! Integers of any width, on the four that SPIR-V has.

use rosehip_codegen::ssa::{Binary, Builder, Cast, Compare, Math, Type, Value, low_bits};

/// Up to 64 bits in the narrowest type that holds them, or more in 64-bit limbs from the lowest. Spare bits are zero.
#[derive(Clone)]
pub struct Int {
    pub bits: u32,
    pub limbs: Vec<Value>,
}

impl Int {
    /// From the parts of a value. One bit is a boolean there.
    pub fn new(b: &mut Builder, bits: u32, parts: &[Value]) -> Self {
        Self { bits, limbs: parts.iter().map(|&part| b.cast(Cast::ZExt, part, Type::integer(bits))).collect() }
    }

    pub fn parts(self, b: &mut Builder) -> Vec<Value> {
        if self.bits == 1 { vec![b.is_set(self.low())] } else { self.limbs }
    }

    pub fn of(b: &Builder, value: Value) -> Self {
        Self { bits: b.ty(value).bits(), limbs: vec![value] }
    }

    /// A number of this one's width, extended with its sign.
    pub fn constant(&self, b: &mut Builder, number: i64) -> Self {
        let words = (0..self.limbs.len()).map(|at| if at == 0 { number } else { number >> 63 });
        let limbs = words.map(|word| b.constant(Type::integer(self.bits), word as u64)).collect();
        Self::trimmed(b, self.bits, limbs)
    }

    pub fn low(&self) -> Value {
        self.limbs[0]
    }

    /// The bits in use in the highest limb.
    fn top_bits(bits: u32) -> u32 {
        (bits - 1) % 64 + 1
    }

    fn trimmed(b: &mut Builder, bits: u32, mut limbs: Vec<Value>) -> Self {
        let top = limbs.len() - 1;
        limbs[top] = b.and(limbs[top], low_bits(Self::top_bits(bits)));
        Self { bits, limbs }
    }

    /// The limbs, with the sign in the spare bits if `signed`.
    fn filled(&self, b: &mut Builder, signed: bool) -> Vec<Value> {
        let (mut limbs, top) = (self.limbs.clone(), self.limbs.len() - 1);
        if signed {
            let spare = u64::from(Type::integer(self.bits).bits() - Self::top_bits(self.bits));
            let raised = b.shl(limbs[top], spare);
            limbs[top] = b.ashr(raised, spare);
        }
        limbs
    }

    /// What lies above the 64-bit limb `top`.
    fn beyond(b: &mut Builder, top: Value, signed: bool) -> Value {
        if signed { b.ashr(top, 63) } else { b.constant(Type::I64, 0) }
    }

    pub fn resize(&self, b: &mut Builder, bits: u32, signed: bool) -> Self {
        let (extension, count) = (if signed { Cast::SExt } else { Cast::ZExt }, bits.div_ceil(64) as usize);
        let mut limbs: Vec<_> = self
            .filled(b, signed)
            .into_iter()
            .take(count)
            .map(|limb| b.resize(extension, limb, Type::integer(bits)))
            .collect();
        if limbs.len() < count {
            let beyond = Self::beyond(b, limbs[limbs.len() - 1], signed);
            limbs.resize(count, beyond);
        }
        Self::trimmed(b, bits, limbs)
    }

    pub fn select(&self, b: &mut Builder, condition: Value, otherwise: &Self) -> Self {
        Self {
            bits: self.bits,
            limbs: self.limbs.iter().zip(&otherwise.limbs).map(|(&yes, &no)| b.select(condition, yes, no)).collect(),
        }
    }

    pub fn is_negative(&self, b: &mut Builder) -> Value {
        let zero = self.constant(b, 0);
        self.compare(b, Compare::SLt, &zero)
    }

    pub fn negate(&self, b: &mut Builder) -> Self {
        self.constant(b, 0).binary(b, Binary::Sub, self)
    }

    pub fn with(&self, b: &mut Builder, op: Binary, number: i64) -> Self {
        let other = self.constant(b, number);
        self.binary(b, op, &other)
    }

    pub fn compare(&self, b: &mut Builder, op: Compare, other: &Self) -> Value {
        let signed = matches!(op, Compare::SLt | Compare::SLe);
        let (left, right, top) = (self.filled(b, signed), other.filled(b, signed), self.limbs.len() - 1);
        let unsigned = match op {
            Compare::SLt => Compare::ULt,
            Compare::SLe => Compare::ULe,
            op => op,
        };
        let mut result = b.compare(if top == 0 { op } else { unsigned }, left[0], right[0]);
        for at in 1..=top {
            let (same, here) = (
                b.compare(Compare::Eq, left[at], right[at]),
                b.compare(if at == top { op } else { unsigned }, left[at], right[at]),
            );
            result = b.select(same, result, here);
        }
        result
    }

    /// A division of more than 64 bits must be by a power of two, or its negative: LLVM has expanded the others.
    pub fn binary(&self, b: &mut Builder, op: Binary, other: &Self) -> Self {
        let signed = matches!(op, Binary::SDiv | Binary::SRem | Binary::AShr);
        let (left, right) = (self.filled(b, signed), other.filled(b, signed));
        let limbs = match op {
            Binary::And | Binary::Or | Binary::Xor => {
                return Self {
                    bits: self.bits,
                    limbs: left.into_iter().zip(right).map(|(x, y)| b.binary(op, x, y)).collect(),
                };
            }
            Binary::Shl | Binary::LShr | Binary::AShr => {
                // As on AMD's GPUs, only the low bits of a count matter.
                let count = b.and(other.low(), u64::from(self.bits.next_power_of_two()) - 1);
                if left.len() == 1 { vec![b.binary(op, left[0], count)] } else { shift(b, op, left, count) }
            }
            _ if left.len() == 1 => vec![b.binary(op, left[0], right[0])],
            Binary::Add | Binary::Sub => add(b, op, &left, &right),
            Binary::Mul => multiply(b, &left, &right),
            _ => return self.divide_by_power(b, op, other),
        };
        Self::trimmed(b, self.bits, limbs)
    }

    fn divide_by_power(&self, b: &mut Builder, op: Binary, divisor: &Self) -> Self {
        let count = divisor.count(b, Math::ctz);
        let quotient = if matches!(op, Binary::UDiv | Binary::URem) {
            self.binary(b, Binary::LShr, &count)
        } else {
            let (negative, by_negative) = (self.is_negative(b), divisor.is_negative(b));
            let size = self.negate(b).select(b, negative, self).binary(b, Binary::LShr, &count);
            let flips = b.xor(negative, by_negative);
            size.negate(b).select(b, flips, &size)
        };
        if matches!(op, Binary::UDiv | Binary::SDiv) {
            return quotient;
        }
        let whole = quotient.binary(b, Binary::Mul, divisor);
        self.binary(b, Binary::Sub, &whole)
    }

    /// Counts set bits, leading zeros or trailing zeros.
    pub fn count(&self, b: &mut Builder, what: Math) -> Self {
        let ty = Type::integer(self.bits);
        let mut counts: Vec<_> = self.limbs.iter().map(|&limb| b.math(what, &[limb])).collect();
        if what == Math::ctz {
            counts.reverse();
        }
        // Zeros run on into a limb only through all of the next one.
        let combine = |further, nearer| {
            let runs_on = if what == Math::popcount { b.boolean(true) } else { b.compare(Compare::Eq, nearer, 64) };
            let more = b.select(runs_on, further, 0);
            b.add(nearer, more)
        };
        let total = counts.into_iter().reduce(combine).expect("there is a limb");
        let spare = u64::from(ty.bits() - Self::top_bits(self.bits));
        let total = match what {
            Math::clz => b.sub(total, spare),
            Math::ctz if spare != 0 => b.least(Compare::ULt, total, u64::from(self.bits)),
            _ => total,
        };
        Self::of(b, total).resize(b, self.bits, false)
    }
}

fn add(b: &mut Builder, op: Binary, left: &[Value], right: &[Value]) -> Vec<Value> {
    let mut carry = b.constant(Type::I64, 0);
    let step = |b: &mut Builder, x, y| {
        let result = b.binary(op, x, y);
        (result, if op == Binary::Add { b.compare(Compare::ULt, result, x) } else { b.compare(Compare::ULt, x, y) })
    };
    let limb = |(&x, &y)| {
        let (partial, first) = step(b, x, y);
        let (result, second) = step(b, partial, carry);
        let either = b.or(first, second);
        carry = b.unsigned(either, Type::I64);
        result
    };
    left.iter().zip(right).map(limb).collect()
}

fn multiply(b: &mut Builder, left: &[Value], right: &[Value]) -> Vec<Value> {
    let (count, zero) = (left.len(), b.constant(Type::I64, 0));
    let mut total = vec![zero; count];
    for (i, &x) in left.iter().enumerate() {
        for (j, &y) in right[..count - i].iter().enumerate() {
            if x != zero && y != zero {
                let mut product = vec![b.mul(x, y), b.math(Math::u_mul_hi, &[x, y])];
                product.resize(count - i - j, zero);
                let sum = add(b, Binary::Add, &total[i + j..], &product);
                total[i + j..].copy_from_slice(&sum);
            }
        }
    }
    total
}

fn shift(b: &mut Builder, op: Binary, mut limbs: Vec<Value>, count: Value) -> Vec<Value> {
    // With the limbs reversed, a left shift moves towards the start as a right shift does.
    let fill = Int::beyond(b, limbs[limbs.len() - 1], op == Binary::AShr);
    let (away, towards) = if op == Binary::Shl { (Binary::Shl, Binary::LShr) } else { (Binary::LShr, Binary::Shl) };
    if op == Binary::Shl {
        limbs.reverse();
    }
    let (whole, part) = (b.lshr(count, 6), b.and(count, 63));
    let rest = b.xor(part, 63);
    let moved: Vec<_> = (0..limbs.len())
        .map(|at| {
            let kept = b.binary(away, limbs[at], part);
            let entering = b.binary(towards, limbs.get(at + 1).copied().unwrap_or(fill), 1);
            let entering = b.binary(towards, entering, rest);
            b.or(kept, entering)
        })
        .collect();
    let mut result: Vec<_> = (0..moved.len())
        .map(|at| {
            (0u64..).zip(&moved[at..]).fold(fill, |chosen, (distance, &limb)| {
                let is_this = b.compare(Compare::Eq, whole, distance);
                b.select(is_this, limb, chosen)
            })
        })
        .collect();
    if op == Binary::Shl {
        result.reverse();
    }
    result
}
