//! Looks at run time whether the lanes of each vector read from one short *window* of memory.
//!
//! They do under a small stride or divisor, in a short butterfly, and at a clamped border. Loading the window and
//! permuting it takes a fraction of the time of a gather.

use super::Choice;
use super::scattered::Indexed;
use super::spans::PAGE;
use crate::routines::lanewise::{Index, WIDTH, WINDOW_BYTES};
use crate::ssa::*;

impl Choice<'_> {
    /// A load or a store that has turned out not to be contiguous. Gives the result, if there is one.
    pub fn by_windows(&self, b: &mut Builder, at: &Indexed) -> Vec<Value> {
        let (bytes, window) = (u64::from(self.ty.bytes()), u64::from(WINDOW_BYTES));
        // With a larger scale, lanes that all differ would not fit.
        let may_fit = at.scale.is_multiple_of(bytes) && (1..=window / u64::from(WIDTH)).contains(&at.scale);
        if !(may_fit && self.operands.is_empty() && self.may_unroll && self.cpu.permutes()) {
            return self.scattered(b, true);
        }
        let index = b.as_number(at.index);
        let first = b.gang(Gang::Leader(WIDTH), b.ty(index), &[index]);
        let distance = b.sub(index, first);
        let mut fits = b.compare(Compare::ULe, distance, (window - bytes) / at.scale);
        if at.kind != Index::Wide {
            let has_not_wrapped = b.compare(at.kind.at_most(), first, index);
            fits = b.and(fits, has_not_wrapped);
        }
        // The first lane shows that its page exists. Scratch memory has margins.
        if !self.is_scratch() {
            let [base, first] = [at.base, first].map(|number| b.unsigned(number, Type::I32));
            let offset = b.mul(first, at.scale);
            let start = b.add(base, offset);
            let within = b.and(start, PAGE - 1);
            let is_one_page = b.compare(Compare::ULe, within, PAGE - window);
            fits = b.and(fits, is_one_page);
        }
        let fitting = b.on_mask(Mask::Where, fits);
        let (all_fit, is_full) = (self.source.every(b, fitting), self.is_full(b));
        let is_usable = b.and(all_fit, is_full);
        b.if_else(is_usable, |b| self.each_lane(b, at, self.mask, Manner::Windowed), |b| self.scattered(b, true))
    }
}
