//! Functions laid out for running: a flat list of steps over numbered registers.

use rosehip_codegen::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The place of a value's first lane among a work-item's registers.
pub type Register = usize;

pub struct Program {
    /// In the order of the module.
    pub functions: Vec<Code>,
}

pub struct Code {
    pub source: Function,
    pub steps: Vec<Step>,
    /// What the registers start with: the constants.
    pub registers: Vec<u64>,
}

pub enum Step {
    Instruction(Instruction),
    /// Takes the edge that the register numbers, or else the last.
    Switch(Option<Register>, Vec<Edge>),
    /// With the registers of the results.
    Return(Range<Register>),
}

pub struct Instruction {
    pub value: Value,
    pub op: Op,
    pub ty: Type,
    /// The bits that a lane of that type has.
    pub ones: u64,
    pub result: Register,
    pub args: Vec<Operand>,
    /// It is one of the loads from which a vector is put together, at constant distances from one address.
    pub is_piece: bool,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub register: Register,
    pub ty: Type,
}

pub struct Edge {
    pub step: usize,
    /// The phis' lanes, each as a source and a destination.
    pub moves: Vec<(Register, Register)>,
}

impl Program {
    pub fn new(module: &Module) -> Self {
        Self { functions: module.functions.iter().map(|function| Code::new(function.clone(), module)).collect() }
    }
}

/// The place of each value among the lanes of them all, and last their end.
fn offsets(types: &[Type]) -> Vec<usize> {
    (0..=types.len()).map(|at| types[..at].iter().map(|ty| usize::from(ty.lanes)).sum()).collect()
}

/// Gives each value its registers as it is first met.
struct Allocator<'a> {
    module: &'a Module,
    function: &'a Function,
    places: FxHashMap<Value, Register>,
    registers: Vec<u64>,
}

impl Allocator<'_> {
    /// The types in a tuple.
    fn fields(&self, tuple: Value) -> &[Type] {
        match self.function[tuple].op {
            Op::Call(callee) => &self.module.functions[callee as usize].signature.results,
            _ => &self.function.signature.results,
        }
    }

    fn lanes(&self, value: Value) -> usize {
        match self.function[value].ty {
            Type::TUPLE => self.fields(value).iter().map(|ty| usize::from(ty.lanes)).sum(),
            ty => ty.lanes.into(),
        }
    }

    /// Arguments and fields are numbered by their first lane.
    fn operation(&self, inst: &Inst) -> Op {
        match inst.op {
            Op::Argument(at) => Op::Argument(offsets(&self.function.signature.parameters)[at as usize] as u32),
            Op::Field(at) => Op::Field(offsets(self.fields(inst.args[0]))[at as usize] as u32),
            _ => inst.op.clone(),
        }
    }

    fn operand(&mut self, value: Value) -> Operand {
        let ty = self.function[value].ty;
        let lanes = self.lanes(value);
        let register = *self.places.entry(value).or_insert_with(|| {
            let first = self.registers.len();
            self.registers.extend(self.function.constant_lanes(value).unwrap_or_default());
            self.registers.resize(first + lanes, 0);
            first
        });
        Operand { register, ty }
    }

    fn moves(&mut self, from: BlockId, to: BlockId) -> Vec<(Register, Register)> {
        let function = self.function;
        let mut moves = Vec::new();
        for phi in function.phis(to) {
            let source = self.operand(function[phi].operand_from(from));
            let target = self.operand(phi);
            moves.extend(
                (0..target.ty.lanes.into()).map(|lane: usize| (source.register + lane, target.register + lane)),
            );
        }
        moves
    }
}

/// See [`Instruction::is_piece`].
fn pieces(function: &Function) -> FxHashSet<Value> {
    let base = |&load: &Value| {
        matches!(function[load].op, Op::Load(_)).then(|| function.constant_term(function[load].args[0]).0)
    };
    let share_base =
        |loads: &[Value]| base(&loads[0]).is_some() && loads.iter().all(|own| base(own) == base(&loads[0]));
    let vectors = function.values().map(|value| &function[value]).filter(|inst| inst.op == Op::Gather);
    vectors.filter(|inst| share_base(&inst.args)).flat_map(|inst| inst.args.iter().copied()).collect()
}

impl Code {
    fn new(mut source: Function, module: &Module) -> Self {
        source.remove_unreachable_blocks();
        let function = &source;
        let mut starts = vec![0];
        for block in function.block_ids() {
            starts.push(starts[block.index()] + function[block].insts.len() - function.phis(block).count() + 1);
        }
        let mut allocator = Allocator { module, function, places: FxHashMap::default(), registers: Vec::new() };
        let (mut steps, pieces) = (Vec::new(), pieces(function));
        for block in function.block_ids() {
            for &value in function[block].insts.iter().filter(|&&value| !function[value].is_phi()) {
                let inst = &function[value];
                steps.push(Step::Instruction(Instruction {
                    value,
                    op: allocator.operation(inst),
                    ty: inst.ty,
                    ones: inst.ty.ones(),
                    result: allocator.operand(value).register,
                    args: inst.args.iter().map(|&arg| allocator.operand(arg)).collect(),
                    is_piece: pieces.contains(&value),
                }));
            }
            let end = &function[block].end;
            let operand = end.operand().map(|value| allocator.operand(value).register);
            let lanes = end.operand().map_or(0, |value| allocator.lanes(value));
            let edge = |to: BlockId| Edge { step: starts[to.index()], moves: allocator.moves(block, to) };
            steps.push(match *end {
                End::Return(_) => Step::Return(operand.map_or(0..0, |first| first..first + lanes)),
                End::Branch(_, yes, no) => Step::Switch(operand, [no, yes].map(edge).into()),
                _ => Step::Switch(operand, end.successors().into_iter().map(edge).collect()),
            });
        }
        let registers = allocator.registers;
        Self { source, steps, registers }
    }
}
