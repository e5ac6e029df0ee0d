//! Decides how each mask is held, and lowers the [`Mask`] operations to suit.
//!
//! A gang's code treats every mask as the bits of a scalar, which is best for those that come from its threads'
//! indices. But a mask that depends on vectors of booleans mostly goes on to select vectors, so it is held as vectors
//! too. SPIR-V itself turns those into bits only by a slow reduction.

use super::cpu::Cpu;
use crate::routines::lanewise::{self, WIDTH};
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// How many instructions back a test looks for a cheaper way than making the mask.
const TEST_DEPTH: u32 = 6;
/// The same, for the booleans of one that only checks bounds.
const BOUNDS_DEPTH: u32 = 2;

struct Lower {
    lanes: u32,
    cpu: Cpu,
    /// The function before any of its operands was lowered.
    original: Function,
    /// The masks that are held as vectors.
    vectors: FxHashMap<Value, Vec<Value>>,
}

pub fn lower(function: &mut Function, lanes: u32, cpu: Cpu) {
    let blocks: Vec<_> = function.block_ids().collect();
    let vectors = add_vectors(function, (lanes / u32::from(WIDTH)) as u8);
    let mut lower = Lower { lanes, cpu, original: function.clone(), vectors };
    function.rewrite(&blocks, &mut lower);
    function.remove_dead_code();
}

/// The same mask, with its last few instructions repeated here, so that the path that does not need it is spared them.
pub fn made_again(b: &mut Builder, mask: Value) -> Value {
    fn again(b: &mut Builder, mask: Value, depth: u32) -> Value {
        let Inst { op, ty, args } = b.function[mask].clone();
        if depth == 0
            || ty != Type::I64
            || !matches!(op, Op::Binary(Binary::And | Binary::Or | Binary::Xor) | Op::Select)
        {
            return mask;
        }
        let args: Vec<_> = args.into_iter().map(|arg| again(b, arg, depth - 1)).collect();
        b.emit(op, ty, &args)
    }
    again(b, mask, TEST_DEPTH)
}

/// Gives each mask that depends on vectors the instructions that make it as vectors.
fn add_vectors(function: &mut Function, parts: u8) -> FxHashMap<Value, Vec<Value>> {
    let (flags, values) = (Type::BOOL.times(WIDTH), Vec::from_iter(function.values()));
    let packs = values.iter().filter(|&&value| function[value].op == Op::Mask(Mask::Pack));
    let mut vectors: FxHashMap<_, _> = packs.map(|&pack| (pack, function[pack].args.to_vec())).collect();
    let mut count = 0;
    while std::mem::replace(&mut count, vectors.len()) != vectors.len() {
        for &value in &values {
            let Inst { op, args, .. } = &function[value];
            let inherits = !matches!(op, Op::Mask(_)) && args.iter().any(|arg| vectors.contains_key(arg));
            if inherits && !vectors.contains_key(&value) {
                let op = op.clone();
                vectors.insert(value, (0..parts).map(|_| function.make(op.clone(), flags, &[])).collect());
            }
        }
    }
    for block in function.block_ids() {
        for value in std::mem::take(&mut function[block].insts) {
            function[block].insts.push(value);
            let Some(twins) = vectors.get(&value).filter(|_| function[value].op != Op::Mask(Mask::Pack)) else {
                continue;
            };
            for (part, &twin) in (0..).zip(twins) {
                for arg in function[value].args.clone() {
                    let is_condition = function[arg].ty.is_bool();
                    let op = if is_condition { Op::Splat } else { Op::Mask(Mask::Flags(part)) };
                    let operand = function.make(op, flags, &[arg]);
                    function[block].insts.extend(is_condition.then_some(operand));
                    function[twin].args.push(operand);
                }
                function[block].insts.push(twin);
            }
        }
    }
    vectors
}

impl Rewrite for Lower {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        let Inst { op: Op::Mask(op), args, .. } = self.original[value].clone() else { return value };
        match op {
            // Whatever uses it has a twin that does not.
            Mask::Pack => value,
            Mask::Below(order) => {
                let [base, bound] = [0, 1].map(|at| self.operand(b, args[at]));
                self.below(b, order, base, bound)
            }
            _ => self.apply(b, op, args[0]),
        }
    }
}

impl Lower {
    fn apply(&mut self, b: &mut Builder, op: Mask, mask: Value) -> Value {
        if let Some(vectors) = self.vectors.get(&mask).cloned() {
            let mut chosen = |lanes: u64| -> Vec<_> {
                let touched = (0..).zip(&vectors).filter(|(part, _)| lanes >> (part * WIDTH) & 1 != 0);
                touched.map(|(_, &vector)| self.operand(b, vector)).collect()
            };
            return match op {
                Mask::Flags(part) => chosen(1 << (part * WIDTH))[0],
                Mask::Any(lanes) | Mask::Every(lanes) => {
                    let flags = chosen(lanes);
                    test_flags(b, self.cpu, &flags, op == Mask::Every(lanes))
                }
                _ => {
                    let flags = chosen(u64::MAX);
                    if self.cpu.packs() { sign_bits(b, &flags) } else { pack(b, &flags) }
                }
            };
        }
        match op {
            Mask::Any(lanes) => self.test(b, mask, lanes, false, TEST_DEPTH),
            Mask::Every(lanes) => self.test(b, mask, lanes, true, TEST_DEPTH),
            Mask::Flags(part) if self.only_bounds(b, mask, BOUNDS_DEPTH) => self.compare_lanes(b, mask, part),
            Mask::Flags(part) => {
                let bits = self.operand(b, mask);
                let bits = part_of(b, bits, part.into());
                lanewise::flags(b, bits)
            }
            _ => self.operand(b, mask),
        }
    }

    /// Whether a scalar mask has `every` one of `lanes`, or else any. Guards on an index then need no mask at all
    /// unless they part the gang.
    fn test(&mut self, b: &mut Builder, mask: Value, lanes: u64, every: bool, depth: u32) -> Value {
        let (Inst { op, args, .. }, all) = (self.original[mask].clone(), low_bits(self.lanes));
        let is_whole = |mask: Value| {
            let inst = &self.original[mask];
            inst.op == Op::Select && [b.known(inst.args[1]), b.known(inst.args[2])] == [Some(all), Some(0)]
        };
        let splits = match op {
            Op::Binary(Binary::And) => every || args.iter().any(|&arg| is_whole(arg)),
            Op::Binary(Binary::Or) => !every,
            _ => false,
        };
        match op {
            _ if depth == 0 => {}
            Op::Binary(op) if splits => {
                let [left, right] = [0, 1].map(|at| self.test(b, args[at], lanes, every, depth - 1));
                return b.binary(op, left, right);
            }
            Op::Binary(Binary::Xor) if args.iter().any(|&arg| b.known(arg) == Some(all)) => {
                let other = args[usize::from(b.known(args[0]) == Some(all))];
                let opposite = self.test(b, other, lanes, !every, depth - 1);
                return b.not(opposite);
            }
            Op::Select if b.known(args[2]) == Some(0) => {
                let (condition, holds) = (self.operand(b, args[0]), self.test(b, args[1], lanes, every, depth - 1));
                return b.and(condition, holds);
            }
            Op::Mask(Mask::Below(order)) => {
                let [base, bound] = [0, 1].map(|at| self.operand(b, args[at]));
                let lane = if every { 63 - lanes.leading_zeros() } else { lanes.trailing_zeros() };
                let own = b.add(base, u64::from(lane));
                return b.compare(order, own, bound);
            }
            _ => {}
        }
        let bits = self.operand(b, mask);
        let bits = if lanes == all { bits } else { b.and(bits, lanes) };
        if every { b.compare(Compare::Eq, bits, lanes) } else { b.is_set(bits) }
    }

    /// Whether a mask is made only of bounds on 32-bit indices, and of constants.
    fn only_bounds(&self, b: &Builder, mask: Value, depth: u32) -> bool {
        let Inst { op, args, .. } = &self.original[mask];
        match op {
            Op::Const(_) => true,
            Op::Mask(Mask::Below(_)) => b.ty(args[0]) == Type::I32,
            Op::Binary(Binary::And | Binary::Xor) => {
                depth > 0 && args.iter().all(|&arg| self.only_bounds(b, arg, depth - 1))
            }
            _ => false,
        }
    }

    /// One vector's booleans of such a mask. Comparing again takes fewer steps than making its bits and spreading them.
    fn compare_lanes(&mut self, b: &mut Builder, mask: Value, part: u8) -> Value {
        let Inst { op, args, .. } = self.original[mask].clone();
        match op {
            Op::Mask(Mask::Below(order)) => {
                let [base, bound] = [0, 1].map(|at| {
                    let scalar = self.operand(b, args[at]);
                    b.splat(scalar, WIDTH)
                });
                let own = lanewise::ramp(b, base, 1, part.into());
                b.compare(order, own, bound)
            }
            Op::Binary(op) => {
                let [left, right] = [0, 1].map(|at| self.compare_lanes(b, args[at], part));
                b.binary(op, left, right)
            }
            _ => b.on_mask(Mask::Flags(part), mask),
        }
    }

    fn below(&self, b: &mut Builder, order: Compare, base: Value, bound: Value) -> Value {
        let (any, room) = (b.compare(order, base, bound), b.sub(bound, base));
        let last = b.sub(room, u64::from(matches!(order, Compare::ULt | Compare::SLt)));
        let last = b.least(Compare::ULt, last, u64::from(self.lanes) - 1);
        let (two, last) = (b.constant(Type::I64, 2), b.unsigned(last, Type::I64));
        let above = b.shl(two, last);
        let mask = b.sub(above, 1);
        b.select(any, mask, 0)
    }
}

/// The bits of a mask that belong to one vector, as 32 bits.
pub fn part_of(b: &mut Builder, bits: Value, part: usize) -> Value {
    let low = b.lshr(bits, (part * usize::from(WIDTH)) as u64);
    let low = b.unsigned(low, Type::I32);
    b.and(low, low_bits(WIDTH.into()))
}

/// Whether `every` lane of the vectors is true, or else any.
fn test_flags(b: &mut Builder, cpu: Cpu, flags: &[Value], every: bool) -> Value {
    let op = if every { Binary::And } else { Binary::Or };
    let merged = flags[1..].iter().fold(flags[0], |merged, &flags| b.binary(op, merged, flags));
    if cpu.packs() {
        let bits = sign_bits(b, &[merged]);
        return if every { b.compare(Compare::Eq, bits, low_bits(WIDTH.into())) } else { b.is_set(bits) };
    }
    // Drivers make one instruction of this pattern.
    let bytes = b.cast(Cast::SExt, merged, Type::I8);
    let words = b.emit(Op::Cast(Cast::Bits), Type::I64.times(2), &[bytes]);
    let [low, high] = [0, 1].map(|word: u64| b.extract(words, word));
    let both = b.binary(op, low, high);
    if every { b.compare(Compare::Eq, both, u64::MAX) } else { b.is_set(both) }
}

fn sign_bits(b: &mut Builder, flags: &[Value]) -> Value {
    (0..).step_by(WIDTH.into()).zip(flags).fold(b.constant(Type::I64, 0), |mask, (first, &flags): (u64, _)| {
        let bytes = b.cast(Cast::SExt, flags, Type::I8);
        let bits = b.intrinsic(Intrinsic::SignBits, Type::I32, &[bytes]);
        let bits = b.unsigned(bits, Type::I64);
        let placed = b.shl(bits, first);
        b.or(mask, placed)
    })
}

/// Each lane gives its own bit to a reduction.
fn pack(b: &mut Builder, flags: &[Value]) -> Value {
    let mut mask = b.constant(Type::I64, 0);
    for (first, pair) in (0u64..).step_by(32).zip(flags.chunks(2)) {
        let own_bits = |(start, &flags): (u8, &Value)| {
            let bits = b.constant_lanes(Type::I32.times(WIDTH), (start..start + WIDTH).map(|lane| 1 << lane));
            b.select(flags, bits, 0)
        };
        let bits: Vec<_> = (0..).step_by(WIDTH.into()).zip(pair).map(own_bits).collect();
        let word = lanewise::reduce(b, Update::Or, &bits);
        let word = b.unsigned(word, Type::I64);
        let word = b.shl(word, first);
        mask = b.or(mask, word);
    }
    mask
}
