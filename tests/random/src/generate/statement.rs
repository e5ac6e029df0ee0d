//! Random statements: structured control flow, and memory traffic.

use super::{COUNTERS, DIGEST, Generator, Layout, Level, Style};
use crate::scalar::Binary::*;
use crate::scalar::Comparison::*;
use crate::scalar::*;
use crate::syntax::*;

pub(super) const MAX_DEPTH: u32 = 4;

/// Where a statement stands.
#[derive(Clone)]
pub(super) struct Place {
    /// Among which threads the path to here is the same.
    pub level: Level,
    pub depth: u32,
    /// The ids and levels of the loops round the statement, outermost first.
    pub loops: Vec<(u32, Level)>,
    /// Whether it is defined which lanes arrive together.
    pub lanes_meet: bool,
    /// A state machine is a loop that every jump is taken to leave.
    pub is_in_machine: bool,
}

impl Place {
    pub(super) fn inside(&self, level: Level) -> Place {
        Place { level: self.level.max(level), depth: self.depth + 1, ..self.clone() }
    }
}

pub(super) fn thread() -> Expression {
    Expression::given(Given::Thread)
}

pub(super) fn threads() -> Expression {
    Expression::given(Given::Threads)
}

fn is_counters(layout: Layout) -> bool {
    matches!(layout, Layout::Counters(_))
}

impl Generator {
    pub(super) fn kernel_body(&mut self) -> Vec<Statement> {
        let mut body = self.prologue();
        let place = Place { level: Level::Block, depth: 0, loops: vec![], lanes_meet: true, is_in_machine: false };
        while self.budget > 0 {
            body.extend(self.statements(&place));
        }
        if let Some(array) = self.array(|space, layout| space == Space::Shared && is_counters(layout)) {
            body.push(self.barrier());
            let count = self.load(array, thread().with(Rem, COUNTERS));
            body.push(self.accumulate(self.assignable - 1, count));
        }
        body.extend(self.read_shared_locks());
        body.push(self.digest());
        body
    }

    pub(super) fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id
    }

    pub(super) fn simple(&mut self, action: Action, operands: impl Into<Vec<Expression>>) -> Statement {
        Statement { id: self.new_id(), action, operands: operands.into(), bodies: vec![] }
    }

    pub(super) fn compound(
        &mut self,
        action: Action,
        operand: Expression,
        bodies: impl Into<Vec<Vec<Statement>>>,
    ) -> Statement {
        Statement { bodies: bodies.into(), ..self.simple(action, [operand]) }
    }

    pub(super) fn barrier(&mut self) -> Statement {
        self.simple(Action::Barrier, [])
    }

    fn assign(&mut self, variable: usize, value: Expression) -> Statement {
        self.simple(Action::Assign(variable), [value.cast(self.kernel.variables[variable])])
    }

    /// Mixes `value` into a variable, so that what the variable held still shows in the result.
    pub(super) fn accumulate(&mut self, variable: usize, value: Expression) -> Statement {
        let sum = self.variable(variable).wrapping(self.pick(&[Add, Add, Sub, Xor]), value);
        self.assign(variable, sum)
    }

    pub(super) fn store(&mut self, array: usize, index: Expression) -> Statement {
        let value = self.expression(self.kernel.arrays[array].ty, Level::Thread, 1);
        self.simple(Action::Store(array), [index, value])
    }

    /// Gives the variables and shared memory their first values.
    fn prologue(&mut self) -> Vec<Statement> {
        let mut body = vec![];
        for variable in 0..self.assignable {
            let mut value = self.expression(self.kernel.variables[variable], self.levels[variable], 1);
            let stand_in = match self.levels[variable] {
                Level::Block => Expression::given(Given::Argument(3)),
                Level::Warp => self.warp().binary(Add, Expression::given(Given::Argument(0))),
                Level::Thread => self.load(0, Expression::given(Given::Id)),
            };
            // The optimiser would fold away much of what starts from a variable that is still zero.
            for unset in variable..self.assignable {
                value = value.substitute(Operator::Variable(unset), &stand_in);
            }
            body.push(self.assign(variable, value));
        }
        for (array, Array { space, ty, length }) in self.kernel.arrays.clone().into_iter().enumerate() {
            if matches!(space, Space::Input | Space::Output | Space::Private) {
                continue;
            }
            if !self.layouts[array].has_owners() {
                let counter = self.declare(U32, Level::Thread);
                let at = self.variable(counter);
                let factor = if is_counters(self.layouts[array]) { 77 } else { 0 };
                let clear = self.simple(Action::Store(array), [at.clone(), at.clone().with(Mul, factor).cast(ty)]);
                let test = at.clone().compare(Less, Expression::constant(U32, length as i128));
                let operands = [thread(), test, at.binary(Add, threads())];
                let head = self.simple(Action::Loop { counter, tests_first: true }, operands);
                body.push(Statement { bodies: vec![vec![clear]], ..head });
            } else {
                let index = self.own_element(array);
                let value = self.variable(2).cast(ty);
                body.push(self.simple(Action::Store(array), [index, value]));
            }
        }
        if self.has_barriers() {
            body.push(self.barrier());
        }
        body
    }

    fn digest(&mut self) -> Statement {
        let values = (0..self.levels.len()).map(|variable| self.variable(variable).cast(U64));
        let digest = values.reduce(|digest, value| digest.with(Mul, 1_000_003).binary(Add, value));
        self.simple(Action::Store(DIGEST), [Expression::given(Given::Id), digest.unwrap_or(thread().cast(U64))])
    }

    pub(super) fn body(&mut self, place: &Place, most: u8) -> Vec<Statement> {
        (0..self.rng.u8(1..=most)).flat_map(|_| self.statements(place)).collect()
    }

    fn statements(&mut self, place: &Place) -> Vec<Statement> {
        self.budget -= 1;
        let nests = place.depth < MAX_DEPTH && self.budget > 0;
        let warps = self.has_warps() && place.lanes_meet;
        let barriers = self.has_barriers() && place.lanes_meet && place.level == Level::Block;
        loop {
            let chosen = match self.rng.u8(..64) {
                0..4 => Some(vec![self.assignment(place)]),
                4 => self.copy().map(|copy| vec![copy]),
                5..8 => self.own_store().map(|store| vec![store]),
                8 => self.guarded_store().map(|store| vec![store]),
                9 | 10 => self.atomic(place).map(|atomic| vec![atomic]),
                11..16 if nests => Some(vec![self.branch(place)]),
                16 if nests => Some(vec![self.switch(place)]),
                17..21 if nests && place.loops.len() < 3 => Some(vec![self.repeat(place)]),
                21..26 => self.jump(place).map(|jump| vec![jump]),
                26..32 if warps => Some(self.warp_operation(place)),
                32 | 33 if warps && place.level <= Level::Warp => self.lockstep_exchange(),
                26..43 if barriers && self.kernel.seed % 5 == 3 && self.chance(60) => self.steps(),
                34..38 if barriers => self.exchange(place),
                38..43 if barriers => Some(self.block_vote()),
                43 if barriers => Some(vec![self.barrier()]),
                44..47 if warps && place.level <= Level::Warp => self.lockstep_step(),
                47..49 if barriers && nests && self.style != Style::Barriers => Some(self.fork(place)),
                49 if nests && place.loops.len() < 2 => Some(self.entered_loop(place)),
                50 if nests && place.loops.len() < 2 => Some(vec![self.machine(place)]),
                51..59 if barriers && self.has_waits() => self.relay(place),
                59..61 if self.has_waits() && self.kernel.seed % 4 < 2 => self.locked(),
                61..64 if self.may_trap => Some(vec![self.trap()]),
                51..64 if nests && self.kernel.seed % 7 == 2 && self.chance(40) => {
                    Some(self.many_sums(place, barriers))
                }
                _ => None,
            };
            if let Some(statements) = chosen {
                return statements;
            }
        }
    }

    /// A variable that may hold values of the given level.
    pub(super) fn target(&mut self, level: Level) -> usize {
        let variables: Vec<_> = (0..self.assignable).filter(|&variable| self.levels[variable] >= level).collect();
        self.pick(&variables)
    }

    pub(super) fn control_level(&mut self) -> Level {
        match self.style {
            Style::Independent => self.pick(&[Level::Block, Level::Thread, Level::Thread]),
            Style::Barriers => self.pick(&[Level::Block, Level::Thread]),
            Style::Warps => self.pick(&[Level::Block, Level::Warp, Level::Thread, Level::Thread]),
            Style::Waits | Style::Everything => {
                self.pick(&[Level::Block, Level::Block, Level::Warp, Level::Thread, Level::Thread])
            }
        }
    }

    fn assignment(&mut self, place: &Place) -> Statement {
        let variable = self.target(place.level);
        // A uniform value set on a divergent path is no longer uniform where the paths join.
        let level = if self.chance(25) { Level::Block } else { self.levels[variable] };
        let value = self.expression(self.kernel.variables[variable], level, 2);
        if self.chance(65) { self.accumulate(variable, value) } else { self.assign(variable, value) }
    }

    fn own_store(&mut self) -> Option<Statement> {
        let array =
            self.array(|space, layout| !matches!(space, Space::Input | Space::Lockstep) && layout.has_owners())?;
        let index = self.own_element(array);
        Some(self.store(array, index))
    }

    /// Fills all of a thread's own elements of an array at once.
    fn copy(&mut self) -> Option<Statement> {
        let to = self.array(|space, layout| space == Space::Private || matches!(layout, Layout::Strided(_)))?;
        let (count, index) = match self.layouts[to] {
            Layout::Strided(stride) => (stride as usize, self.own_element(to)),
            _ => (self.kernel.arrays[to].length, Expression::constant(I32, 0)),
        };
        let from = self.twin(to)?;
        let source = self.own_element(from);
        let source = if from < INPUTS { source.with(Mul, self.pick(&[1, count as i128])) } else { source };
        Some(self.simple(Action::Copy { to, from, count }, [index, source]))
    }

    /// A store that only some threads make: the others hold an index that has wrapped, or lies far out of bounds.
    fn guarded_store(&mut self) -> Option<Statement> {
        let array = self.array(|space, layout| space == Space::Output && layout.has_owners())?;
        let ty = self.pick(&[U8, I8, U16, I16, U32, U32, I32, U64]);
        let offset = Expression::given(Given::Argument(self.pick(&[1, 2, 2, 3])));
        let number = Expression::given(Given::Id).cast(ty);
        let index = if self.chance(70) { number.wrapping(Add, offset) } else { offset.cast(ty).wrapping(Sub, number) };
        let length = self.pick(&[11, 100, 4000]);
        let guard = self.in_bounds(&index, length);
        let first_lap = Expression::given(Given::Id).compare(Less, Expression::constant(U32, 256));
        let guard = if ty.bits == 8 { first_lap.select(guard, Expression::constant(BOOL, 0)) } else { guard };
        // Far above every thread's own element.
        let store = self.store(array, index.cast(I64).with(Add, 12_400));
        Some(self.compound(Action::If, guard, [vec![store], vec![]]))
    }

    fn atomic(&mut self, place: &Place) -> Option<Statement> {
        let contended = self.chance(75);
        let array = self.array(|space, layout| {
            matches!(space, Space::Output | Space::Shared | Space::DynamicShared)
                && if contended { is_counters(layout) } else { layout.has_owners() }
        })?;
        let level = self.pick(&[Level::Block, Level::Thread, Level::Thread]);
        let value = self.expression(self.kernel.arrays[array].ty, level, 1);
        let (operator, index, old) = match self.layouts[array] {
            Layout::Counters(None) => {
                let index = self.counter_index().with(And, -2);
                return Some(self.simple(Action::Ticket(array), [index]));
            }
            Layout::Counters(Some(operator)) => (operator, self.counter_index(), None),
            _ => {
                let old = self.target(place.level.max(Level::Thread));
                (self.pick(&[Add, Sub, Min, Max, And, Or, Xor]), self.own_element(array), Some(old))
            }
        };
        Some(self.simple(Action::Atomic { operator, array, old }, [index, value]))
    }

    /// It is taken in about one launch in four, at the most.
    fn trap(&mut self) -> Statement {
        let is_armed = Expression::given(Given::Argument(1)).compare(Greater, Expression::constant(I32, 24));
        let level = self.control_level();
        let condition = is_armed.select(self.condition(level), Expression::constant(BOOL, 0));
        let asserts = self.chance(20);
        self.simple(Action::Trap { asserts }, [condition])
    }

    fn branch(&mut self, place: &Place) -> Statement {
        let level = self.control_level();
        let mut condition = self.condition(level);
        if level == Level::Block && self.style == Style::Everything && self.chance(25) {
            // True for every thread, though no analysis can know that.
            let in_range = thread().cast(I32).compare(Less, Expression::given(Given::Argument(1)).with(Add, 2000));
            condition = in_range.select(condition, Expression::constant(BOOL, 0));
        }
        let inside = place.inside(level);
        let taken = self.body(&inside, 3);
        let otherwise = if self.chance(45) { self.body(&inside, 2) } else { vec![] };
        self.compound(Action::If, condition, [taken, otherwise])
    }

    fn switch(&mut self, place: &Place) -> Statement {
        let level = self.control_level();
        let range = self.pick(&[4, 5, 8, 16]);
        let value = self.below_constant(range, level).cast(self.pick(&[U32, I32, U8, U64]));
        let mut labels: Vec<_> = (0..range).collect();
        self.rng.shuffle(&mut labels);
        let count = self.rng.usize(2..5);
        let default = self.rng.usize(..count + 2);
        let (mut cases, mut bodies) = (Vec::<Case>::new(), vec![]);
        for position in 0..count {
            let taken = if position == default { 0 } else { self.rng.usize(1..=range as usize / 4) };
            let mut inside = place.inside(level);
            inside.lanes_meet &= !cases.last().is_some_and(|case| case.falls_through);
            cases.push(Case { labels: labels.drain(..taken).collect(), falls_through: self.chance(25) });
            bodies.push(self.body(&inside, 2));
        }
        self.compound(Action::Switch(cases), value, bodies)
    }

    /// The first value, the test and the next value of a loop's counter.
    fn loop_head(&mut self, counter: &Expression, level: Level) -> [Expression; 3] {
        let ty = counter.ty;
        let (zero, at) = (Expression::constant(ty, 0), || counter.clone());
        let bound = self.pick(&[3, 4, 6]);
        let trips = if self.chance(15) {
            Expression::constant(ty, bound)
        } else {
            self.below_constant(bound, level).cast(ty).with(Add, self.rng.i128(0..2))
        };
        match self.rng.u8(..12) {
            0 | 1 if level == Level::Thread && ty.bits >= 16 => {
                // A block-stride loop. The longer one outlasts a gang's turn.
                let rounds = if bound > 4 { 5 } else { 2 };
                let end = threads().with(Mul, rounds).cast(I32).binary(Add, Expression::given(Given::Argument(1)));
                let test = at().cast(I32).compare(Less, end);
                [thread().cast(ty), test, at().binary(Add, threads())]
            }
            5 | 6 if level == Level::Thread && ty.bits >= 32 => {
                // A grid-stride loop.
                let stride = Expression::given(Given::GridSize(0)).binary(Mul, threads());
                let end = stride.clone().with(Mul, 2).binary(Add, Expression::given(Given::Argument(0)));
                [Expression::given(Given::Id).cast(ty), at().compare(Less, end), at().binary(Add, stride)]
            }
            7 if level == Level::Thread && ty.bits >= 32 => {
                // One that many launches go round only once.
                let [index, block, size, grid] =
                    [Given::ThreadIndex, Given::BlockIndex, Given::BlockSize, Given::GridSize]
                        .map(|of| Expression::given(of(0)));
                let (first, end) =
                    (block.binary(Mul, size.clone()).binary(Add, index), Expression::given(Given::Argument(0)));
                [first.cast(ty), at().compare(Less, end), at().binary(Add, grid.binary(Mul, size))]
            }
            // Trees over the block.
            8 if ty.bits >= 16 => [zero.with(Add, 1), at().compare(Less, threads()), at().with(Mul, 4)],
            9 => [threads().with(Div, 4).cast(ty), at().compare(Greater, zero), at().with(Shr, 2)],
            2 => [trips, at().compare(Greater, zero), at().with(Sub, 1)],
            3 => [trips.with(Mul, 5), at().compare(Greater, zero), at().with(Shr, 1)],
            4 if !ty.must_not_overflow() => {
                // The counter wraps on its way.
                let first = Expression::given(Given::Argument(2)).cast(ty).binary(Add, self.below_constant(40, level));
                [first.clone(), at().compare(Unequal, first.binary(Add, trips.with(Mul, 7))), at().with(Add, 7)]
            }
            _ => [zero, at().compare(Less, trips), at().with(Add, 1)],
        }
    }

    pub(super) fn repeat(&mut self, place: &Place) -> Statement {
        let id = self.new_id();
        let mut inside = place.inside(self.control_level());
        inside.loops.push((id, inside.level));
        if place.loops.is_empty() {
            self.loop_has_met = false;
        }
        // A loop with a uniform test may still be left by some threads only.
        let test_level = if self.chance(30) { Level::Block } else { inside.level };
        let ty = self.pick(&[I32, I32, I32, U32, U32, U8, I16, U64, I64]);
        // The counter is declared after its bounds are chosen, so that they do not depend on it.
        let at = Expression::new(ty, Operator::Variable(self.levels.len()), []);
        let operands = self.loop_head(&at, test_level).into();
        let counter = self.declare(ty, inside.level);
        let action = Action::Loop { counter, tests_first: self.chance(85) };
        Statement { id, action, operands, bodies: vec![self.body(&inside, 4)] }
    }

    fn jump(&mut self, place: &Place) -> Option<Statement> {
        let mut loops: Vec<_> = place.loops.iter().filter(|(_, level)| *level >= place.level).copied().collect();
        if self.chance(70) {
            loops.drain(..loops.len().saturating_sub(1));
        }
        let (target, level) = match self.rng.choice(loops) {
            Some((id, level)) if self.chance(85) => (self.pick(&[Target::Break(id), Target::Continue(id)]), level),
            _ if self.style != Style::Barriers && self.chance(30) => (Target::Return, self.control_level()),
            _ => return None,
        };
        let mut condition = self.condition(level);
        if target == Target::Return {
            // Most threads should go on.
            condition = condition.select(self.condition(level.max(Level::Warp)), Expression::constant(BOOL, 0));
        }
        let leaves_loop =
            place.is_in_machine || place.loops.last().is_some_and(|&(id, _)| target != Target::Continue(id));
        let mut inside = place.inside(if target == Target::Return { Level::Thread } else { level });
        inside.lanes_meet &= !leaves_loop;
        let mut before = if self.chance(50) { self.body(&inside, 1) } else { vec![] };
        if target == Target::Return && self.chance(60) {
            before.push(self.digest());
        }
        Some(self.compound(Action::Jump { target, opaque: leaves_loop && self.loop_has_met }, condition, [before]))
    }
}
