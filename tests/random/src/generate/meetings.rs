//! Random statements at which threads meet: warp operations, barriers, and exchanges in lockstep.

use super::statement::{MAX_DEPTH, Place, thread, threads};
use super::{Generator, Level, Style};
use crate::scalar::Binary::*;
use crate::scalar::Comparison::*;
use crate::scalar::*;
use crate::syntax::*;

impl Generator {
    /// Runs `action` into a variable of its own, and mixes that into one that is assignable.
    pub(super) fn keep(
        &mut self,
        (ty, level): (Type, Level),
        action: impl FnOnce(usize) -> Action,
        operands: Vec<Expression>,
    ) -> Vec<Statement> {
        self.loop_has_met = true;
        let (result, target) = (self.declare(ty, level), self.target(level));
        vec![self.simple(action(result), operands), self.accumulate(target, self.variable(result))]
    }

    pub(super) fn warp_operation(&mut self, place: &Place) -> Vec<Statement> {
        if self.chance(45) {
            let vote = self.pick(&[Vote::Tally, Vote::Tally, Vote::Any, Vote::All]);
            let level = self.pick(&[Level::Block, Level::Thread, Level::Thread, Level::Thread]);
            let predicate = if self.chance(15) { Expression::constant(BOOL, 1) } else { self.condition(level) };
            let result = (self.pick(&[U32, U64]), place.level.max(Level::Warp));
            return self.keep(result, |result| Action::WarpVote(vote, result), vec![predicate]);
        }
        if self.chance(12) {
            return self.butterfly();
        }
        let source = self.pick(&[Source::Lane, Source::Lane, Source::Up, Source::Down, Source::Xor]);
        let width = self.pick(&[self.kernel.lanes, self.kernel.lanes, self.kernel.lanes, 32, 16, 8, 4, 2]);
        let lane = match self.rng.u8(..5) {
            2 => {
                let own = Expression::given(self.pick(&[Given::Lane, Given::Thread, Given::ThreadIndex(0), Given::Id]));
                own.with(self.pick(&[Add, Sub, Xor, Mul]), self.rng.i128(1..40))
                    .with(And, self.pick(&[self.lanes() - 1, 31, 15, 28]))
            }
            0 => self.below_constant(self.lanes(), Level::Block),
            1 => self.below_constant(self.lanes(), Level::Thread),
            _ => Expression::constant(U32, self.pick(&[0, 1, 1, 2, 3, 4, 8, 15, 16, 17, 31])),
        };
        let ty = self.pick(&[U32, U32, I32, U64, I64]);
        let level = if self.chance(10) { Level::Block } else { Level::Thread };
        let operands = vec![self.expression(ty, level, 1), lane];
        self.keep((ty, Level::Thread), |result| Action::Shuffle { source, width, result }, operands)
    }

    /// A reduction that leaves its result in every lane, unless it lacks a step or its operator does not commute.
    fn butterfly(&mut self) -> Vec<Statement> {
        self.loop_has_met = true;
        let (ty, operator) = (self.pick(&[U32, U32, U64]), self.pick(&[Add, Add, Max, Xor, Sub]));
        let value = self.expression(ty, Level::Thread, 1);
        let [own, other] = [(); 2].map(|()| self.declare(ty, Level::Thread));
        let mut statements = vec![self.simple(Action::Assign(own), [value])];
        for bit in 0..self.kernel.lanes.ilog2() {
            if self.chance(95) {
                let shuffle = Action::Shuffle { source: Source::Xor, width: self.kernel.lanes, result: other };
                let combined = self.variable(own).binary(operator, self.variable(other));
                statements.push(self.simple(shuffle, [self.variable(own), Expression::constant(U32, 1 << bit)]));
                statements.push(self.simple(Action::Assign(own), [combined]));
            }
        }
        let target = self.target(Level::Thread);
        statements.push(self.accumulate(target, self.variable(own)));
        statements
    }

    pub(super) fn block_vote(&mut self) -> Vec<Statement> {
        let vote = self.pick(&[Vote::Tally, Vote::Tally, Vote::Any, Vote::All]);
        let predicate = self.condition(Level::Thread);
        // The native form need not see that the result is uniform, so no barrier of its kernels depends on one.
        let level = if self.style == Style::Barriers { Level::Thread } else { Level::Block };
        self.keep((I32, level), |result| Action::BlockVote(vote, result), vec![predicate])
    }

    /// Threads write their own elements, and after a barrier read each other's.
    pub(super) fn exchange(&mut self, place: &Place) -> Option<Vec<Statement>> {
        self.loop_has_met = true;
        let array = self.array(|space, layout| {
            matches!(space, Space::Output | Space::Shared | Space::DynamicShared) && layout.has_owners()
        })?;
        let index = self.own_element(array);
        let mut statements = vec![self.store(array, index), self.barrier()];
        let level = self.pick(&[Level::Block, Level::Thread, Level::Thread, Level::Thread]);
        let other = self.below(threads(), level);
        let index = self.home(array, other);
        let target = self.target(Level::Thread);
        let read = self.accumulate(target, self.load(array, index));
        statements.push(if self.chance(35) && place.depth < MAX_DEPTH {
            let condition = self.condition(Level::Thread);
            self.compound(Action::If, condition, [vec![read], vec![]])
        } else {
            read
        });
        statements.push(self.barrier());
        Some(statements)
    }

    /// Lanes read and overwrite each other's elements with no barrier between.
    pub(super) fn lockstep_exchange(&mut self) -> Option<Vec<Statement>> {
        self.loop_has_met = true;
        let array = self.array(|space, _| space == Space::Lockstep)?;
        let mut neighbour = || {
            let lane =
                thread().with(self.pick(&[Xor, Add]), self.pick(&[1, 2, 15, 16, 17])).with(And, self.lanes() - 1);
            self.load(array, thread().with(And, -self.lanes()).binary(Add, lane).binary(Min, threads().with(Sub, 1)))
        };
        let (first, second) = (neighbour(), neighbour());
        let target = self.target(Level::Thread);
        let sum = first.wrapping(Add, self.variable(target));
        Some(vec![self.simple(Action::Store(array), [thread(), sum]), self.accumulate(target, second)])
    }

    /// One step of a reduction or a scan in a warp, with indices that analysis can follow.
    pub(super) fn lockstep_step(&mut self) -> Option<Vec<Statement>> {
        self.loop_has_met = true;
        let array = self.array(|space, _| space == Space::Lockstep)?;
        let number = |value| Expression::constant(U32, value);
        let distance = self.pick(&[1, 2, 8, 15, 16, self.lanes() / 2]);
        let in_row = !self.kernel.flat && self.chance(40);
        let lane = if in_row { Expression::given(Given::ThreadIndex(0)) } else { thread().with(And, self.lanes() - 1) };
        let (guard, other) = match self.rng.u8(..6) {
            0 => (lane.compare(Less, number(distance)), thread().with(Add, distance)),
            1 => (lane.compare(AtLeast, number(distance)), thread().with(Sub, distance)),
            2 => (lane.compare(Equal, number(0)), thread().with(Add, distance)),
            3 => (self.condition(Level::Thread), thread().with(Xor, distance)),
            4 => (Expression::constant(BOOL, 1), thread().with(And, -self.pick(&[2, 16, self.lanes()]))),
            _ => (thread().compare(Less, number(distance)), thread().with(Mul, 2).with(Add, 1)),
        };
        let guard = guard.select(other.clone().compare(Less, threads()), Expression::constant(BOOL, 0));
        let target = self.target(Level::Thread);
        let read = self.load(array, other);
        let step = match self.rng.u8(..3) {
            0 => self.accumulate(target, read),
            1 => self.store(array, thread()),
            _ => self.simple(Action::Store(array), [thread(), read.wrapping(Add, self.variable(target))]),
        };
        let own = self.accumulate(target, self.load(array, thread()));
        let guarded = self.compound(Action::If, guard, [vec![step], vec![]]);
        Some(if self.chance(50) { vec![guarded] } else { vec![guarded, own] })
    }

    /// Whole warps meet at different barriers, and often exchange values there.
    pub(super) fn fork(&mut self, place: &Place) -> Vec<Statement> {
        self.loop_has_met = true;
        let condition = if self.chance(60) {
            self.warp().with(And, self.pick(&[1, 1, 2])).cast(BOOL)
        } else {
            self.condition(Level::Warp)
        };
        let inside = place.inside(Level::Warp);
        let mut bodies = [(); 4].map(|()| if self.chance(40) { self.body(&inside, 1) } else { vec![] });
        let common =
            self.array(|space, layout| matches!(space, Space::Shared | Space::DynamicShared) && layout.has_owners());
        let Some(array) = common.filter(|_| self.chance(70)) else {
            return vec![self.compound(Action::Fork, condition, bodies)];
        };
        for side in 0..2 {
            let own = self.own_element(array);
            bodies[side].push(self.store(array, own));
            let other = self.below(threads(), Level::Thread);
            let other = self.home(array, other);
            let target = self.target(Level::Thread);
            bodies[side + 2] = vec![self.accumulate(target, self.load(array, other))];
        }
        vec![self.compound(Action::Fork, condition, bodies), self.barrier()]
    }
}
