//! The halves of a product of two words, as `__umulhi` and division by a magic number take them.
//!
//! A CPU multiplies the low words of 64-bit lanes. So the even lanes and the odd ones each take one multiplication where
//! they lie, and need no widening and narrowing across the vector.

use super::Vectoriser;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;

const PAIRS: Type = Type::I64.times(WIDTH / 2);
const LOW: u64 = u32::MAX as u64;

impl Vectoriser<'_> {
    /// Gives nothing if the value is not such a half.
    pub fn half_of_product(&mut self, value: Value) -> Option<Vec<Value>> {
        let source = self.source;
        (source[value].op == Op::Cast(Cast::Trunc) && source[value].ty == Type::I32).then_some(())?;
        let wide = source[value].args[0];
        let is_high = source[wide].op == Op::Binary(Binary::LShr) && source.second_constant(wide) == Some(32);
        let product = &source[if is_high { source[wide].args[0] } else { wide }];
        let is_word = |&factor: &Value| match source[factor].op {
            Op::Const(bits) => bits <= LOW,
            Op::Cast(Cast::ZExt) => source[source[factor].args[0]].ty == Type::I32,
            _ => false,
        };
        (product.op == Op::Binary(Binary::Mul) && product.args.iter().all(is_word)).then_some(())?;

        let [left, right] = [0, 1].map(|side| match source.function.constant(product.args[side]) {
            Some(bits) => vec![self.b.constant(Type::I32.times(WIDTH), bits); self.parts().len()],
            None => self.vectors(source[product.args[side]].args[0]),
        });
        Some(left.into_iter().zip(right).map(|(left, right)| half(&mut self.b, [left, right], is_high)).collect())
    }
}

fn half(b: &mut Builder, factors: [Value; 2], is_high: bool) -> Value {
    let pairs = factors.map(|words| b.emit(Op::Cast(Cast::Bits), PAIRS, &[words]));
    let [even, odd] = [pairs.map(|pair| b.and(pair, LOW)), pairs.map(|pair| b.lshr(pair, 32))];
    let [even, odd] = [even, odd].map(|[left, right]| b.mul(left, right));
    let [even, odd] = if is_high { [b.lshr(even, 32), b.and(odd, !LOW)] } else { [b.and(even, LOW), b.shl(odd, 32)] };
    let both = b.or(even, odd);
    b.emit(Op::Cast(Cast::Bits), Type::I32.times(WIDTH), &[both])
}
