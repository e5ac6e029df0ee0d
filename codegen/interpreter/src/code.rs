//! Functions laid out for running: a flat list of steps over numbered registers.

use rosehip_codegen::routines::{Routine, atomic};
use rosehip_codegen::ssa::*;
use rustc_hash::FxHashMap;

/// The place of a value's first lane among a work-item's registers.
pub type Register = usize;

pub struct Program {
    /// The entry point comes first, and the routines that it calls follow.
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
    Return(Option<Register>),
}

pub struct Instruction {
    pub value: Value,
    pub op: Op,
    pub ty: Type,
    /// The bits that a lane of that type has.
    pub ones: u64,
    pub result: Register,
    pub args: Vec<Operand>,
    /// The place in the program of the function that it calls.
    pub callee: Option<usize>,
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
    pub fn new(entry: &Function) -> Self {
        let mut routines = Vec::new();
        let mut functions = vec![Code::new(entry.clone(), &mut routines)];
        while let Some(&routine) = routines.get(functions.len() - 1) {
            functions.push(Code::new(routine.build(), &mut routines));
        }
        Self { functions }
    }
}

/// Gives each value its registers as it is first met.
struct Allocator<'a> {
    function: &'a Function,
    places: FxHashMap<Value, Register>,
    registers: Vec<u64>,
}

impl Allocator<'_> {
    fn operand(&mut self, value: Value) -> Operand {
        let ty = self.function[value].ty;
        let register = *self.places.entry(value).or_insert_with(|| {
            let first = self.registers.len();
            self.registers.extend(self.function.constant_lanes(value).unwrap_or_default());
            self.registers.resize(first + usize::from(ty.lanes), 0);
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

/// What the emitter calls for an instruction, if anything.
fn routine(function: &Function, inst: &Inst) -> Option<Routine> {
    match inst.op {
        Op::Call(routine) => Some(routine),
        Op::Atomic(atomic) => {
            let ty = function.accessed_type(inst);
            let address = function[inst.args[0]].ty;
            (!atomic::is_native(atomic.update, ty)).then_some(Routine::Atomic { atomic, address, ty })
        }
        _ => None,
    }
}

impl Code {
    /// Adds to `routines` those that it is the first to call.
    fn new(mut source: Function, routines: &mut Vec<Routine>) -> Self {
        source.remove_unreachable_blocks();
        let function = &source;
        let mut starts = vec![0];
        for block in function.block_ids() {
            starts.push(starts[block.index()] + function[block].insts.len() - function.phis(block).count() + 1);
        }
        let mut place_of = |routine| {
            let known = routines.iter().position(|&known| known == routine);
            routines.extend(known.is_none().then_some(routine));
            1 + known.unwrap_or(routines.len() - 1)
        };
        let mut allocator = Allocator { function, places: FxHashMap::default(), registers: Vec::new() };
        let mut steps = Vec::new();
        for block in function.block_ids() {
            for &value in function[block].insts.iter().filter(|&&value| !function[value].is_phi()) {
                let inst = &function[value];
                steps.push(Step::Instruction(Instruction {
                    value,
                    op: inst.op.clone(),
                    ty: inst.ty,
                    ones: inst.ty.ones(),
                    result: allocator.operand(value).register,
                    args: inst.args.iter().map(|&arg| allocator.operand(arg)).collect(),
                    callee: routine(function, inst).map(&mut place_of),
                }));
            }
            let end = &function[block].end;
            let operand = end.operand().map(|value| allocator.operand(value).register);
            let edge = |to: BlockId| Edge { step: starts[to.index()], moves: allocator.moves(block, to) };
            steps.push(match *end {
                End::Return(_) => Step::Return(operand),
                End::Branch(_, yes, no) => Step::Switch(operand, [no, yes].map(edge).into()),
                _ => Step::Switch(operand, end.successors().into_iter().map(edge).collect()),
            });
        }
        let registers = allocator.registers;
        Self { source, steps, registers }
    }
}
