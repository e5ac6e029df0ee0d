//! Finds the *redundant updates*: a plain load and store of one address that neighbouring lanes share.
//!
//! Code that was written for one thread is often run by every lane of a row, as Kokkos does outside a vector loop. A
//! wavefront then makes `*sum += x` once, since each lane loads before any stores. Lanes that ran in turn would each add.
//!
//! Only an address that is not computed from the lane's place in its row is taken to be shared. Other plain accesses of
//! two lanes to one word of global memory are a race. An update that a lane reaches only through a wait is left out: it
//! is a critical section, which lanes must take in turn.

use super::Analysed;
use crate::ssa::*;
use rustc_hash::FxHashSet;

pub fn updates(analysed: &Analysed) -> FxHashSet<Value> {
    let function = &analysed.function;
    let Some(axis) = (0..3).find(|&axis| analysed.setting.shape.size(axis) != Some(1)) else {
        return FxHashSet::default();
    };
    let values = || function.values_in(&analysed.regions.cfg.order);
    let mut is_own = vec![false; function.value_count()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for value in values() {
            let inst = &function[value];
            let differs = inst.op == Op::ThreadIndex(axis as u8)
                || matches!(inst.op, Op::Lane | Op::Atomic(_))
                || inst.args.iter().any(|arg| is_own[arg.index()]);
            changed |= std::mem::replace(&mut is_own[value.index()], differs) != differs;
        }
    }

    let homes = function.homes();
    let home = |value: Value| homes[value.index()].expect("it is in a block");
    let polls: FxHashSet<_> = analysed.waits.iter().flat_map(|wait| &wait.polls).map(|&poll| home(poll)).collect();
    let follows_wait = |value| polls.iter().any(|&poll| analysed.regions.cfg.dominates(poll, home(value)));

    let shared_address = |value: Value| {
        let inst = &function[value];
        let is_plain = matches!(inst.op, Op::Load(_) | Op::Store(_));
        let is_global = is_plain && matches!(function.accessed_space(inst), Some(Space::Global | Space::Generic));
        is_global.then(|| inst.args[0]).filter(|address| !is_own[address.index()] && !follows_wait(value))
    };
    let [loaded, stored] = [false, true].map(|writes| {
        let accesses = values().filter(|&value| function[value].op.writes() == writes);
        accesses.filter_map(shared_address).collect::<FxHashSet<_>>()
    });
    let is_updated = |address| loaded.contains(&address) && stored.contains(&address);
    values().filter(|&value| shared_address(value).is_some_and(is_updated)).collect()
}
