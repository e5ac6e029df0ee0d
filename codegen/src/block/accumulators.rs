//! Sinks out of a loop the stores with which each thread keeps its own place in shared memory up to date.
//!
//! LLVM has put such an accumulator in a register, but leaves its stores, since it cannot tell shared memory from global.
//! Where the place is a struct, each of those is a scatter.
//!
//! Nothing can see the difference if the loop has no other access to that place, and no meeting of lanes. Other warps
//! could look only in a race. A thread that never came to a store makes none after the loop either.

use crate::analysis::Analysed;
use crate::analysis::overlap::shared_variable;
use crate::passes::canonical;
use crate::ssa::*;
use rustc_hash::FxHashSet;

/// A loop with more accesses to shared memory is left alone, which keeps the cost linear.
const MOST_ACCESSES: usize = 32;

/// A loop with one edge out.
struct Loop<'a> {
    thread: &'a Analysed,
    homes: &'a [Option<BlockId>],
    region: usize,
    last: BlockId,
    exit: BlockId,
}

/// Gives nothing if there is no such loop. The `meetings` stay what they were.
pub fn sink(thread: &Analysed, meetings: &FxHashSet<Value>) -> Option<Function> {
    let homes = &thread.function.uses_shared_memory().then(|| thread.function.homes())?;
    let (mut changed, mut sunk) = (None, FxHashSet::default());
    for own in thread.regions.loops().filter_map(|(region, _)| Loop::if_quiet(thread, homes, region, meetings)) {
        let stores = Vec::from_iter(own.sinkable().into_iter().filter(|&store| sunk.insert(store)));
        if !stores.is_empty() {
            changed.get_or_insert_with(|| thread.function.clone()).edit(|b| own.defer(b, &stores));
        }
    }
    let mut function = changed?;
    function.promote_variables();
    canonical::run(&mut function);
    Some(function)
}

impl<'a> Loop<'a> {
    /// Gives nothing if it has anything to do with other threads.
    fn if_quiet(
        thread: &'a Analysed,
        homes: &'a [Option<BlockId>],
        region: usize,
        meetings: &FxHashSet<Value>,
    ) -> Option<Self> {
        let Analysed { function, regions, waits, .. } = thread;
        let own = &regions.all[region];
        let [exit] = own.exits[..] else { return None };
        let ways_out = regions.cfg.predecessors(exit).iter().filter(|&&from| regions.contains(region, from));
        let [&last] = Vec::from_iter(ways_out)[..] else { return None };
        let is_quiet =
            |value: Value| function[value].is_phi() || function[value].is_plain() && !meetings.contains(&value);
        let may_wait = waits.iter().any(|wait| regions.contains(region, regions.all[wait.region].header()));
        (!may_wait && function.values_in(&own.blocks).all(is_quiet)).then_some(())?;
        Some(Self { thread, homes, region, last, exit })
    }

    /// The stores to a fixed address that no other access of the loop may touch.
    fn sinkable(&self) -> Vec<Value> {
        let Analysed { function, regions, .. } = self.thread;
        let space = |value: Value| function.accessed_space(&function[value]);
        let may_be_shared = |&value: &Value| space(value).is_some_and(|space| space.may_be(Space::Shared));
        let accesses = Vec::from_iter(function.values_in(&regions.all[self.region].blocks).filter(may_be_shared));
        let is_sinkable = |&store: &Value| {
            (function[store].op.writes() && space(store) == Some(Space::Shared))
                && self.homes[function[store].args[0].index()].is_none_or(|home| !regions.contains(self.region, home))
                && accesses.iter().all(|&other| other == store || are_apart(function, [store, other]))
        };
        if accesses.len() > MOST_ACCESSES { Vec::new() } else { accesses.iter().copied().filter(is_sinkable).collect() }
    }

    /// Makes each store set a variable instead, which is stored on the way out.
    fn defer(&self, b: &mut Builder, stores: &[Value]) {
        let home = |store: Value| self.homes[store.index()].expect("a store is in a block");
        let way_out = b.function.split_edge(self.last, self.exit);
        b.switch_to(way_out);
        for together in stores.chunk_by(|&first, &second| home(first) == home(second)) {
            let block = home(together[0]);
            let pending = (!self.thread.regions.cfg.dominates(block, self.last)).then(|| b.variable(Type::BOOL));
            let is_pending = pending.map_or(b.boolean(true), |flag| b.get(flag));
            b.if_then(is_pending, |b| {
                for &store in together {
                    let Inst { op, args, .. } = b.recall(store, &Default::default());
                    let latest = b.variable(b.ty(args[1]));
                    b.function[store] = Inst { op: Op::Set(latest), ty: Type::VOID, args: args[1..].into() };
                    let value = b.get(latest);
                    b.emit(op, Type::VOID, &[args[0], value]);
                }
                pending.inspect(|&flag| b.set_to(flag, 0));
            });
            let (after, yes) = (b.block(), b.boolean(true));
            b.switch_to(block);
            pending.inspect(|&flag| b.set(flag, yes));
            b.switch_to(after);
        }
        let end = b.block();
        b.end(End::Jump(self.exit));
        b.function.move_incoming(self.exit, way_out, end);
    }
}

/// Whether two accesses by one thread are to different variables, or to different fields.
fn are_apart(function: &Function, accesses: [Value; 2]) -> bool {
    let addresses = accesses.map(|access| function[access].args[0]);
    let [first_bytes, second_bytes] =
        accesses.map(|access| i64::from(function.accessed_type(&function[access]).bytes()));
    let [(first, first_field), (second, second_field)] = addresses.map(|address| function.constant_offset(address));
    let distance = second_field.wrapping_sub(first_field) as i64;
    match addresses.map(|address| shared_variable(function, address)) {
        [Some(one), Some(other)] if one != other => true,
        _ => first == second && (distance >= first_bytes || distance <= -second_bytes),
    }
}
