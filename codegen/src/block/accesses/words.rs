//! Makes one access of each run of bytes or halves that fills a word, as those of a `char4` or a `half2` do.

use super::runs::{self, Run};
use super::{flat, rows};
use crate::gang::Shaped;
use crate::ssa::*;
use rustc_hash::FxHashMap;

pub const WORD_BYTES: u32 = 4;

/// Gives nothing if there is no such run.
pub fn widen(source: &Shaped) -> Option<Function> {
    let cut = |run: &Run| match (WORD_BYTES / run.word_bytes) as usize {
        whole @ 2.. if run.members.len() >= whole => whole,
        // Three are left to be one row.
        4 if run.members.len() == 2 => 2,
        _ => 1,
    };
    let mut all = runs::find(source, cut);
    all.retain(|run| suits(source, run));
    (!all.is_empty()).then_some(())?;
    // Flat rows need no unpacking, and can meet rows of wider words.
    let flat = flat::find(source, &rows::find(source));
    all.retain(|run| !flat.contains(&run.members[0]));
    let of_member: FxHashMap<_, _> =
        all.iter().flat_map(|run| run.members.iter().zip(0..).map(move |(&own, at)| (own, (run, at)))).collect();
    let mut function = (!all.is_empty()).then(|| source.function.clone())?;
    let mut loaded = FxHashMap::default();
    function.expand_values(|b, value| {
        let &(run, at) = of_member.get(&value)?;
        let first = &source[run.members[0]];
        let ty = Type::integer(8 * run.bytes());
        if !run.writes {
            let word = *loaded.entry(run.members[0]).or_insert_with(|| b.emit(first.op.clone(), ty, &first.args));
            return Some(unpack(b, word, source[value].ty, at));
        } else if value == run.place() {
            let word = pack(b, &Vec::from_iter(run.members.iter().map(|&member| source[member].args[1])));
            b.emit(first.op.clone(), Type::VOID, &[first.args[0], word, first.args[2]]);
        }
        Some(first.args[0])
    });
    Some(function)
}

/// The word that holds these parts, from its lowest bits on. A single part may have any type.
pub fn pack(b: &mut Builder, parts: &[Value]) -> Value {
    let bits = b.ty(parts[0]).bits();
    let ty = Type::integer(bits * parts.len() as u32);
    (1..).zip(&parts[1..]).fold(parts[0], |word, (at, &part)| {
        let [word, part] = [word, part].map(|narrow| b.unsigned(narrow, ty));
        let part = b.shl(part, at * u64::from(bits));
        b.or(word, part)
    })
}

/// The other way, for one part of type `ty`.
pub fn unpack(b: &mut Builder, word: Value, ty: Type, at: u64) -> Value {
    if b.ty(word) == ty {
        return word;
    }
    let part = b.lshr(word, at * u64::from(ty.bits()));
    b.unsigned(part, ty)
}

fn suits(source: &Shaped, run: &Run) -> bool {
    let first = &source[run.members[0]];
    let overlaps = source.stride(first.args[0]).is_some_and(|stride| stride.step.unsigned_abs() < run.bytes().into());
    !overlaps
        && run.headrooms(&source.function).is_some_and(|needed| needed.is_empty())
        && (!run.writes || run.is_tiled(source))
}
