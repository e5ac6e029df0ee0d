//! Copies one function's code into another. Instructions fold as they are copied, and so do branches.
//!
//! Irreducible control flow is copied as it stands. Folding a branch into a loop could give the loop another top, and
//! so change which lanes go round together.

use super::*;
use crate::analysis::cfg::Cfg;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

struct Copier<'a> {
    source: &'a Function,
    cfg: Cfg,
    is_reducible: bool,
    values: Vec<Option<Value>>,
    /// For each block of the source, its copy's first block.
    starts: Vec<BlockId>,
    /// For each block of the source, the edges to it that remain: from which block, and from which in the copy.
    edges: Vec<Vec<(BlockId, BlockId)>>,
}

/// What a pass puts in the place of the code that it copies.
pub trait Translate {
    /// Writes an instruction other than a phi. It already has the new operands.
    fn instruction(&mut self, b: &mut Builder, inst: Inst) -> Value;

    /// Called after the last instruction of a block of the source.
    fn before_end(&mut self, _: &mut Builder, _: BlockId) {}
}

impl<F: FnMut(&mut Builder, Inst) -> Value> Translate for F {
    fn instruction(&mut self, b: &mut Builder, inst: Inst) -> Value {
        self(b, inst)
    }
}

impl Function {
    /// A copy, in which all that follows from the translation is folded.
    pub fn translated(&self, mut instruction: impl FnMut(&mut Builder, Inst) -> Value) -> Self {
        let mut b = Builder::with_variables_of(self);
        b.append(self, &mut instruction);
        b.function
    }
}

impl Builder {
    /// Starts a function that has the signature, the memory and the files of another.
    pub fn with_variables_of(source: &Function) -> Self {
        let mut b = Self::default();
        b.function.signature = source.signature.clone();
        b.function.privates = source.privates.clone();
        b.function.shared = source.shared.clone();
        b.function.locations = source.locations.tables();
        b
    }

    /// Emits an instruction, at the entry if it depends on nothing.
    pub fn copy(&mut self, inst: Inst) -> Value {
        if inst.args.is_empty() && inst.is_repeatable() {
            self.at_entry(inst.op, inst.ty)
        } else {
            self.emit(inst.op, inst.ty, &inst.args)
        }
    }

    /// One of the function's own instructions, with `copies` in the place of its operands. What follows has its line.
    pub fn recall(&mut self, value: Value, copies: &FxHashMap<Value, Value>) -> Inst {
        let mut inst = self.function[value].clone();
        inst.args.iter_mut().for_each(|arg| *arg = copies.get(arg).copied().unwrap_or(*arg));
        self.location = self.function.locations.get(value);
        inst
    }

    /// Appends the code of `source`, and gives the blocks that return. Their ends are copies too.
    ///
    /// The blocks keep their order, which tells the top of a loop that has several entries.
    pub fn append(&mut self, source: &Function, translate: &mut impl Translate) -> Vec<BlockId> {
        let mut copier = Copier::new(source);
        for block in source.block_ids() {
            copier.starts[block.index()] = if block == BlockId::ENTRY { self.block() } else { self.add_block() };
        }
        copier.run(self, BlockId::ENTRY, None, translate)
    }
}

/// Copies the rounds of loops, into a function that began as a clone of the source and so has all its values.
pub struct Rounds<'a>(Copier<'a>);

impl<'a> Rounds<'a> {
    pub fn new(source: &'a Function) -> Self {
        let values = (0..source.value_count()).map(|index| Some(Value(index as u32))).collect();
        // Each round is acyclic, whatever the rest is.
        Self(Copier { values, is_reducible: true, ..Copier::new(source) })
    }

    pub fn cfg(&self) -> &Cfg {
        &self.0.cfg
    }

    /// What stands for a value from now on: its latest copy, or else itself.
    pub fn latest(&self, value: Value) -> Value {
        self.0.values.get(value.index()).copied().flatten().unwrap_or(value)
    }

    pub fn set(&mut self, value: Value, copy: Value) {
        self.0.values[value.index()] = Some(copy);
    }

    /// Appends one round of a loop that holds no other, and that only its latch leaves. That is the last of its `others`.
    /// The header's phis must have been [set](Self::set). It leaves the builder after the latch's instructions.
    pub fn append(&mut self, b: &mut Builder, header: BlockId, others: &[BlockId], translate: &mut impl Translate) {
        self.0.starts[header.index()] = b.block();
        for block in others {
            self.0.starts[block.index()] = b.add_block();
            self.0.edges[block.index()].clear();
        }
        self.0.run(b, header, others.last().copied(), translate);
    }
}

impl<'a> Copier<'a> {
    fn new(source: &'a Function) -> Self {
        let cfg = Cfg::new(source);
        Self {
            source,
            is_reducible: cfg.irreducible_entry().is_none(),
            cfg,
            values: vec![None; source.value_count()],
            starts: vec![BlockId::ENTRY; source.block_count()],
            edges: vec![Vec::new(); source.block_count()],
        }
    }

    /// Copies from the `first` block, less its phis, up to the end of any `last` one. Gives the blocks that return.
    fn run(
        &mut self,
        b: &mut Builder,
        first: BlockId,
        last: Option<BlockId>,
        translate: &mut impl Translate,
    ) -> Vec<BlockId> {
        let source = self.source;
        let mut phis = Vec::new();
        let mut returns = Vec::new();
        let mut pending = BTreeSet::from([self.cfg.place(first)]);
        while let Some(place) = pending.pop_first() {
            let block = self.cfg.order[place];
            b.switch_to(self.starts[block.index()]);
            let has_all_edges = self.is_reducible && self.cfg.latches(block).next().is_none();
            for &value in source[block].insts.iter().filter(|&&value| block != first || !source[value].is_phi()) {
                let Inst { op, ty, args } = &source[value];
                b.location = source.locations.get(value);
                let copy = if source[value].is_phi() {
                    let only = has_all_edges.then(|| self.only_operand(b, block, value)).flatten();
                    let copy = only.unwrap_or_else(|| b.phi(*ty));
                    phis.extend(only.is_none().then_some((block, value, copy)));
                    copy
                } else {
                    let args = args.iter().map(|&arg| self.value(b, arg)).collect();
                    translate.instruction(b, Inst { op: op.clone(), ty: *ty, args })
                };
                self.values[value.index()] = Some(copy);
            }
            if last == Some(block) {
                break;
            }
            translate.before_end(b, block);
            let successors = self.end(b, block);
            returns.extend(successors.is_empty().then_some(b.block()));
            for to in successors {
                pending.extend(self.edges[to.index()].is_empty().then_some(self.cfg.place(to)));
                self.edges[to.index()].push((block, b.block()));
            }
        }
        for (block, phi, copy) in phis {
            for (from, operand) in self.incoming(b, block, phi) {
                b.add_incoming(copy, from, operand);
            }
        }
        b.location = None;
        returns
    }

    fn value(&self, b: &mut Builder, value: Value) -> Value {
        self.values[value.index()].unwrap_or_else(|| b.copy(self.source[value].clone()))
    }

    /// A phi's remaining edges, in the copy's terms.
    fn incoming(&self, b: &mut Builder, block: BlockId, phi: Value) -> Vec<(BlockId, Value)> {
        let operands: FxHashMap<_, _> = self.source[phi].incoming().collect();
        self.edges[block.index()].iter().map(|&(from, copy)| (copy, self.value(b, operands[&from]))).collect()
    }

    fn only_operand(&self, b: &mut Builder, block: BlockId, phi: Value) -> Option<Value> {
        let incoming = self.incoming(b, block, phi);
        let (_, first) = incoming[0];
        (incoming.iter().all(|&(_, operand)| operand == first) && b.ty(first) == self.source[phi].ty).then_some(first)
    }

    /// Ends a block's copy, and gives the blocks of the source to which it still leads.
    fn end(&self, b: &mut Builder, block: BlockId) -> SmallVec<[BlockId; 2]> {
        let mut end = self.source[block].end.clone();
        end.operand_mut().into_iter().for_each(|operand| *operand = self.value(b, *operand));
        if let End::Branch(condition, yes, no) = end
            && let Some(truth) = b.known(condition).filter(|_| self.is_reducible)
            && let taken = if truth != 0 { yes } else { no }
            // An endless loop keeps its exit, so that what follows it stays in the function.
            && self.cfg.place(taken) > self.cfg.place(block)
        {
            end = End::Jump(taken);
        }
        let successors = end.successors();
        end.successors_mut().into_iter().for_each(|to| *to = self.starts[to.index()]);
        b.end(end);
        successors
    }
}
