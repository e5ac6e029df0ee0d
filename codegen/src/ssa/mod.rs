//! A small SSA form, between LLVM's and SPIR-V.
//!
//! Everything in it has a direct translation to SPIR-V, so no pass can make what the emitter cannot write.

mod builder;
mod copy;
mod edges;
mod fold;
mod gang_op;
mod locations;
mod memory;
mod op;
mod rewrite;
mod structured;
mod text;
mod types;
mod variables;

pub use builder::{Builder, Operand};
pub use copy::{Rounds, Translate};
pub use fold::evaluate;
pub use gang_op::*;
pub use locations::{Location, Locations};
pub use memory::LINE;
pub use op::*;
pub use rewrite::Rewrite;
pub use structured::Structured;
pub use text::ParseError;
pub use types::*;
pub use variables::Variable;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlockId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: SmallVec<[Value; 3]>,
}

/// Phis come first. Constants are in no block.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<Value>,
    pub end: End,
}

#[derive(Clone, Debug)]
pub enum End {
    Return(Option<Value>),
    Jump(BlockId),
    /// To the first block if true. The two differ.
    Branch(Value, BlockId, BlockId),
    /// To the block numbered by the value, or else the last. A kernel arrives with none.
    Switch(Value, Vec<BlockId>),
}

/// A variable in memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub bytes: u32,
    pub align: u32,
}

/// A kernel has no parameters or results here: it reads its launch's with [`Op::Parameter`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub results: Vec<Type>,
    /// The driver should copy it into its callers.
    pub is_inline: bool,
    /// It seldom runs, so short code is better than fast code.
    #[serde(skip)]
    pub is_cold: bool,
}

/// The entry point comes first, and an [`Op::Call`] names a function by its place.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub signature: Signature,
    insts: Vec<Inst>,
    blocks: Vec<Block>,
    pub privates: Vec<Slot>,
    pub shared: Vec<Slot>,
    pub locations: Locations,
    /// The type of each [`Variable`] that has yet to be promoted.
    variables: Vec<Type>,
}

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Default for End {
    fn default() -> Self {
        Self::Return(None)
    }
}

impl End {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            End::Return(_) => SmallVec::new(),
            End::Jump(to) => SmallVec::from_slice(&[*to]),
            End::Branch(_, yes, no) => SmallVec::from_buf([*yes, *no]),
            End::Switch(_, cases) => SmallVec::from_slice(cases),
        }
    }

    pub fn successors_mut(&mut self) -> SmallVec<[&mut BlockId; 2]> {
        match self {
            End::Return(_) => SmallVec::new(),
            End::Jump(to) => [to].into_iter().collect(),
            End::Branch(_, yes, no) => SmallVec::from_buf([yes, no]),
            End::Switch(_, cases) => cases.iter_mut().collect(),
        }
    }

    pub fn operand(&self) -> Option<Value> {
        match *self {
            End::Return(value) => value,
            End::Jump(_) => None,
            End::Branch(value, ..) | End::Switch(value, _) => Some(value),
        }
    }

    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            End::Return(value) => value.as_mut(),
            End::Jump(_) => None,
            End::Branch(value, ..) | End::Switch(value, _) => Some(value),
        }
    }
}

impl Inst {
    pub fn is_phi(&self) -> bool {
        matches!(self.op, Op::Phi(_))
    }

    /// A phi's edges. Other instructions have none.
    pub fn incoming(&self) -> impl Iterator<Item = (BlockId, Value)> {
        let blocks = if let Op::Phi(blocks) = &self.op { &blocks[..] } else { &[] };
        blocks.iter().copied().zip(self.args.iter().copied())
    }

    /// A phi's operand on the edge from `block`.
    pub fn operand_from(&self, block: BlockId) -> Value {
        self.incoming().find(|&(from, _)| from == block).expect("a phi has every edge").1
    }
}

impl Module {
    pub fn any(&self, test: impl Fn(&Inst) -> bool) -> bool {
        self.functions.iter().any(|function| function.any(&test))
    }
}

impl Function {
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        self.blocks_from(0)
    }

    /// The blocks that have been added since there were `count`.
    pub fn blocks_from(&self, count: usize) -> impl Iterator<Item = BlockId> + use<> {
        (count as u32..self.blocks.len() as u32).map(BlockId)
    }

    /// Every instruction that is in a block.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }

    /// The instructions of some blocks.
    pub fn values_in(&self, blocks: &[BlockId]) -> impl Iterator<Item = Value> {
        blocks.iter().flat_map(|&block| self[block].insts.iter().copied())
    }

    pub fn find(&self, test: impl Fn(&Inst) -> bool) -> Option<Value> {
        self.values().find(|&value| test(&self[value]))
    }

    /// The type of what a load, a store or an atomic operation moves.
    pub fn accessed_type(&self, access: &Inst) -> Type {
        access.args.get(1).map_or(access.ty, |&operand| self[operand].ty)
    }

    /// The memory that an instruction reads or writes, if it is an access through a pointer.
    pub fn accessed_space(&self, inst: &Inst) -> Option<Space> {
        inst.op.is_access().then(|| self[inst.args[0]].ty.space())?
    }

    pub fn any(&self, test: impl Fn(&Inst) -> bool) -> bool {
        self.values().any(|value| test(&self[value]))
    }

    /// The number of the function that each call names.
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.values()
            .filter_map(|value| if let Op::Call(callee) = self[value].op { Some(callee as usize) } else { None })
    }

    pub fn uses_shared_memory(&self) -> bool {
        self.any(|inst| matches!(inst.op, Op::Shared(_) | Op::DynamicShared))
    }

    pub fn has_barrier(&self, block: BlockId) -> bool {
        self[block].insts.iter().any(|&value| self[value].op == Op::Barrier)
    }

    pub fn starts_region(&self, block: BlockId) -> bool {
        let first = self[block].insts.iter().map(|&value| &self[value]).find(|inst| !inst.is_phi());
        first.is_some_and(|inst| inst.op == Op::Gang(Gang::StartRegion))
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self[block].insts.iter().copied().take_while(|&value| self[value].is_phi())
    }

    /// The bits of a scalar constant, or of one that is the same in every lane.
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Const(_) | Op::ConstLanes(_))
    }

    /// Splits a pointer into a base and a constant number of bytes.
    pub fn constant_offset(&self, pointer: Value) -> (Value, u64) {
        match &self[pointer] {
            Inst { op: Op::Offset, args, .. } => self.constant(args[1]).map_or((pointer, 0), |bytes| (args[0], bytes)),
            _ => (pointer, 0),
        }
    }

    /// Splits a number into a base and the sum of the constants that are added to it.
    pub fn constant_term(&self, mut number: Value) -> (Value, u64) {
        let mut sum = 0_u64;
        while self[number].op == Op::Binary(Binary::Add)
            && let Some(term) = self.constant(self[number].args[1])
        {
            (number, sum) = (self[number].args[0], sum.wrapping_add(term));
        }
        (number, sum)
    }

    /// The bits in each lane of a constant.
    pub fn constant_lanes(&self, value: Value) -> Option<Vec<u64>> {
        match &self[value].op {
            Op::Const(bits) => Some(vec![*bits; self[value].ty.lanes.into()]),
            Op::ConstLanes(lanes) => Some(lanes.to_vec()),
            _ => None,
        }
    }

    /// Makes an instruction that is not yet in a block.
    pub fn make(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.insts.push(Inst { op, ty, args: args.into() });
        Value(self.insts.len() as u32 - 1)
    }

    /// Makes a copy of an instruction, with its location, that is not yet in a block.
    pub fn duplicate(&mut self, value: Value) -> Value {
        let Inst { op, ty, args } = self[value].clone();
        let copy = self.make(op, ty, &args);
        self.locations.set(copy, self.locations.get(value));
        copy
    }

    /// Takes out every instruction that is not `kept`. Nothing may use one.
    pub fn retain(&mut self, kept: impl Fn(&Inst) -> bool) {
        self.blocks.iter_mut().for_each(|block| block.insts.retain(|value| kept(&self.insts[value.index()])));
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// For each value, the block that holds it.
    pub fn homes(&self) -> Vec<Option<BlockId>> {
        let mut homes = vec![None; self.insts.len()];
        for block in self.block_ids() {
            self[block].insts.iter().for_each(|value| homes[value.index()] = Some(block));
        }
        homes
    }

    /// For each value, whether anything takes it as an operand.
    pub fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.insts.len()];
        let operands = self.values().flat_map(|value| self[value].args.iter().copied());
        operands.chain(self.blocks.iter().filter_map(|block| block.end.operand())).for_each(|v| used[v.index()] = true);
        used
    }

    /// Drops instructions that no effect or branch depends on.
    pub fn remove_dead_code(&mut self) {
        self.remove_dead_code_but(&[]);
    }

    pub fn remove_dead_code_but(&mut self, kept: &[Value]) {
        let mut live = vec![false; self.insts.len()];
        let mut pending: Vec<_> = self.values().filter(|&value| self[value].has_effect()).collect();
        pending.extend(self.blocks.iter().filter_map(|block| block.end.operand()).chain(kept.iter().copied()));
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut live[value.index()], true) {
                pending.extend(&self[value].args);
            }
        }
        self.blocks.iter_mut().for_each(|block| block.insts.retain(|value| live[value.index()]));
    }
}

/// Places slots one after another from `start`. Gives their offsets and the end of the last.
pub fn lay_out(start: u32, slots: impl IntoIterator<Item = Slot>) -> (Vec<u32>, u32) {
    let mut end = start;
    let place = |slot: Slot| {
        let offset = end.next_multiple_of(slot.align);
        end = offset + slot.bytes;
        offset
    };
    (slots.into_iter().map(place).collect(), end)
}

impl Index<Value> for Function {
    type Output = Inst;
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
