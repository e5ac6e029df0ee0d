//! The statements with no bodies, and expressions.

use super::memory::Access;
use super::progress::Event;
use super::{Block, Undefined};
use crate::scalar::Binary;
use crate::syntax::*;
use rustc_hash::FxHashSet;

fn coordinate(number: usize, size: [u32; 3], axis: usize) -> usize {
    number / size[..axis].iter().product::<u32>() as usize % size[axis] as usize
}

fn source_lane(source: Source, lane: usize, operand: usize, width: usize) -> usize {
    let first = lane / width * width;
    match source {
        Source::Lane => first + operand % width,
        Source::Up if lane >= first + operand => lane - operand,
        Source::Down if lane + operand < first + width => lane + operand,
        Source::Xor if lane ^ operand < first + width => lane ^ operand,
        _ => lane,
    }
}

impl Block<'_, '_> {
    pub(super) fn simple(&mut self, statement: &Statement, active: &[usize]) -> Option<()> {
        let operands = (0..statement.operands.len()).map(|index| self.operand(statement, index, active).ok());
        let mut operands = operands.collect::<Option<Vec<_>>>()?;
        let lanes = self.kernel.lanes;
        let results = match statement.action {
            Action::Assign(_) => operands.swap_remove(0),
            Action::Store(array) => return self.store(array, active, &operands[0], &operands[1]),
            Action::Atomic { operator, array, old } => {
                let ty = self.kernel.arrays[array].ty;
                // The old value depends on the order, so a thread that reads it must be alone.
                let access = if old.is_some() { Access::Write } else { Access::Atomic(operator) };
                let olds = active.iter().enumerate().map(|(i, &thread)| {
                    let change = |value| operator.wrapping(ty, value, operands[1][i]);
                    self.memory.update((array, operands[0][i]), thread, access, change)
                });
                olds.collect::<Option<_>>()?
            }
            Action::Copy { to, from, count } => {
                return (0..active.len()).try_for_each(|i| {
                    (0..count as i128).try_for_each(|offset| {
                        let value = self.memory.load(from, operands[1][i] + offset, active[i])?;
                        self.memory.store(to, operands[0][i] + offset, active[i], value)
                    })
                });
            }
            Action::Ticket(array) => {
                let ty = self.kernel.arrays[array].ty;
                return active.iter().zip(&operands[0]).try_for_each(|(&thread, &index)| {
                    let drawn = self.memory.update((array, index), thread, Access::Ticket, |v| ty.wrap(v + 1))?;
                    let add = |sum: i128| ty.wrap(sum.wrapping_add(drawn.wrapping_mul(drawn)));
                    self.memory.update((array, index + 1), thread, Access::Atomic(Binary::Add), add).map(drop)
                });
            }
            Action::Barrier => return self.barrier(active),
            Action::BlockVote(vote, _) => {
                self.barrier(active)?;
                let count = operands[0].iter().sum();
                vec![decide(vote, count, count == active.len() as i128); active.len()]
            }
            Action::WarpVote(vote, _) => by_warp(lanes, active, &operands[0], |lanes, _, _| {
                let ballot = lanes.iter().enumerate().map(|(lane, vote)| vote.unwrap_or(0) << lane).sum();
                Some(decide(vote, ballot, !lanes.contains(&Some(0))))
            })?,
            Action::Shuffle { source, width, .. } => by_warp(lanes, active, &operands[0], |values, lane, position| {
                let operand = usize::try_from(operands[1][position]).ok().filter(|&operand| operand < lanes)?;
                Some(values[source_lane(source, lane, operand, width)].unwrap_or(0))
            })?,
            Action::Post(signal) | Action::Await(signal, _) => self.signal(statement, signal, active, &operands[0])?,
            Action::Locked(Lock { array, .. }) => {
                let ty = self.kernel.arrays[array].ty;
                return active.iter().enumerate().try_for_each(|(i, &thread)| {
                    let lock = operands[0][i];
                    (self.memory.load(array, lock, thread)? == 0).then_some(())?;
                    let add = |sum| Binary::Add.wrapping(ty, sum, operands[1][i]);
                    self.memory.update((array, lock + 1), thread, Access::Atomic(Binary::Add), add).map(drop)
                });
            }
            Action::Trap { .. } => {
                self.has_trapped |= operands[0].contains(&1);
                return Some(());
            }
            _ => unreachable!("`control` runs the rest"),
        };
        if let Some(variable) = statement.written_variable() {
            self.assign(variable, active, results);
        }
        Some(())
    }

    /// Gives the signals' values. Whether each wait ends is settled later, from the timeline.
    fn signal(
        &mut self,
        statement: &Statement,
        signal: Signal,
        active: &[usize],
        indices: &[i128],
    ) -> Option<Vec<i128>> {
        self.warps_are_whole(active).then_some(())?;
        let is_shared = self.kernel.arrays[signal.array].space == Space::Shared;
        let is_post = matches!(statement.action, Action::Post(_));
        // A second writer of a mailbox would race with its reader.
        let has_one_writer = || indices.iter().collect::<FxHashSet<_>>().len() == indices.len();
        (!is_post || !signal.has_mailbox || has_one_writer()).then_some(())?;
        for (&thread, &index) in active.iter().zip(indices) {
            let name = (is_shared.then_some(self.number), index);
            for element in index..=index + i128::from(signal.has_mailbox) {
                (self.memory.load(signal.array, element, thread)? == 0).then_some(())?;
                is_post.then(|| self.memory.raise(signal.array, element, signal_value(index)));
            }
            let event = if is_post { Event::Post(name) } else { Event::Await(name, statement.id) };
            self.timeline.add(thread / self.kernel.lanes, event);
        }
        Some(indices.iter().copied().map(signal_value).collect())
    }

    fn store(&mut self, array: usize, active: &[usize], indices: &[i128], values: &[i128]) -> Option<()> {
        if self.kernel.arrays[array].space == Space::Lockstep {
            let distinct = indices.iter().collect::<FxHashSet<_>>().len() == indices.len();
            (distinct && self.warps_are_whole(active)).then_some(())?;
        }
        (0..active.len()).try_for_each(|i| self.memory.store(array, indices[i], active[i], values[i]))
    }

    /// A barrier is defined only where every thread that has not returned is present.
    pub(super) fn barrier(&mut self, active: &[usize]) -> Option<()> {
        let present = self.returned.iter().filter(|&&returned| !returned).count() == active.len();
        present.then(|| {
            self.memory.barrier(|thread| self.returned[thread]);
            self.memory.is_beyond_trap = self.has_trapped;
            for warp in active.chunk_by(|a, b| a / self.kernel.lanes == b / self.kernel.lanes) {
                self.timeline.add(warp[0] / self.kernel.lanes, Event::Barrier);
            }
        })
    }

    /// Whether no lane of these threads' warps is anywhere that might come before or after.
    fn warps_are_whole(&self, active: &[usize]) -> bool {
        let lanes = self.kernel.lanes;
        active.chunk_by(|a, b| a / lanes == b / lanes).all(|warp| {
            let threads = (warp[0] / lanes * lanes..self.returned.len()).take(lanes);
            threads.filter(|&thread| !self.returned[thread] && !self.skipping[thread]).count() == warp.len()
        })
    }

    pub(super) fn assign(&mut self, variable: usize, active: &[usize], values: Vec<i128>) {
        for (&thread, value) in active.iter().zip(values) {
            self.variables[variable][thread] = self.kernel.variables[variable].wrap(value);
        }
    }

    pub(super) fn operand(
        &mut self,
        statement: &Statement,
        index: usize,
        active: &[usize],
    ) -> Result<Vec<i128>, Undefined> {
        let expression = &statement.operands[index];
        let in_step = |e: &Expression| match e.operator {
            Operator::Load(array) => self.kernel.arrays[array].space == Space::Lockstep,
            _ => false,
        };
        if expression.any(&in_step) && !self.warps_are_whole(active) {
            return Err(Undefined(statement.id));
        }
        active.iter().map(|&thread| self.value(expression, thread).ok_or(Undefined(statement.id))).collect()
    }

    fn value(&mut self, expression: &Expression, thread: usize) -> Option<i128> {
        let ty = expression.ty;
        let mut operand = |index: usize| self.value(&expression.operands[index], thread);
        Some(match expression.operator {
            Operator::Constant(value) => value,
            Operator::Cast => ty.wrap(operand(0)?),
            Operator::Unary(unary) => unary.apply(ty, operand(0)?),
            Operator::Binary(binary) => binary.apply(ty, operand(0)?, operand(1)?)?,
            Operator::Compare(comparison) => comparison.holds(operand(0)?, operand(1)?).into(),
            Operator::Select => {
                let chosen = if operand(0)? != 0 { 1 } else { 2 };
                operand(chosen)?
            }
            Operator::Load(array) => {
                let index = operand(0)?;
                self.memory.load(array, index, thread)?
            }
            Operator::Variable(variable) => self.variables[variable][thread],
            Operator::Given(given) => self.given(given, thread),
        })
    }

    fn given(&self, given: Given, thread: usize) -> i128 {
        let launch = self.launch;
        (match given {
            Given::Argument(index) => return launch.arguments[index].into(),
            Given::ThreadIndex(axis) => coordinate(thread, launch.block, axis),
            Given::BlockIndex(axis) => coordinate(self.number, launch.grid, axis),
            Given::BlockSize(axis) => launch.block[axis] as usize,
            Given::GridSize(axis) => launch.grid[axis] as usize,
            Given::Thread => thread,
            Given::Threads => launch.threads(),
            Given::Block => self.number,
            Given::Id => self.number * launch.threads() + thread,
            Given::Lane => thread % self.kernel.lanes,
        }) as i128
    }
}

fn decide(vote: Vote, tally: i128, unanimous: bool) -> i128 {
    match vote {
        Vote::Tally => tally,
        Vote::Any => (tally != 0).into(),
        Vote::All => unanimous.into(),
    }
}

/// Calls `result` for each active thread with its warp's values, its lane, and its position in `active`.
fn by_warp(
    width: usize,
    active: &[usize],
    values: &[i128],
    result: impl Fn(&[Option<i128>], usize, usize) -> Option<i128>,
) -> Option<Vec<i128>> {
    let mut results = Vec::with_capacity(active.len());
    for warp in active.chunk_by(|a, b| a / width == b / width) {
        let mut lanes = vec![None; width];
        for (thread, &value) in warp.iter().zip(&values[results.len()..]) {
            lanes[thread % width] = Some(value);
        }
        for thread in warp {
            results.push(result(&lanes, thread % width, results.len())?);
        }
    }
    Some(results)
}
