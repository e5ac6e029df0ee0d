//! Finds the counter of a loop in linearised code, from which a launch can tell how many rounds it makes.

use crate::analysis::regions::OUTERMOST;
use crate::analysis::strides::stepping;
use crate::gang::Shaped;
use crate::ssa::*;

/// One that rises, and that the loop compares with a bound. It is only a guess at what ends the loop.
#[derive(Clone, Copy)]
pub struct Counter {
    start: Value,
    step: Value,
    bound: Value,
}

impl Counter {
    pub fn of(source: &Shaped, homes: &[Option<BlockId>], region: usize) -> Option<Self> {
        let Shaped { function, regions, .. } = source;
        (region != OUTERMOST).then_some(())?;
        let latch = regions.latch(region);
        let is_fixed = |value: Value| {
            source.stride(value).is_some() && homes[value.index()].is_none_or(|home| !regions.contains(region, home))
        };
        let of_test = |test: &Inst, side: usize| {
            let (tested, bound) = (test.args[side], test.args[1 - side]);
            let is_counter =
                |phi: &Value| homes[phi.index()] == Some(regions.all[region].header()) && source[*phi].is_phi();
            let phi = [tested].into_iter().chain(source[tested].args.iter().copied()).find(is_counter)?;
            let (next, step) = stepping(function, phi, latch)?;
            let (_, start) = source[phi].incoming().find(|&(from, _)| from != latch)?;
            let is_simple =
                source[next].op == Op::Binary(Binary::Add) && [start, step, bound].into_iter().all(is_fixed);
            is_simple.then_some(Self { start, step, bound })
        };
        let own = regions.all[region].blocks.iter().filter(|&&block| regions.innermost(block) == region);
        // The last test is the one that decides whether to go round.
        let insts = own.flat_map(|&block| &function[block].insts).rev().map(|&value| &source[value]);
        insts
            .filter(|inst| matches!(inst.op, Op::Compare(_)))
            .find_map(|test| of_test(test, 0).or_else(|| of_test(test, 1)))
    }

    /// How far lane 0's has to go, and its step, in 64 bits.
    pub fn distance_and_step(self, source: &Shaped, b: &mut Builder) -> [Value; 2] {
        let [start, step, bound] = [self.start, self.step, self.bound].map(|value| {
            let base = source.base(b, value);
            b.resize(Cast::SExt, base, Type::I64)
        });
        [b.sub(bound, start), step]
    }
}
