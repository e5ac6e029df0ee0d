//! Integer types and their arithmetic, as C++ defines it. A value is an `i128` inside its type's range.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub bits: u32,
    pub signed: bool,
}

pub const BOOL: Type = Type { bits: 1, signed: false };
pub const U8: Type = Type { bits: 8, signed: false };
pub const I8: Type = Type { bits: 8, signed: true };
pub const U16: Type = Type { bits: 16, signed: false };
pub const I16: Type = Type { bits: 16, signed: true };
pub const U32: Type = Type { bits: 32, signed: false };
pub const I32: Type = Type { bits: 32, signed: true };
pub const U64: Type = Type { bits: 64, signed: false };
pub const I64: Type = Type { bits: 64, signed: true };

impl Type {
    /// Converts a value to this type.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits;
        match self {
            BOOL => i128::from(value != 0),
            Type { signed: true, .. } => value << spare >> spare,
            _ => ((value as u128) << spare >> spare) as i128,
        }
    }

    pub fn unsigned(self) -> Type {
        Type { signed: false, ..self }
    }

    pub fn bytes(self) -> usize {
        self.bits as usize / 8
    }

    /// Whether overflow is undefined. Narrower types are promoted, and wrap when they are converted back.
    pub fn must_not_overflow(self) -> bool {
        self.signed && self.bits >= 32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    CountOnes,
    LeadingZeros,
    ReverseBits,
    /// The square root, by way of `float`.
    Root,
}

impl Unary {
    pub fn apply(self, ty: Type, value: i128) -> i128 {
        let bits = ty.unsigned().wrap(value) as u64;
        ty.wrap(match self {
            Unary::Not => !value,
            Unary::Root => (bits as f32).sqrt() as i128,
            Unary::CountOnes => bits.count_ones().into(),
            Unary::LeadingZeros => (bits.leading_zeros() - (64 - ty.bits)).into(),
            Unary::ReverseBits => (bits.reverse_bits() >> (64 - ty.bits)).into(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Min,
    Max,
    /// The upper half of the double-width product.
    MulHigh,
    /// The bits of a quotient of `float`s, which HIP rounds correctly. The divisor is made odd.
    FloatRatio,
    /// The bits of a product of `double`s, with the upper half mixed into the lower.
    DoubleProduct,
}

impl Binary {
    /// The result, unless C++ leaves it undefined.
    pub fn apply(self, ty: Type, a: i128, b: i128) -> Option<i128> {
        let defined = match self {
            Binary::Add | Binary::Sub | Binary::Mul => !ty.must_not_overflow() || fits(ty, self.exact(ty, a, b)),
            Binary::Div | Binary::Rem => b != 0 && (!ty.must_not_overflow() || b != -1 || fits(ty, -a)),
            Binary::Shl | Binary::Shr => (0..ty.bits.into()).contains(&b),
            _ => true,
        };
        defined.then(|| self.wrapping(ty, a, b))
    }

    pub fn wrapping(self, ty: Type, a: i128, b: i128) -> i128 {
        ty.wrap(self.exact(ty, a, b))
    }

    fn exact(self, ty: Type, a: i128, b: i128) -> i128 {
        match self {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a.wrapping_mul(b),
            // Dividing 128 bits is slow.
            Binary::Div | Binary::Rem if (a | b) >> 64 == 0 => {
                (if self == Binary::Div { a as u64 / b as u64 } else { a as u64 % b as u64 }).into()
            }
            Binary::Div => a / b,
            Binary::Rem => a % b,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a << b,
            Binary::Shr => a >> b,
            Binary::FloatRatio => (a as f32 / (b | 1) as f32).to_bits().into(),
            Binary::DoubleProduct => {
                let bits = (a as f64 * b as f64).to_bits();
                (bits ^ bits >> 32).into()
            }
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::MulHigh => a.wrapping_mul(b) >> ty.bits,
        }
    }
}

fn fits(ty: Type, value: i128) -> bool {
    ty.wrap(value) == value
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub fn holds(self, a: i128, b: i128) -> bool {
        match self {
            Comparison::Equal => a == b,
            Comparison::Unequal => a != b,
            Comparison::Less => a < b,
            Comparison::AtMost => a <= b,
            Comparison::Greater => a > b,
            Comparison::AtLeast => a >= b,
        }
    }
}
