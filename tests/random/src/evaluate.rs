//! The reference evaluator. It runs a block one statement at a time under a mask of active threads, so warps
//! reconverge after every structured statement.
//!
//! It is also the judge of what is defined. The generator and the shrinker may propose anything, and only kernels
//! that get through here reach a device.

use crate::memory::{Access, Memory};
use crate::scalar::Binary;
use crate::syntax::*;
use std::collections::HashSet;

/// Keeps every kernel short to run.
const MAX_TRIPS: usize = 70;
const MAX_STEPS: usize = 4000;

/// The id of a statement whose behaviour is undefined, or which runs for too long.
#[derive(Debug, PartialEq)]
pub struct Undefined(pub u32);

pub struct Evaluation {
    /// The bytes of the output buffers.
    pub outputs: Vec<u8>,
    /// The ids of the statements that some thread reached.
    pub reached: HashSet<u32>,
}

pub fn evaluate(kernel: &Kernel, launch: &Launch) -> Result<Evaluation, Undefined> {
    let mut memory = Memory::new(&kernel.arrays);
    let mut reached = HashSet::new();
    for number in 0..launch.blocks() {
        memory.start_block(number);
        let everyone: Threads = (0..launch.threads()).collect();
        let mut block = Block {
            kernel,
            launch,
            number,
            memory: &mut memory,
            reached: &mut reached,
            variables: vec![vec![0; kernel.variables.len()]; everyone.len()],
            returned: vec![false; everyone.len()],
            jumped: vec![],
            steps: 0,
        };
        block.run(&kernel.body, everyone)?;
    }
    Ok(Evaluation { outputs: memory.outputs(), reached })
}

/// Thread numbers, in order.
type Threads = Vec<usize>;

struct Block<'a, 'k> {
    kernel: &'k Kernel,
    launch: &'k Launch,
    number: usize,
    memory: &'a mut Memory<'k>,
    reached: &'a mut HashSet<u32>,
    variables: Vec<Vec<i128>>,
    returned: Vec<bool>,
    /// Threads that wait at the end of a loop or of its body.
    jumped: Vec<(Target, usize)>,
    steps: usize,
}

fn union(mut threads: Threads, others: Threads) -> Threads {
    threads.extend(others);
    threads.sort();
    threads
}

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
    /// Runs a body, and returns the threads that reach its end.
    fn run(&mut self, body: &[Statement], mut active: Threads) -> Result<Threads, Undefined> {
        for statement in body {
            if active.is_empty() {
                break;
            }
            self.reached.insert(statement.id);
            self.steps += 1;
            if statement.bodies.is_empty() {
                self.simple(statement, &active).ok_or(Undefined(statement.id))?;
            } else {
                active = self.control(statement, active)?;
            }
        }
        Ok(active)
    }

    fn control(&mut self, statement: &Statement, active: Threads) -> Result<Threads, Undefined> {
        let bodies = &statement.bodies;
        match statement.action {
            Action::Loop { counter, tests_first } => self.repeat(statement, counter, tests_first, active),
            Action::Switch(ref cases) => self.switch(statement, cases, active),
            Action::Jump { target, .. } => {
                let (taken, others) = self.split(statement, 0, active)?;
                for thread in self.run(&bodies[0], taken)? {
                    match target {
                        Target::Return => self.returned[thread] = true,
                        _ => self.jumped.push((target, thread)),
                    }
                }
                Ok(others)
            }
            _ => {
                let (taken, others) = self.split(statement, 0, active)?;
                Ok(union(self.run(&bodies[0], taken)?, self.run(&bodies[1], others)?))
            }
        }
    }

    fn repeat(
        &mut self,
        statement: &Statement,
        counter: usize,
        tests_first: bool,
        mut active: Threads,
    ) -> Result<Threads, Undefined> {
        let mut finished = vec![];
        for trip in 0..MAX_TRIPS {
            let values = self.operand(statement, if trip == 0 { 0 } else { 2 }, &active)?;
            self.assign(counter, &active, values);
            if tests_first || trip > 0 {
                let (staying, leaving) = self.split(statement, 1, active)?;
                (active, finished) = (staying, union(finished, leaving));
            }
            if active.is_empty() {
                return Ok(union(finished, self.arrivals(Target::Break(statement.id))));
            }
            if self.steps > MAX_STEPS {
                break;
            }
            active = union(self.run(&statement.bodies[0], active)?, self.arrivals(Target::Continue(statement.id)));
        }
        Err(Undefined(statement.id))
    }

    fn switch(&mut self, statement: &Statement, cases: &[Case], active: Threads) -> Result<Threads, Undefined> {
        let mut entering = vec![vec![]; cases.len()];
        let mut finished = vec![];
        for (value, thread) in self.operand(statement, 0, &active)?.into_iter().zip(active) {
            let labelled = cases.iter().position(|case| case.labels.contains(&value));
            match labelled.or_else(|| cases.iter().position(|case| case.labels.is_empty())) {
                Some(case) => entering[case].push(thread),
                None => finished.push(thread),
            }
        }
        let mut falling = vec![];
        for ((case, body), threads) in cases.iter().zip(&statement.bodies).zip(entering) {
            falling = self.run(body, union(falling, threads))?;
            if !case.falls_through {
                finished.append(&mut falling);
            }
        }
        Ok(union(finished, falling))
    }

    fn arrivals(&mut self, target: Target) -> Threads {
        self.jumped.extract_if(.., |(to, _)| *to == target).map(|(_, thread)| thread).collect()
    }

    fn split(&mut self, statement: &Statement, test: usize, active: Threads) -> Result<(Threads, Threads), Undefined> {
        let mut values = self.operand(statement, test, &active)?.into_iter();
        Ok(active.into_iter().partition(|_| values.next() != Some(0)))
    }

    fn simple(&mut self, statement: &Statement, active: &[usize]) -> Option<()> {
        let operands = (0..statement.operands.len()).map(|index| self.operand(statement, index, active).ok());
        let mut operands = operands.collect::<Option<Vec<_>>>()?;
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
            Action::WarpVote(vote, _) => by_warp(active, &operands[0], |lanes, _, _| {
                let ballot = lanes.iter().enumerate().map(|(lane, vote)| vote.unwrap_or(0) << lane).sum();
                Some(decide(vote, ballot, !lanes.contains(&Some(0))))
            })?,
            Action::Shuffle { source, width, .. } => by_warp(active, &operands[0], |lanes, lane, position| {
                let operand = usize::try_from(operands[1][position]).ok().filter(|&operand| operand < WARP)?;
                Some(lanes[source_lane(source, lane, operand, width)].unwrap_or(0))
            })?,
            Action::If | Action::Switch(_) | Action::Loop { .. } | Action::Jump { .. } => return None,
        };
        if let Some(variable) = statement.written_variable() {
            self.assign(variable, active, results);
        }
        Some(())
    }

    fn store(&mut self, array: usize, active: &[usize], indices: &[i128], values: &[i128]) -> Option<()> {
        if self.kernel.arrays[array].space == Space::Lockstep {
            let distinct = indices.iter().collect::<HashSet<_>>().len() == indices.len();
            (distinct && self.warps_are_whole(active)).then_some(())?;
        }
        (0..active.len()).try_for_each(|i| self.memory.store(array, indices[i], active[i], values[i]))
    }

    /// A barrier is defined only where every thread that has not returned is present.
    fn barrier(&mut self, active: &[usize]) -> Option<()> {
        let present = self.returned.iter().filter(|&&returned| !returned).count() == active.len();
        present.then(|| self.memory.barrier(|thread| self.returned[thread]))
    }

    fn warps_are_whole(&self, active: &[usize]) -> bool {
        active.chunk_by(|a, b| a / WARP == b / WARP).all(|warp| {
            let lanes = self.returned.iter().skip(warp[0] / WARP * WARP).take(WARP);
            lanes.filter(|&&returned| !returned).count() == warp.len()
        })
    }

    fn assign(&mut self, variable: usize, active: &[usize], values: Vec<i128>) {
        for (&thread, value) in active.iter().zip(values) {
            self.variables[thread][variable] = self.kernel.variables[variable].wrap(value);
        }
    }

    fn operand(&mut self, statement: &Statement, index: usize, active: &[usize]) -> Result<Vec<i128>, Undefined> {
        let expression = &statement.operands[index];
        let in_step = |e: &&Expression| match e.operator {
            Operator::Load(array) => self.kernel.arrays[array].space == Space::Lockstep,
            _ => false,
        };
        if expression.tree().iter().any(in_step) && !self.warps_are_whole(active) {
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
            Operator::Variable(variable) => self.variables[thread][variable],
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
            Given::Lane => thread % WARP,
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
    active: &[usize],
    values: &[i128],
    result: impl Fn(&[Option<i128>; WARP], usize, usize) -> Option<i128>,
) -> Option<Vec<i128>> {
    let mut results = Vec::with_capacity(active.len());
    for warp in active.chunk_by(|a, b| a / WARP == b / WARP) {
        let mut lanes = [None; WARP];
        for (thread, &value) in warp.iter().zip(&values[results.len()..]) {
            lanes[thread % WARP] = Some(value);
        }
        for thread in warp {
            results.push(result(&lanes, thread % WARP, results.len())?);
        }
    }
    Some(results)
}
