//! Which threads run each statement.

use super::{Block, Threads, Undefined};
use crate::syntax::*;

/// Keeps every kernel short to run.
const MAX_TRIPS: usize = 70;
const MAX_STEPS: usize = 4000;

fn union(mut threads: Threads, others: Threads) -> Threads {
    threads.extend(others);
    threads.sort();
    threads
}

impl Block<'_, '_> {
    /// Runs a body, and returns the threads that reach its end.
    pub(super) fn run(&mut self, body: &[Statement], mut active: Threads) -> Result<Threads, Undefined> {
        for statement in body {
            if !active.is_empty() || self.is_entered(statement) {
                self.reached.insert(statement.id);
                self.steps += 1;
                active = self.statement(statement, active)?;
            }
        }
        Ok(active)
    }

    /// Whether some thread is on its way to a label in the statement.
    fn is_entered(&self, statement: &Statement) -> bool {
        self.jumped.iter().any(|(target, _)| matches!(target, Target::Label(id) if statement.holds(*id)))
    }

    fn statement(&mut self, statement: &Statement, active: Threads) -> Result<Threads, Undefined> {
        match statement.action {
            Action::If => self.branch(statement, active),
            Action::Fork => self.fork(statement, active),
            Action::Loop { counter, tests_first } => self.repeat(statement, counter, tests_first, active),
            Action::Machine(counter) => self.machine(statement, counter, active),
            Action::Switch(ref cases) => self.switch(statement, cases, active),
            Action::Jump { target, .. } => {
                let (taken, others) = self.split(statement, 0, active)?;
                for thread in self.run(&statement.bodies[0], taken)? {
                    match target {
                        Target::Return => self.returned[thread] = true,
                        _ => self.jumped.push((target, thread)),
                    }
                }
                Ok(others)
            }
            Action::Goto(ref labels) => {
                let mut others = vec![];
                for (choice, thread) in self.operand(statement, 0, &active)?.into_iter().zip(active) {
                    match labels.get(choice as usize) {
                        Some(&label) => self.jumped.push((Target::Label(label), thread)),
                        None => others.push(thread),
                    }
                }
                Ok(others)
            }
            Action::Label => Ok(union(active, self.arrivals(Target::Label(statement.id)))),
            _ => self.simple(statement, &active).map(|()| active).ok_or(Undefined(statement.id)),
        }
    }

    fn branch(&mut self, statement: &Statement, active: Threads) -> Result<Threads, Undefined> {
        let (taken, others) = self.split(statement, 0, active)?;
        let skips = statement.bodies[1].is_empty();
        others.iter().for_each(|&thread| self.skipping[thread] = skips);
        let taken = self.run(&statement.bodies[0], taken)?;
        others.iter().for_each(|&thread| self.skipping[thread] = false);
        Ok(union(taken, self.run(&statement.bodies[1], others)?))
    }

    fn fork(&mut self, statement: &Statement, active: Threads) -> Result<Threads, Undefined> {
        let bodies = &statement.bodies;
        let (taken, others) = self.split(statement, 0, active)?;
        let parts_a_warp =
            taken.iter().any(|one| others.iter().any(|other| one / self.kernel.lanes == other / self.kernel.lanes));
        let taken = self.run(&bodies[0], taken)?;
        let others = self.run(&bodies[1], others)?;
        self.barrier(&union(taken.clone(), others.clone()))
            .filter(|()| !parts_a_warp)
            .ok_or(Undefined(statement.id))?;
        Ok(union(self.run(&bodies[2], taken)?, self.run(&bodies[3], others)?))
    }

    fn machine(&mut self, statement: &Statement, counter: usize, active: Threads) -> Result<Threads, Undefined> {
        let states = statement.bodies.len();
        // The last is for those that have finished.
        let mut waiting = vec![vec![]; states + 1];
        self.assign(counter, &active, vec![0; active.len()]);
        let mut leaving = (0, active);
        loop {
            let (following, threads) = leaving;
            for (choice, thread) in self.operand(statement, following, &threads)?.into_iter().zip(threads) {
                waiting[Some(choice as usize).filter(|&state| state < states).unwrap_or(following)].push(thread);
            }
            let Some(state) = (0..states).find(|&state| !waiting[state].is_empty()) else { break };
            let threads = self.run(&statement.bodies[state], union(std::mem::take(&mut waiting[state]), vec![]))?;
            threads.iter().for_each(|&thread| self.variables[counter][thread] += 1);
            let (going_on, spent) =
                threads.into_iter().partition::<Threads, _>(|&thread| self.variables[counter][thread] < FUEL);
            waiting[states].extend(spent);
            leaving = (state + 1, going_on);
        }
        Ok(union(waiting.swap_remove(states), vec![]))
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
            if active.is_empty() && !self.is_entered(statement) {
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
}
