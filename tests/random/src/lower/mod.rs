//! Writes a kernel straight into `rosehip_codegen`'s SSA form, for the interpreter. That spares each seed clang and LLVM,
//! and shows `rosehip_codegen` control flow that they would have tidied away.

mod calls;
mod control;
mod expression;
mod waits;

use crate::scalar::{self, Binary as Arithmetic};
use crate::syntax::{self, *};
use rosehip_codegen::ssa::{self, *};
use rosehip_image::launch::Header;
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// Each argument takes eight bytes: the pointers, and then [`ARGUMENTS`]. With no optimiser, nothing needs `never`.
const ARGUMENT_WORDS: usize = INPUTS + OUTPUTS + ARGUMENTS.len();

struct Lowering<'a> {
    b: Builder,
    kernel: &'a Kernel,
    variables: Vec<Variable>,
    arrays: Vec<Value>,
    /// The blocks that end in a jump to each target that has not yet been written. Blocks are thus numbered in the order
    /// of the source.
    jumps: FxHashMap<Target, Vec<BlockId>>,
    /// All of the kernel's so far. Those that are still being written are empty.
    functions: Vec<Function>,
}

impl Structured for Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.b
    }
}

pub fn kernel(kernel: &Kernel) -> rosehip_codegen::Kernel {
    let mut lowering = Lowering::new(Builder::default(), kernel, vec![Function::default()]);
    lowering.arrays = (0..kernel.arrays.len()).map(|array| lowering.declare(array)).collect();
    lowering.body(&kernel.body);
    lowering.land(Target::Return);
    let parameter_bytes = (size_of::<Header>() + 8 * ARGUMENT_WORDS) as u32;
    rosehip_codegen::Kernel {
        name: format!("seed{}", kernel.seed),
        functions: lowering.finish(0),
        warp_size: kernel.lanes as u32,
        parameter_bytes,
    }
}

fn machine_type(ty: scalar::Type) -> Type {
    if ty == scalar::BOOL { Type::BOOL } else { Type::integer(ty.bits) }
}

fn update(operator: Arithmetic, ty: scalar::Type) -> Update {
    match (operator, ty.signed) {
        (Arithmetic::Add, _) => Update::Add,
        (Arithmetic::Sub, _) => Update::Sub,
        (Arithmetic::And, _) => Update::And,
        (Arithmetic::Or, _) => Update::Or,
        (Arithmetic::Xor, _) => Update::Xor,
        (Arithmetic::Min, true) => Update::SMin,
        (Arithmetic::Min, false) => Update::UMin,
        (Arithmetic::Max, true) => Update::SMax,
        (Arithmetic::Max, false) => Update::UMax,
        _ => unreachable!("there is no atomic {operator:?}"),
    }
}

impl<'a> Lowering<'a> {
    fn new(mut b: Builder, kernel: &'a Kernel, functions: Vec<Function>) -> Self {
        let variables = kernel.variables.iter().map(|&ty| b.variable(machine_type(ty))).collect();
        b.go_on();
        Self { b, kernel, variables, arrays: Vec::new(), jumps: FxHashMap::default(), functions }
    }

    /// Puts the function in its place among the others.
    fn finish(mut self, number: usize) -> Vec<Function> {
        self.b.function.promote_variables();
        self.functions[number] = self.b.function;
        self.functions
    }

    fn argument(&mut self, number: usize, ty: Type) -> Value {
        self.b.parameter(size_of::<Header>() + 8 * number, ty)
    }

    fn shared(&mut self, slot: Slot) -> Value {
        self.b.function.shared.push(slot);
        self.b.at_entry(Op::Shared(self.b.function.shared.len() as u32 - 1), Type::PTR)
    }

    /// Gives an array's address.
    fn declare(&mut self, number: usize) -> Value {
        let Array { space, ty, length } = self.kernel.arrays[number];
        let slot = Slot { bytes: (length * ty.bytes()) as u32, align: ty.bytes() as u32 };
        match space {
            _ if !self.kernel.uses_array(number) => self.b.constant(Type::PTR, 0),
            syntax::Space::Input | syntax::Space::Output => self.argument(number, Type::PTR),
            syntax::Space::Shared | syntax::Space::Lockstep => self.shared(slot),
            syntax::Space::DynamicShared => self.b.at_entry(Op::DynamicShared, Type::PTR),
            syntax::Space::Private => {
                let start = self.b.private(slot, Type::PTR);
                let zero = self.b.constant(machine_type(ty), 0);
                for offset in (0..slot.bytes).step_by(ty.bytes()) {
                    let address = self.b.offset(start, u64::from(offset));
                    self.b.store(address, zero, Access::aligned(slot.align));
                }
                start
            }
        }
    }

    fn access(&self, array: usize) -> Access {
        let Array { space, ty, .. } = self.kernel.arrays[array];
        Access { align: ty.bytes() as u32, volatile: space == syntax::Space::Lockstep && self.kernel.volatile_lockstep }
    }

    fn element(&mut self, array: usize, index: &Expression) -> Value {
        let index = self.converted(index, scalar::I64);
        let bytes = self.b.mul(index, self.kernel.arrays[array].ty.bytes() as u64);
        self.b.offset(self.arrays[array], bytes)
    }

    /// A statement with no bodies that goes on to the next.
    fn simple(&mut self, statement: &Statement) {
        let operands = &statement.operands;
        let (result, ty) = match statement.action {
            Action::Assign(_) => (self.value(&operands[0]), operands[0].ty),
            Action::Atomic { operator, array, .. } => {
                let ty = self.kernel.arrays[array].ty;
                let args = [self.element(array, &operands[0]), self.converted(&operands[1], ty)];
                (self.b.relaxed(update(operator, ty), machine_type(ty), &args), ty)
            }
            Action::BlockVote(vote, _) => (self.block_vote(vote, &operands[0]), scalar::I32),
            Action::WarpVote(vote, _) => (self.warp_vote(vote, &operands[0]), scalar::U64),
            Action::Shuffle { source, width, .. } => (self.shuffle(source, width as u64, operands), operands[0].ty),
            Action::Await(signal, _) => (self.wait(signal, &operands[0]), self.kernel.arrays[signal.array].ty),
            _ => return self.effect(statement),
        };
        if let Some(variable) = statement.written_variable() {
            let value = self.convert(result, ty, self.kernel.variables[variable]);
            self.b.set(self.variables[variable], value);
        }
    }

    fn effect(&mut self, statement: &Statement) {
        let operands = &statement.operands;
        match statement.action {
            Action::Store(array) => {
                let value = self.converted(&operands[1], self.kernel.arrays[array].ty);
                let address = self.element(array, &operands[0]);
                self.b.store(address, value, self.access(array));
            }
            Action::Copy { to, from, count } => {
                let ty = self.kernel.arrays[to].ty;
                let starts = [self.element(to, &operands[0]), self.element(from, &operands[1])];
                for offset in (0..count).map(|at| (at * ty.bytes()) as u64) {
                    let [target, source] = starts.map(|start| self.b.offset(start, offset));
                    let value = self.b.load(machine_type(ty), source, self.access(from));
                    self.b.store(target, value, self.access(to));
                }
            }
            Action::Ticket(array) => {
                let ty = machine_type(self.kernel.arrays[array].ty);
                let args = [self.element(array, &operands[0]), self.b.constant(ty, 1)];
                let drawn = self.b.relaxed(Update::Add, ty, &args);
                let args = [self.b.offset(args[0], u64::from(ty.bytes())), self.b.mul(drawn, drawn)];
                self.b.relaxed(Update::Add, ty, &args);
            }
            Action::Barrier => self.b.effect(Op::Barrier),
            Action::Post(signal) => self.post(signal, &operands[0]),
            Action::Locked(lock) => self.locked(lock, operands),
            Action::Trap { .. } => {
                let condition = self.value(&operands[0]);
                self.b.if_then(condition, |b| {
                    let args = [b.parameter(offset_of!(Header, verdict), Type::PTR), b.constant(Type::I32, 1)];
                    b.relaxed(Update::UMax, Type::I32, &args);
                    b.effect(Op::Trap);
                });
            }
            _ => unreachable!("`control` writes the rest"),
        }
    }

    /// As HIP's header does it.
    fn block_vote(&mut self, vote: Vote, predicate: &Expression) -> Value {
        let predicate = self.value(predicate);
        let counter = self.shared(Slot { bytes: 4, align: 4 });
        let b = &mut self.b;
        let predicate = if vote == Vote::All { b.not(predicate) } else { predicate };
        let [zero, own] = [b.constant(Type::I32, 0), b.unsigned(predicate, Type::I32)];
        b.effect(Op::Barrier);
        b.store(counter, zero, Access::aligned(4));
        b.effect(Op::Barrier);
        b.relaxed(Update::Add, Type::I32, &[counter, own]);
        b.effect(Op::Barrier);
        let tally = b.load(Type::I32, counter, Access::aligned(4));
        decide(b, vote, tally)
    }

    fn warp_vote(&mut self, vote: Vote, predicate: &Expression) -> Value {
        let predicate = self.value(predicate);
        let predicate = if vote == Vote::All { self.b.not(predicate) } else { predicate };
        let tally = self.b.emit(Op::Ballot, Type::I64, &[predicate]);
        decide(&mut self.b, vote, tally)
    }

    fn shuffle(&mut self, source: Source, width: u64, operands: &[Expression]) -> Value {
        let value = self.value(&operands[0]);
        let operand = self.converted(&operands[1], scalar::U32);
        let b = &mut self.b;
        let lane = b.at_entry(Op::Lane, Type::I32);
        let first = b.and(lane, width.wrapping_neg());
        let end = b.add(first, width);
        let other = match source {
            Source::Lane => {
                let within = b.and(operand, width - 1);
                b.add(first, within)
            }
            Source::Up => b.sub(lane, operand),
            Source::Down => b.add(lane, operand),
            Source::Xor => b.xor(lane, operand),
        };
        let is_inside = match source {
            Source::Lane => b.boolean(true),
            Source::Xor if b.known(operand).is_some_and(|bits| bits < width) => b.boolean(true),
            Source::Up => b.compare(ssa::Compare::SLe, first, other),
            Source::Down | Source::Xor => b.compare(ssa::Compare::SLt, other, end),
        };
        let other = b.select(is_inside, other, lane);
        let ty = b.ty(value);
        (0..u64::from(ty.bits())).step_by(32).fold(b.constant(ty, 0), |result, shift| {
            let word = b.lshr(value, shift);
            let word = b.unsigned(word, Type::I32);
            let word = b.emit(Op::Shuffle, Type::I32, &[word, other]);
            let word = b.unsigned(word, ty);
            let word = b.shl(word, shift);
            b.or(result, word)
        })
    }
}

/// For [`Vote::All`], the tally is of those against.
fn decide(b: &mut Builder, vote: Vote, tally: Value) -> Value {
    let answer = match vote {
        Vote::Tally => return tally,
        Vote::Any => b.is_set(tally),
        Vote::All => b.compare(ssa::Compare::Eq, tally, 0),
    };
    b.unsigned(answer, b.ty(tally))
}
