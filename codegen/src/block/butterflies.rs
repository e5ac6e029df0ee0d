//! Shows that the result of a butterfly is uniform, by taking it from the first lane.
//!
//! In a butterfly, each lane combines its value with that of lane `lane ^ bit`, for every bit in turn. If the operation
//! commutes, both lanes of each pair then hold the same, even for floats. So all do at the end, and what follows from a
//! warp's sum or maximum can be scalar. That needs every lane, since a shuffle from an idle one gives zero.

use crate::gang::Shaped;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// A value of 64 bits takes so many instructions to put together from two shuffles.
const DEPTH: u32 = 6;

/// Gives nothing if there is none. A gang must be a whole warp.
pub fn run(source: &Shaped) -> Option<Function> {
    source.function.any(|inst| inst.op == Op::Shuffle).then_some(())?;
    let (is_partial, homes) = (source.divergence.partly_reached(&source.regions), source.function.homes());
    // For each step's result, the bits of a lane's number on which it does not depend.
    let mut crossed = FxHashMap::<Value, u64>::default();
    let all = u64::from(source.lanes) - 1;
    let is_whole = |value: Value| homes[value.index()].is_some_and(|home| !is_partial[home.index()]);
    // What a shuffle has moved is written out again, so that it folds.
    let mut sketch = Builder::editing(source.function.clone());
    for value in source.function.values_in(&source.regions.cfg.order).filter(|&value| is_whole(value)) {
        let (&[left, right], true) = (&source[value].args[..], commutes(&source[value])) else { continue };
        for (own, other) in [(left, right), (right, left)] {
            let mut bit = None;
            if unshuffled(&mut sketch, other, &mut bit, DEPTH) == Some(own)
                && let Some(bit) = bit
            {
                crossed.insert(value, crossed.get(&own).unwrap_or(&0) | bit);
            }
        }
    }
    crossed.retain(|&value, &mut bits| bits == all && !source.is_uniform(value));
    (!crossed.is_empty()).then_some(())?;

    let mut function = source.function.clone();
    function.expand_values(|b, value| {
        let result = crossed.contains_key(&value).then(|| b.copy(b.function[value].clone()))?;
        Some(from_first_lane(b, result))
    });
    Some(function)
}

fn commutes(inst: &Inst) -> bool {
    use Binary::*;
    let does = match inst.op {
        Op::Binary(op) => matches!(op, Add | Mul | And | Or | Xor | FAdd | FMul),
        Op::Math(op) => matches!(op, Math::fmin | Math::fmax | Math::s_min | Math::s_max | Math::u_min | Math::u_max),
        _ => false,
    };
    does && inst.ty.bits() >= 32
}

/// What a value would be without its shuffles, if it is made only of constants and of shuffles across one `bit`.
fn unshuffled(b: &mut Builder, value: Value, bit: &mut Option<u64>, depth: u32) -> Option<Value> {
    let inst = b.function[value].clone();
    match (&inst.op, &inst.args[..]) {
        (Op::Const(_), _) => Some(value),
        (Op::Shuffle, &[moved, from]) => {
            let (Op::Binary(Binary::Xor), &[lane, by]) = (&b.function[from].op, &b.function[from].args[..]) else {
                return None;
            };
            let by = b.known(by).filter(|by| by.is_power_of_two() && b.function[lane].op == Op::Lane)?;
            (*bit.get_or_insert(by) == by).then_some(moved)
        }
        (Op::Cast(_) | Op::Binary(Binary::Shl | Binary::Or), args) => {
            let depth = depth.checked_sub(1)?;
            let args = args.iter().map(|&arg| unshuffled(b, arg, bit, depth)).collect::<Option<_>>()?;
            Some(b.copy(Inst { args, ..inst }))
        }
        _ => None,
    }
}

fn from_first_lane(b: &mut Builder, value: Value) -> Value {
    let (ty, first) = (b.ty(value), b.constant(Type::I32, 0));
    let bits = b.cast(Cast::Bits, value, Type::integer(ty.bits()));
    let mut result = b.constant(b.ty(bits), 0);
    for shift in (0..ty.bits().into()).step_by(32) {
        let word = b.lshr(bits, shift);
        let word = b.unsigned(word, Type::I32);
        let word = b.emit(Op::Shuffle, Type::I32, &[word, first]);
        let word = b.unsigned(word, b.ty(bits));
        let word = b.shl(word, shift);
        result = b.or(result, word);
    }
    b.cast(Cast::Bits, result, ty)
}
