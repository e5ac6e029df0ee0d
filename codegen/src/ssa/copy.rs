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
        let cfg = Cfg::new(source);
        let mut copier = Copier {
            source,
            is_reducible: cfg.irreducible_entry().is_none(),
            cfg,
            values: vec![None; source.value_count()],
            starts: source
                .block_ids()
                .map(|block| if block == BlockId::ENTRY { self.block() } else { self.add_block() })
                .collect(),
            edges: vec![Vec::new(); source.block_count()],
        };
        let mut phis = Vec::new();
        let mut returns = Vec::new();
        let mut pending = BTreeSet::from([0]);
        while let Some(place) = pending.pop_first() {
            let block = copier.cfg.order[place];
            self.switch_to(copier.starts[block.index()]);
            let has_all_edges = copier.is_reducible && copier.cfg.latches(block).next().is_none();
            for &value in &source[block].insts {
                let Inst { op, ty, args } = &source[value];
                self.location = source.locations.get(value);
                let copy = if source[value].is_phi() {
                    let only = has_all_edges.then(|| copier.only_operand(self, block, value)).flatten();
                    let copy = only.unwrap_or_else(|| self.phi(*ty));
                    phis.extend(only.is_none().then_some((block, value, copy)));
                    copy
                } else {
                    let args = args.iter().map(|&arg| copier.value(self, arg)).collect();
                    translate.instruction(self, Inst { op: op.clone(), ty: *ty, args })
                };
                copier.values[value.index()] = Some(copy);
            }
            translate.before_end(self, block);
            let successors = copier.end(self, block);
            returns.extend(successors.is_empty().then_some(self.block()));
            for to in successors {
                pending.extend(copier.edges[to.index()].is_empty().then_some(copier.cfg.place(to)));
                copier.edges[to.index()].push((block, self.block()));
            }
        }
        for (block, phi, copy) in phis {
            for (from, operand) in copier.incoming(self, block, phi) {
                self.add_incoming(copy, from, operand);
            }
        }
        self.location = None;
        returns
    }
}

impl Copier<'_> {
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
