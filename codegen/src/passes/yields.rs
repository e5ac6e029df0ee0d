//! Makes each loop that may wait let the other warps and blocks run, now and then.
//!
//! Most such loops never do wait: they insert into a hash table, or take work from a queue. A yield only in every
//! sixteenth round costs them little. It also says whether the thread has got anywhere since the last: the loop keeps a
//! digest of what its polls have read and of its stores to global memory, which stays the same only if it just waits.
//!
//! A wait for a [brief lock](Op::BriefLock) needs none. Its holder has no suspension point before the release, so it is
//! running somewhere. A device that pre-empts it must come back to it, just as it must to another block.

use super::canonical;
use crate::analysis::Analysed;
use crate::analysis::waits::Wait;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

const PERIOD: u64 = 16;

/// One loop's variables.
#[derive(Clone, Copy)]
struct Watch {
    rounds: Variable,
    digest: Variable,
}

/// For each instruction that changes a digest, whose it changes.
struct Digests(FxHashMap<Value, Vec<Watch>>);

pub fn insert(analysed: &Analysed) -> Function {
    let mut function = analysed.function.clone();
    let mut digests = Digests(FxHashMap::default());
    let marks = function.values().filter(|&value| function[value].op == Op::BriefLock);
    let brief: FxHashSet<_> = marks.map(|mark| function[mark].args[0]).collect();
    let may_last = |wait: &&Wait| wait.polls.is_empty() || wait.polls.iter().any(|poll| !brief.contains(poll));
    for wait in analysed.waits.iter().filter(may_last) {
        let watch = function.edit(|b| watch(b, analysed, wait));
        let blocks = &analysed.regions.all[wait.region].blocks;
        let is_work = |&value: &Value| {
            matches!(function[value].op, Op::Store(_)) && !function[function[value].args[0]].ty.points_within_block()
        };
        for value in function.values_in(blocks).filter(is_work).chain(wait.polls.iter().copied()) {
            digests.0.entry(value).or_default().push(watch);
        }
        // A driver could take a plain read out of the loop. Across a barrier it cannot, and the read must stay uniform.
        if !blocks.iter().any(|&block| function.has_barrier(block)) {
            for &poll in &wait.polls {
                if let Op::Load(access) = &mut function[poll].op {
                    access.volatile = true;
                }
            }
        }
    }
    function.rewrite(&analysed.regions.cfg.order, &mut digests);
    function.promote_variables();
    canonical::run(&mut function);
    function
}

fn watch(b: &mut Builder, analysed: &Analysed, wait: &Wait) -> Watch {
    let regions = &analysed.regions;
    let header = regions.all[wait.region].header();
    let latch = regions.latch(wait.region);
    let [rounds, digest] = [(); 2].map(|()| b.variable(Type::I32));
    // The digest at the last yield.
    let previous = b.variable(Type::I32);
    for &from in regions.cfg.predecessors(header).iter().filter(|&&from| from != latch) {
        let way_in = b.function.split_edge(from, header);
        b.switch_to(way_in);
        b.set_to(rounds, 0);
        b.set_to(digest, 1);
        b.set_to(previous, 0);
    }
    let way_round = b.function.split_edge(latch, header);
    b.switch_to(way_round);
    let count = b.get(rounds);
    let count = b.add(count, 1);
    b.set(rounds, count);
    let phase = b.and(count, PERIOD - 1);
    let is_due = b.compare(Compare::Eq, phase, 0);
    b.if_then(is_due, |b| {
        let [now, then] = [digest, previous].map(|variable| b.get(variable));
        let has_progressed = b.compare(Compare::Ne, now, then);
        b.emit(Op::Yield, Type::VOID, &[has_progressed]);
        b.set(previous, now);
        b.set_to(digest, 1);
    });
    b.end(End::Jump(header));
    b.function.move_incoming(header, way_round, b.block());
    Watch { rounds, digest }
}

impl Rewrite for Digests {
    fn operand(&mut self, _: &mut Builder, value: Value) -> Value {
        value
    }

    fn defined(&mut self, b: &mut Builder, value: Value) {
        for watch in self.0.get(&value).into_iter().flatten() {
            let seen = match b.ty(value) {
                Type::VOID | Type::TUPLE => b.get(watch.rounds),
                ty if ty.space().is_some() => b.cast(Cast::PtrToInt, value, Type::I64),
                ty => b.cast(Cast::Bits, value, Type::integer(ty.bits())),
            };
            let seen = b.unsigned(seen, Type::I32);
            let digest = b.get(watch.digest);
            let digest = b.add(digest, seen);
            b.set(watch.digest, digest);
        }
    }
}
