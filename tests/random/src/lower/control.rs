//! Statements as blocks and branches.

use super::Lowering;
use crate::scalar::{I64, U64};
use crate::syntax::*;
use rosehip_codegen::ssa::{BlockId, Compare, End, Op, Structured, Type, Value};

impl Lowering<'_> {
    pub fn body(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    /// Leaves the current block for its target to end, and goes on in one that nothing reaches yet.
    fn leave(&mut self) -> BlockId {
        let block = self.b.block();
        let next = self.b.add_block();
        self.b.switch_to(next);
        block
    }

    /// Gives a block that is reached if the condition holds, and that its target has yet to end.
    fn leave_if(&mut self, condition: Value) -> BlockId {
        let [taken, next] = [(); 2].map(|()| self.b.add_block());
        self.b.end(End::Branch(condition, taken, next));
        self.b.switch_to(next);
        taken
    }

    /// Starts a block that the current one and those given all jump to.
    fn join(&mut self, sources: impl IntoIterator<Item = BlockId>) -> BlockId {
        let block = self.b.go_on();
        sources.into_iter().for_each(|source| self.b.function[source].end = End::Jump(block));
        block
    }

    fn jump_from(&mut self, source: BlockId, target: Target) {
        self.jumps.entry(target).or_default().push(source);
    }

    pub fn land(&mut self, target: Target) {
        if let Some(sources) = self.jumps.remove(&target) {
            self.join(sources);
        }
    }

    /// For each number below `count`, a block that is reached if the value is that.
    fn choose(&mut self, value: &Expression, count: usize) -> Vec<BlockId> {
        let value = self.converted(value, U64);
        let case = |number| {
            let is_chosen = self.b.compare(Compare::Eq, value, number as u64);
            self.leave_if(is_chosen)
        };
        (0..count).map(case).collect()
    }

    fn statement(&mut self, statement: &Statement) {
        if self.kernel.calls(statement) { self.call(statement) } else { self.in_place(statement) }
    }

    pub fn in_place(&mut self, statement: &Statement) {
        let Statement { id, action, operands, bodies } = statement;
        match *action {
            Action::If | Action::Fork => self.branch(statement),
            Action::Switch(ref cases) => self.switch(statement, cases),
            Action::Loop { counter, tests_first } => self.repeat_loop(statement, counter, tests_first),
            Action::Machine(counter) => self.machine(statement, counter),
            Action::Jump { target, .. } => {
                let condition = self.value(&operands[0]);
                let [before, inside] = [self.b.block(), self.b.go_on()];
                self.body(&bodies[0]);
                let end = self.leave();
                self.jump_from(end, target);
                self.b.function[before].end = End::Branch(condition, inside, self.b.block());
            }
            Action::Goto(ref labels) => {
                for (source, &label) in self.choose(&operands[0], labels.len()).into_iter().zip(labels) {
                    self.jump_from(source, Target::Label(label));
                }
            }
            Action::Label => self.land(Target::Label(*id)),
            _ => self.simple(statement),
        }
    }

    fn branch(&mut self, statement: &Statement) {
        let side = |this: &mut Self, side: usize| {
            this.body(&statement.bodies[side]);
            if let Some(rest) = statement.bodies.get(side + 2) {
                this.b.effect(Op::Barrier);
                this.body(rest);
            }
        };
        let condition = self.value(&statement.operands[0]);
        let [before, first] = [self.b.block(), self.b.go_on()];
        side(self, 0);
        if statement.action == Action::If && statement.bodies[1].is_empty() {
            self.b.function[before].end = End::Branch(condition, first, self.b.go_on());
            return;
        }
        let end = self.leave();
        self.b.function[before].end = End::Branch(condition, first, self.b.block());
        side(self, 1);
        self.join([end]);
    }

    fn switch(&mut self, statement: &Statement, cases: &[Case]) {
        let value = self.converted(&statement.operands[0], I64);
        let mut entries = vec![vec![]; cases.len()];
        for (case, entries) in cases.iter().zip(&mut entries).filter(|(case, _)| !case.labels.is_empty()) {
            let matches = case.labels.iter().fold(self.b.boolean(false), |matches, &label| {
                let is_this = self.b.compare(Compare::Eq, value, label as u64);
                self.b.or(matches, is_this)
            });
            entries.push(self.leave_if(matches));
        }
        let mut exits = vec![];
        let default = cases.iter().position(|case| case.labels.is_empty());
        default.map_or(&mut exits, |default| &mut entries[default]).push(self.leave());
        for ((case, body), entries) in cases.iter().zip(&statement.bodies).zip(entries) {
            self.join(entries);
            self.body(body);
            exits.extend((!case.falls_through).then(|| self.leave()));
        }
        self.join(exits);
    }

    /// Two in three of the loops that test first are rotated, as LLVM would leave them.
    fn repeat_loop(&mut self, statement: &Statement, counter: usize, tests_first: bool) {
        let Statement { id, operands, bodies, .. } = statement;
        let assign = |this: &mut Self, value| {
            let value = this.converted(value, this.kernel.variables[counter]);
            this.b.set(this.variables[counter], value);
        };
        let test = |this: &mut Self| {
            let goes_on = this.value(&operands[1]);
            let stops = this.b.not(goes_on);
            let exit = this.leave_if(stops);
            this.jump_from(exit, Target::Break(*id));
        };
        let tests_at_top = tests_first && id % 3 == 0;
        assign(self, &operands[0]);
        (tests_first && !tests_at_top).then(|| test(self));
        let header = self.b.go_on();
        tests_at_top.then(|| test(self));
        self.body(&bodies[0]);
        self.land(Target::Continue(*id));
        assign(self, &operands[2]);
        if tests_at_top {
            let latch = self.leave();
            self.b.function[latch].end = End::Jump(header);
        } else {
            let again = self.value(&operands[1]);
            self.b.go_back_if(again, header);
        }
        self.land(Target::Break(*id));
    }

    fn machine(&mut self, statement: &Statement, counter: usize) {
        let states = statement.bodies.len();
        let counter = self.variables[counter];
        self.b.set_to(counter, 0);
        let mut choices = vec![self.choose(&statement.operands[0], states)];
        let mut starts = vec![];
        let mut exits = vec![];
        for (body, choice) in statement.bodies.iter().zip(&statement.operands[1..]) {
            starts.push(self.b.go_on());
            self.body(body);
            let count = self.b.get(counter);
            let count = self.b.add(count, 1);
            self.b.set(counter, count);
            let fuel = self.b.constant(Type::I32, FUEL as u64);
            let is_spent = self.b.compare(Compare::ULe, fuel, count);
            exits.push(self.leave_if(is_spent));
            choices.push(self.choose(choice, states));
        }
        for (source, &start) in choices.iter().flat_map(|choice| choice.iter().zip(&starts)) {
            self.b.function[*source].end = End::Jump(start);
        }
        self.join(exits);
    }

    /// Runs `body` until it says that it is done, and gives its last value.
    pub fn until(&mut self, body: impl FnOnce(&mut Self) -> (Value, Value)) -> Value {
        self.repeat(&[], |this, _| {
            let (value, is_done) = body(this);
            (vec![value], this.b.not(is_done))
        })[0]
    }
}
