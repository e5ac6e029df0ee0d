//! The syntax tree of a test kernel, and the launches that it is run with.

use crate::scalar::{BOOL, Binary, Comparison, I32, I64, Type, U32, Unary};

/// A kernel takes this many pointers to the input, then this many to outputs, then [`ARGUMENTS`], then `never`.
pub const INPUTS: usize = 2;
pub const OUTPUTS: usize = 4;

/// The size of the one input buffer, and where in it the kernel's pointers point.
pub const INPUT_BYTES: usize = 2 << 20;
pub const INPUT_ORIGIN: usize = 1 << 19;
/// The size of each output buffer, and where in it the kernel's pointer points.
pub const OUTPUT_BYTES: usize = 1 << 17;
pub const OUTPUT_ORIGIN: usize = 1 << 10;

/// These bytes of every buffer start as zeros, for signals and locks.
pub const ZEROS: std::ops::Range<usize> = 0x1_0000..0x1_8000;
/// A state machine ends after so many states.
pub const FUEL: i128 = 9;

/// About the number of threads; a number near zero; one just under a power of two; and one near a 64-bit limit.
pub const ARGUMENTS: [(&str, Type); 4] = [("n", I32), ("small", I32), ("edge", U32), ("wide", I64)];

#[derive(Clone, Debug, Hash)]
pub struct Kernel {
    pub seed: u64,
    /// The width of a warp.
    pub lanes: usize,
    /// Every launch is one-dimensional, so `t` and `id` are written with `.x` alone.
    pub flat: bool,
    pub restrict: bool,
    /// [`Space::Lockstep`] is volatile.
    pub volatile_lockstep: bool,
    pub launch_bounds: Option<u32>,
    /// Each starts at zero.
    pub variables: Vec<Type>,
    /// The inputs, then the outputs, then the rest.
    pub arrays: Vec<Array>,
    pub body: Vec<Statement>,
    pub launches: Vec<Launch>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub arguments: [i64; ARGUMENTS.len()],
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Array {
    pub space: Space,
    pub ty: Type,
    /// The elements from index zero on.
    pub length: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Input,
    Output,
    Shared,
    DynamicShared,
    /// Shared memory through which the lanes of a warp exchange with no barrier.
    Lockstep,
    /// Starts at zero.
    Private,
}

/// A value that a thread is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Given {
    ThreadIndex(usize),
    BlockIndex(usize),
    BlockSize(usize),
    GridSize(usize),
    /// The thread's number in its block.
    Thread,
    /// The threads in a block.
    Threads,
    /// The block's number in the grid.
    Block,
    /// The thread's number in the grid.
    Id,
    Lane,
    Argument(usize),
}

#[derive(Clone, Debug, Hash)]
pub struct Expression {
    pub ty: Type,
    pub operator: Operator,
    pub operands: Vec<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Constant(i128),
    Variable(usize),
    Given(Given),
    Cast,
    Unary(Unary),
    Binary(Binary),
    Compare(Comparison),
    /// `?:`, which evaluates only the chosen operand.
    Select,
    Load(usize),
}

#[derive(Clone, Debug, Hash)]
pub struct Statement {
    /// Unique in its kernel.
    pub id: u32,
    pub action: Action,
    pub operands: Vec<Expression>,
    pub bodies: Vec<Vec<Statement>>,
}

/// What a statement does. Numbers name variables and arrays, and each comment lists the operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// The value.
    Assign(usize),
    /// The index and the value.
    Store(usize),
    /// The index and the value.
    Atomic {
        operator: Binary,
        array: usize,
        old: Option<usize>,
    },
    /// The indices of the destination and the source. Assigns a struct of `count` elements.
    Copy {
        to: usize,
        from: usize,
        count: usize,
    },
    /// The index. Draws a number from that element and adds its square to the next, which tests the value that a
    /// contended atomic returns without depending on the threads' order.
    Ticket(usize),
    Barrier,
    /// The predicate. A barrier that also polls the block.
    BlockVote(Vote, usize),
    /// The predicate.
    WarpVote(Vote, usize),
    /// The value and the lane, distance or mask.
    Shuffle {
        source: Source,
        width: usize,
        result: usize,
    },
    /// The condition, with two bodies.
    If,
    /// The value, with a body for each case.
    Switch(Vec<Case>),
    /// The counter's first value, the test and its next value, with one body.
    Loop {
        counter: usize,
        tests_first: bool,
    },
    /// The condition, with a body that runs before the jump.
    ///
    /// LLVM does not say which lanes meet at a warp operation from which every path leaves its loop. An `opaque`
    /// condition is mixed with the argument `never`, so that the optimiser cannot find such a path.
    Jump {
        target: Target,
        opaque: bool,
    },
    /// A number. Goes forwards, into loops, to the label with that place in the list, if there is one.
    Goto(Vec<u32>),
    Label,
    /// The first state, and the next after each body. A number beyond the last falls through to the following body. The
    /// variable counts up to [`FUEL`].
    Machine(usize),
    /// The condition, the same for each warp. Two bodies for when it holds and when it does not, and two more that
    /// follow them after a barrier in each branch.
    Fork,
    /// The index. Raises a signal, whose value follows from that.
    Post(Signal),
    /// The index. Waits for a signal, and assigns its value.
    Await(Signal, usize),
    /// The index of a lock, and a value to add to the next element while holding it.
    Locked(Lock),
    /// The condition.
    Trap {
        asserts: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signal {
    pub array: usize,
    pub spelling: Spelling,
    /// The value also goes through the next element, with plain accesses and fences.
    pub has_mailbox: bool,
}

/// How a signal is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    AddZero,
    OrZero,
    CompareExchange,
    Acquire,
    Relaxed,
    Volatile,
    /// Plainly, in a loop with a compiler barrier, or with a fence.
    Clobbered,
    Fenced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lock {
    pub array: usize,
    /// It is taken by compare-and-swap, and not by exchange.
    pub compares: bool,
    /// The critical section is inside the loop, as it must be on AMD's GPUs if two lanes contend.
    pub is_enclosed: bool,
}

/// What a signal's index is multiplied by, for its value.
pub const SIGNAL_FACTOR: i128 = 40_503;

pub fn signal_value(index: i128) -> i128 {
    (index * SIGNAL_FACTOR) | 1
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vote {
    /// A ballot in a warp, and a count in a block.
    Tally,
    Any,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Lane,
    Up,
    Down,
    Xor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// None stands for `default`.
    pub labels: Vec<i128>,
    pub falls_through: bool,
}

/// Loops and labels are named by their statement's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Break(u32),
    Continue(u32),
    Label(u32),
    Return,
}

impl Launch {
    pub fn threads(&self) -> usize {
        self.block.iter().product::<u32>() as usize
    }

    pub fn blocks(&self) -> usize {
        self.grid.iter().product::<u32>() as usize
    }
}

impl Kernel {
    pub fn dynamic_shared_bytes(&self) -> usize {
        self.arrays.iter().filter(|a| a.space == Space::DynamicShared).map(|a| a.length * a.ty.bytes()).sum()
    }

    /// Every statement, each before those inside it.
    pub fn statements(&self) -> Vec<&Statement> {
        self.body.iter().flat_map(Statement::tree).collect()
    }

    /// Every expression, each before its operands.
    pub fn expressions(&self) -> Vec<&Expression> {
        self.statements().into_iter().flat_map(|s| &s.operands).flat_map(Expression::tree).collect()
    }

    pub fn uses_array(&self, array: usize) -> bool {
        self.body.iter().any(|statement| statement.uses_array(array))
    }

    /// Whether a statement is written as a function that is really called. In half of the kernels, some are.
    pub fn calls(&self, statement: &Statement) -> bool {
        let is_plain = |inner: &Statement| match inner.action {
            Action::Assign(_) | Action::If | Action::Switch(_) | Action::Loop { .. } | Action::Machine(_) => true,
            Action::Trap { .. } => true,
            Action::Store(array) | Action::Copy { to: array, .. } | Action::Atomic { array, old: None, .. } => {
                matches!(self.arrays[array].space, Space::Private | Space::Output)
            }
            Action::Jump { target: Target::Break(id) | Target::Continue(id), .. } => statement.holds(id),
            _ => false,
        };
        let is_volatile = |array: usize| self.volatile_lockstep && self.arrays[array].space == Space::Lockstep;
        self.seed % 2 == 1
            && statement.id.is_multiple_of(3)
            && statement.tree().into_iter().all(is_plain)
            && !(0..self.arrays.len()).any(|array| is_volatile(array) && statement.uses_array(array))
    }

    pub fn uses_warps(&self) -> bool {
        self.statements().iter().any(|s| matches!(s.action, Action::WarpVote(..) | Action::Shuffle { .. }))
            || self.expressions().iter().any(|e| e.operator == Operator::Given(Given::Lane))
            || (0..self.arrays.len()).any(|a| self.arrays[a].space == Space::Lockstep && self.uses_array(a))
    }

    pub fn uses_barriers(&self) -> bool {
        self.statements().iter().any(|s| matches!(s.action, Action::Barrier | Action::BlockVote(..) | Action::Fork))
    }

    /// Whether it waits, or a loop reads the result of an atomic as if it did.
    pub fn may_poll(&self) -> bool {
        let statements = self.statements();
        let loops = statements.iter().filter(|s| matches!(s.action, Action::Loop { .. } | Action::Machine(_)));
        loops
            .flat_map(|s| s.tree())
            .any(|s| matches!(s.action, Action::Atomic { old: Some(_), .. } | Action::Ticket(_)))
            || statements.iter().any(|s| matches!(s.action, Action::Await(..) | Action::Post(_) | Action::Locked(_)))
    }

    /// Whether it waits on plain reads, which race with the writes that end the wait.
    pub fn races_on_purpose(&self) -> bool {
        let is_plain = |signal: Signal| matches!(signal.spelling, Spelling::Clobbered | Spelling::Fenced);
        self.statements().iter().any(|s| matches!(s.action, Action::Await(signal, _) if is_plain(signal)))
    }

    /// Puts the statements that `rewrite` returns in the place of each statement, inner ones first.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(Statement) -> Vec<Statement>) {
        fn visit(body: &mut Vec<Statement>, rewrite: &mut impl FnMut(Statement) -> Vec<Statement>) {
            for mut statement in std::mem::take(body) {
                statement.bodies.iter_mut().for_each(|inner| visit(inner, rewrite));
                body.extend(rewrite(statement));
            }
        }
        visit(&mut self.body, &mut rewrite);
    }

    pub fn retain(&mut self, keep: impl Fn(&Statement) -> bool) {
        self.rewrite(|statement| if keep(&statement) { vec![statement] } else { vec![] });
    }
}

impl Statement {
    /// This statement and all those inside it.
    pub fn tree(&self) -> Vec<&Statement> {
        std::iter::once(self).chain(self.bodies.iter().flatten().flat_map(Statement::tree)).collect()
    }

    /// Whether it is the statement with this id, or has that inside it.
    pub fn holds(&self, id: u32) -> bool {
        self.id == id || self.bodies.iter().flatten().any(|inner| inner.holds(id))
    }

    /// Whether it, or any statement inside it, reads or writes an array.
    pub fn uses_array(&self, array: usize) -> bool {
        self.tree().into_iter().any(|inner| {
            inner.operands.iter().flat_map(Expression::tree).any(|e| e.operator == Operator::Load(array))
                || inner.written_array() == Some(array)
                || matches!(inner.action, Action::Copy { from, .. } if from == array)
        })
    }

    pub fn written_variable(&self) -> Option<usize> {
        match self.action {
            Action::Assign(variable)
            | Action::BlockVote(_, variable)
            | Action::WarpVote(_, variable)
            | Action::Shuffle { result: variable, .. }
            | Action::Machine(variable)
            | Action::Await(_, variable)
            | Action::Loop { counter: variable, .. } => Some(variable),
            Action::Atomic { old, .. } => old,
            _ => None,
        }
    }

    pub fn written_array(&self) -> Option<usize> {
        match self.action {
            Action::Store(array)
            | Action::Copy { to: array, .. }
            | Action::Atomic { array, .. }
            | Action::Post(Signal { array, .. })
            | Action::Await(Signal { array, .. }, _)
            | Action::Locked(Lock { array, .. })
            | Action::Ticket(array) => Some(array),
            _ => None,
        }
    }
}

impl Expression {
    pub fn new(ty: Type, operator: Operator, operands: impl Into<Vec<Expression>>) -> Self {
        Expression { ty, operator, operands: operands.into() }
    }

    pub fn constant(ty: Type, value: i128) -> Self {
        Expression::new(ty, Operator::Constant(ty.wrap(value)), [])
    }

    pub fn given(given: Given) -> Self {
        let ty = if let Given::Argument(index) = given { ARGUMENTS[index].1 } else { U32 };
        Expression::new(ty, Operator::Given(given), [])
    }

    pub fn cast(self, ty: Type) -> Self {
        match self.operator {
            _ if self.ty == ty => self,
            Operator::Constant(value) => Expression::constant(ty, value),
            _ => Expression::new(ty, Operator::Cast, [self]),
        }
    }

    /// An operation in the type of `self`.
    pub fn binary(self, operator: Binary, other: Expression) -> Self {
        let ty = self.ty;
        Expression::new(ty, Operator::Binary(operator), [self, other.cast(ty)])
    }

    pub fn with(self, operator: Binary, constant: i128) -> Self {
        let other = Expression::constant(self.ty, constant);
        self.binary(operator, other)
    }

    /// Like [`Self::binary`], but a signed overflow wraps.
    pub fn wrapping(self, operator: Binary, other: Expression) -> Self {
        let ty = self.ty;
        let overflows = ty.must_not_overflow() && matches!(operator, Binary::Add | Binary::Sub | Binary::Mul);
        self.cast(if overflows { ty.unsigned() } else { ty }).binary(operator, other).cast(ty)
    }

    /// A comparison in the type of `self`.
    pub fn compare(self, comparison: Comparison, other: Expression) -> Self {
        let other = other.cast(self.ty);
        Expression::new(BOOL, Operator::Compare(comparison), [self, other])
    }

    pub fn select(self, yes: Expression, no: Expression) -> Self {
        let ty = yes.ty;
        Expression::new(ty, Operator::Select, [self, yes, no.cast(ty)])
    }

    /// This expression and all those inside it.
    pub fn tree(&self) -> Vec<&Expression> {
        std::iter::once(self).chain(self.operands.iter().flat_map(Expression::tree)).collect()
    }

    pub fn any(&self, test: &impl Fn(&Expression) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }

    /// A copy with `value` in the place of every use of `operator`.
    pub fn substitute(&self, operator: Operator, value: &Expression) -> Self {
        if self.operator == operator {
            return value.clone().cast(self.ty);
        }
        let operands: Vec<_> = self.operands.iter().map(|operand| operand.substitute(operator, value)).collect();
        Expression::new(self.ty, self.operator, operands)
    }
}
