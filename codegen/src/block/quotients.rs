//! Finds the strides that hold only while a gang's lanes have the same quotient.
//!
//! A kernel often splits its index by the sizes of an array, as in `i % width` and `i / width`. If the rows are short,
//! many gangs span two, and so the way that is taken when such a guard fails matters.

use crate::gang::Shaped;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions an address may be made of.
const BUDGET: usize = 48;
/// A division that so many accesses may need is made once, where it stands.
const MANY_ACCESSES: usize = 3;

/// The divisions whose guards are part of that of `value`.
pub fn behind(source: &Shaped, value: Value) -> Vec<Value> {
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = pending.pop().filter(|_| seen.len() < BUDGET) {
        if source.stride(value).is_some_and(|stride| !stride.exact) && seen.insert(value) {
            pending.extend(&source[value].args);
        }
    }
    seen.into_iter().filter(|&value| matches!(source[value].op, Op::Binary(op) if op.divides())).collect()
}

/// Those that the fallbacks of several accesses would each make again.
pub fn shared(source: &Shaped) -> FxHashSet<Value> {
    let mut uses = FxHashMap::<Value, usize>::default();
    for value in source.function.values() {
        if let (Op::Gang(Gang::Scattered(_)), &[_, _, index, ..]) = (&source[value].op, &source[value].args[..]) {
            behind(source, index).into_iter().for_each(|division| *uses.entry(division).or_default() += 1);
        }
    }
    uses.into_iter().filter(|&(_, count)| count >= MANY_ACCESSES).map(|(division, _)| division).collect()
}
