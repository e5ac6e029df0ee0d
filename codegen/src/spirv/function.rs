//! A function's frame: its parameters, variables, blocks and phis.

use super::lines::Lines;
use super::module::{Callee, Id, Module, Section};
use crate::analysis::cfg::Cfg;
use crate::shader::{Merge, Merges};
use crate::ssa::{self, BlockId, End, Function, Space, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{FunctionControl, Op};

pub struct Writer<'a> {
    pub module: &'a mut Module,
    pub function: &'a Function,
    pub arguments: Vec<Id>,
    pub privates: Vec<Id>,
    pub shared: Vec<Id>,
    /// In a shader: what a program adds to the device's addresses, and so the global pointer that it sees as null.
    pub bias: Id,
    pub null: Id,
    /// The variable through which halves are converted.
    pub halves: Id,
    /// The texels that the current block has sampled, by image and coordinates.
    pub samples: FxHashMap<(u8, [Id; 3]), Id>,
    pub code: Section,
    pub lines: Option<Lines>,
    merges: Option<&'a Merges>,
    ids: Vec<Id>,
    labels: Vec<Id>,
    /// Phis' operands are known only at the end, once each has been cast in the block that it comes from.
    phi_operands: Vec<(usize, Value, BlockId)>,
    on_edges: FxHashMap<(Value, BlockId), Id>,
}

/// Gives the ids of the parameters. Only a shader has `merges`.
pub fn write(
    module: &mut Module,
    function: &Function,
    merges: Option<&Merges>,
    place: usize,
    parameters: &[Id],
) -> Vec<Id> {
    let shared = if module.shader.is_some() { &[] } else { &function.shared[..] };
    let Callee { id, result, .. } = module.callees[place];
    let control = match place {
        0 => FunctionControl::NONE,
        _ if function.signature.is_inline => FunctionControl::INLINE,
        _ => FunctionControl::DONT_INLINE,
    };
    let signature = module.declare(Op::TypeFunction, None, &[&[result], parameters].concat());
    let mut writer = Writer {
        arguments: parameters.iter().map(|_| module.id()).collect(),
        privates: Vec::new(),
        shared: shared.iter().map(|&slot| module.shared_variable(slot)).collect(),
        bias: 0,
        null: 0,
        halves: 0,
        samples: FxHashMap::default(),
        lines: Lines::new(module, function, place),
        merges,
        code: Section::default(),
        ids: vec![0; function.value_count()],
        labels: function.block_ids().map(|_| module.id()).collect(),
        phi_operands: Vec::new(),
        on_edges: FxHashMap::default(),
        module,
        function,
    };
    writer.push(Op::Function, &[result, id, control.bits(), signature]);
    for (&ty, argument) in parameters.iter().zip(writer.arguments.clone()) {
        writer.push(Op::FunctionParameter, &[ty, argument]);
    }
    Cfg::new(function).order.into_iter().for_each(|block| writer.block(block));
    writer.push(Op::FunctionEnd, &[]);
    for &(word, phi, from) in &writer.phi_operands {
        writer.code.0[word] = writer.on_edges[&(phi, from)];
    }
    writer.module.functions.0.append(&mut writer.code.0);
    writer.arguments
}

impl Writer<'_> {
    pub fn push(&mut self, op: Op, operands: &[u32]) {
        self.code.push(op, operands);
    }

    /// An instruction with a result of the given SPIR-V type.
    pub fn make_typed(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.module.id();
        self.push(op, &[&[ty, id], operands].concat());
        id
    }

    pub fn make(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let ty = self.module.ty(ty);
        self.make_typed(op, ty, operands)
    }

    pub fn id(&mut self, value: Value) -> Id {
        let inst = &self.function[value];
        match &inst.op {
            ssa::Op::Const(bits) => self.constant(inst.ty, *bits),
            ssa::Op::ConstLanes(lanes) => self.module.constant_lanes(inst.ty, lanes),
            _ => self.ids[value.index()],
        }
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Id {
        let is_biased = self.module.shader.is_some() && ty.space() == Some(Space::Global);
        if is_biased { self.null } else { self.module.constant(ty, bits) }
    }

    /// A value as type `ty`, which differs from its own only if both are pointers.
    pub fn id_as(&mut self, value: Value, ty: Type) -> Id {
        let id = self.id(value);
        match self.function.constant(value) {
            _ if self.function[value].ty == ty => id,
            Some(null) => self.constant(ty, null),
            None if self.module.shader.is_some() => self.number_of(id, self.function[value].ty),
            None => self.make(Op::PtrCastToGeneric, ty, &[id]),
        }
    }

    fn block(&mut self, block: BlockId) {
        let function = self.function;
        self.push(Op::Label, &[self.labels[block.index()]]);
        self.samples.clear();
        if block == BlockId::ENTRY && self.module.shader.is_some() {
            self.begin_shader();
        } else if block == BlockId::ENTRY {
            for &slot in &function.privates {
                let operands = self.module.variable(Space::Private, slot);
                self.push(Op::Variable, &operands);
                self.privates.push(operands[1]);
            }
            self.declare_halves();
        }
        for &value in &function[block].insts {
            self.ids[value.index()] = if function[value].is_phi() {
                self.phi(value)
            } else {
                self.locate(function.locations.get(value));
                self.instruction(&function[value])
            };
        }
        self.lines.iter_mut().for_each(Lines::end_block);
        let end = &function[block].end;
        for phi in end.successors().into_iter().flat_map(|to| function.phis(to)) {
            let id = self.id_as(function[phi].operand_from(block), function[phi].ty);
            self.on_edges.insert((phi, block), id);
        }
        let operand = end.operand().map(|value| self.id(value));
        let mut labels: Vec<_> = end.successors().iter().map(|to| self.labels[to.index()]).collect();
        let op = match end {
            End::Return(None) => Op::Return,
            End::Return(Some(_)) => Op::ReturnValue,
            End::Jump(_) => Op::Branch,
            End::Branch(..) => Op::BranchConditional,
            End::Switch(..) => {
                let default = labels.pop();
                labels = default.into_iter().chain((0..).zip(labels).flat_map(|(case, label)| [case, label])).collect();
                Op::Switch
            }
        };
        match self.merges.and_then(|merges| merges.get(&block)) {
            Some(Merge::Selection(merge)) => self.push(Op::SelectionMerge, &[self.labels[merge.index()], 0]),
            Some(Merge::Loop { merge, latch }) => {
                self.push(Op::LoopMerge, &[self.labels[merge.index()], self.labels[latch.index()], 0]);
            }
            None => {}
        }
        self.push(op, &[operand.as_slice(), &labels].concat());
    }

    fn phi(&mut self, phi: Value) -> Id {
        let inst = &self.function[phi];
        let operands: Vec<_> = inst.incoming().flat_map(|(from, _)| [0, self.labels[from.index()]]).collect();
        let id = self.make(Op::Phi, inst.ty, &operands);
        let words = (self.code.0.len() - operands.len()..).step_by(2);
        self.phi_operands.extend(words.zip(inst.incoming()).map(|(word, (from, _))| (word, phi, from)));
        id
    }
}
