//! The halves of a product of two words, as `__umulhi` takes them.

use super::Vectoriser;
use crate::routines::lanewise::{WIDTH, half_product};
use crate::ssa::*;

impl Vectoriser<'_> {
    /// Gives nothing if the value is not such a half.
    pub fn half_of_product(&mut self, value: Value) -> Option<Vec<Value>> {
        let source = self.source;
        let is_word = source[value].op == Op::Cast(Cast::Trunc) && source[value].ty == Type::I32;
        (is_word && self.options.cpu.multiplies_low_words()).then_some(())?;
        let wide = source[value].args[0];
        let is_high = source[wide].op == Op::Binary(Binary::LShr) && source.second_constant(wide) == Some(32);
        let product = &source[if is_high { source[wide].args[0] } else { wide }];
        let fits_word = |&factor: &Value| match source[factor].op {
            Op::Const(bits) => bits <= u32::MAX.into(),
            Op::Cast(Cast::ZExt) => source[source[factor].args[0]].ty == Type::I32,
            _ => false,
        };
        (product.op == Op::Binary(Binary::Mul) && product.args.iter().all(fits_word)).then_some(())?;

        let [left, right] = [0, 1].map(|side| match source.function.constant(product.args[side]) {
            Some(bits) => vec![self.b.constant(Type::I32.times(WIDTH), bits); self.parts().len()],
            None => self.vectors(source[product.args[side]].args[0]),
        });
        Some(
            left.into_iter()
                .zip(right)
                .map(|(left, right)| half_product(&mut self.b, [left, right], is_high))
                .collect(),
        )
    }
}
