//! The loop over rounds.

use crate::portable::{as_uniform, element, local_variable};
use crate::ssa::*;
use rosehip_image::SubGroups;

/// A warp's state is twice the number of its point, plus this at a barrier. A scope's start is point zero.
pub const AT_BARRIER: u64 = 1;
pub const RETURNED: u64 = 0xffff_ffff;
pub const TRAPPED: u64 = 0xffff_fffd;

/// Says whether any warp raised it in a round. It holds the round's number, so it never needs lowering. Odd and even
/// rounds have a word each, so one can be read while the next is raised.
#[derive(Clone, Copy)]
struct Flag(Value);

/// What all of a kernel's loops share.
pub struct Scheduler {
    pub state: Variable,
    /// It counts on from one scope to the next.
    round: Variable,
    sub_groups: SubGroups,
    alive: Flag,
    busy: Option<Flag>,
    ended: Option<Flag>,
}

/// The loop of one scope.
pub struct Loop {
    pub latch: BlockId,
    pub resumptions: Vec<BlockId>,
    pub may_return: bool,
}

impl Scheduler {
    /// Writes what must come before any loop.
    pub fn new(b: &mut Builder, sub_groups: SubGroups, may_yield: bool, may_trap: bool) -> Self {
        let [state, round] = [(); 2].map(|()| b.variable(Type::I32));
        let (alive, busy, ended) = (Flag::new(b), may_yield.then(|| Flag::new(b)), may_trap.then(|| Flag::new(b)));
        let item = b.at_entry(Op::ThreadIndex(0), Type::I32);
        let leads_group = b.compare(Compare::Eq, item, 0);
        b.if_then(leads_group, |b| [alive].into_iter().chain(busy).chain(ended).for_each(|flag| flag.clear(b)));
        b.effect(Op::Barrier);
        b.set_to(round, 1);
        Self { state, round, sub_groups, alive, busy, ended }
    }

    /// Writes on from the scope's door.
    pub fn write(&self, b: &mut Builder, Loop { latch, resumptions, may_return }: &Loop) {
        // Some warp has only yielded, so those at a barrier stay there.
        let holding = b.variable(Type::BOOL);
        b.set_to(holding, 0);
        b.set_to(self.state, 0);

        let header = b.go_on();
        let state = b.get(self.state);
        let state = as_uniform(b, state, self.sub_groups);
        let is_over = if *may_return { b.compare(Compare::Eq, state, RETURNED) } else { b.boolean(false) };
        let is_held = if self.busy.is_some() { b.get(holding) } else { b.boolean(false) };
        let is_at_barrier = is_at_barrier(b, state);
        let waits = b.and(is_held, is_at_barrier);
        let stays = b.or(is_over, waits);
        let dispatch = b.add_block();
        b.end(End::Branch(stays, *latch, dispatch));
        b.switch_to(dispatch);
        let point = b.lshr(state, 1);
        b.go_to_numbered(point, resumptions);

        b.switch_to(*latch);
        let now = b.get(self.round);
        self.report(b, now, *may_return);
        b.effect(Op::Barrier);
        if let Some(busy) = self.busy {
            let is_busy = busy.is_raised(b, now);
            b.set(holding, is_busy);
        }
        let next = b.add(now, 1);
        b.set(self.round, next);
        if !may_return {
            return b.end(End::Jump(header));
        }
        let mut goes_on = self.alive.is_raised(b, now);
        if let Some(ended) = self.ended {
            let has_ended = ended.is_raised(b, now);
            let is_allowed = b.not(has_ended);
            goes_on = b.and(goes_on, is_allowed);
        }
        b.go_back_if(goes_on, header);
    }

    /// Tells the other warps what kind of point this one has come to.
    fn report(&self, b: &mut Builder, round: Value, may_return: bool) {
        let lane = if self.sub_groups.width == 1 { b.constant(Type::I32, 0) } else { b.at_entry(Op::Lane, Type::I32) };
        let state = b.get(self.state);
        let (leads_warp, is_alive) = (b.compare(Compare::Eq, lane, 0), b.compare(Compare::Ne, state, RETURNED));
        let reports = b.and(leads_warp, is_alive);
        b.if_then(reports, |b| {
            if may_return {
                self.alive.raise(b, round);
            }
            if let Some(busy) = self.busy {
                let is_at_barrier = is_at_barrier(b, state);
                let has_yielded = b.not(is_at_barrier);
                b.if_then(has_yielded, |b| busy.raise(b, round));
            }
            if let Some(ended) = self.ended {
                let has_trapped = b.compare(Compare::Eq, state, TRAPPED);
                b.if_then(has_trapped, |b| ended.raise(b, round));
            }
        });
    }
}

fn is_at_barrier(b: &mut Builder, state: Value) -> Value {
    let bit = b.and(state, AT_BARRIER);
    b.is_set(bit)
}

impl Flag {
    fn new(b: &mut Builder) -> Self {
        Self(local_variable(b, Slot::of(Type::I64)))
    }

    /// Rounds count from one.
    fn clear(self, b: &mut Builder) {
        let zeros = b.constant(Type::I64, 0);
        b.store(self.0, zeros, Access::aligned(8));
    }

    fn word(self, b: &mut Builder, round: Value) -> Value {
        let parity = b.and(round, 1);
        element(b, self.0, parity, 4)
    }

    fn raise(self, b: &mut Builder, round: Value) {
        let word = self.word(b, round);
        let store = Atomic { update: Update::Store, order: Order::Relaxed, scope: Scope::Block };
        b.emit(Op::Atomic(store), Type::VOID, &[word, round]);
    }

    fn is_raised(self, b: &mut Builder, round: Value) -> Value {
        let word = self.word(b, round);
        let last = b.load(Type::I32, word, Access::aligned(4));
        b.compare(Compare::Eq, last, round)
    }
}
