//! Finds the loads that read what neighbouring lanes have just stored, as in `s[t] += s[t - 1]` within a warp.
//!
//! Each of such a load's vectors would straddle two stores. A CPU cannot forward those, and waits for both to reach its
//! cache. So the gang loads the vectors as they were stored, and shifts their lanes by the load's *skew*.

use super::contiguous_step;
use crate::analysis::affine::Sum;
use crate::gang::Shaped;
use crate::routines::lanewise::{Action, WIDTH};
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// An earlier store than these has reached the cache.
const RECENT_STORES: usize = 4;

/// For each such load, how many elements it begins after a stored vector does.
pub fn find(source: &Shaped) -> FxHashMap<Value, u8> {
    let (mut stores, mut found) = (Vec::<(u32, Sum)>::new(), FxHashMap::default());
    for value in source.function.values_in(&source.regions.cfg.order) {
        let inst = &source[value];
        if inst.op.lets_others_run() {
            stores.clear();
        }
        let ty = match inst.op {
            Op::Masked(Action::Load(_)) => inst.ty,
            Op::Masked(Action::Store(_)) => source[inst.args[1]].ty,
            _ => continue,
        };
        let (address, bytes) = (inst.args[0], ty.bytes());
        if !source[address].ty.points_within_block() || contiguous_step(source, address, ty) != Some(1) {
            continue;
        }
        let own = Sum::of(&source.function, address);
        let elements_from = |(size, store): &(u32, Sum)| {
            let (distance, _) = store.signed_distance_to(&own).filter(|_| *size == bytes)?;
            let elements = distance / i64::from(bytes);
            (distance % i64::from(bytes) == 0 && elements.unsigned_abs() < source.lanes.into()).then_some(elements)
        };
        if inst.ty == Type::VOID {
            stores.push((bytes, own));
        } else if let Some(elements) = stores.iter().rev().take(RECENT_STORES).find_map(elements_from) {
            found.insert(value, elements.rem_euclid(WIDTH.into()) as u8);
        }
    }
    found
}
