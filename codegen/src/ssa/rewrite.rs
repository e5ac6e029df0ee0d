//! Replaces operands, with room for new instructions just before each use.

use super::*;
use crate::analysis::cfg::Cfg;

pub trait Rewrite {
    /// What stands for `value` at the builder's place. A phi's operand is used at the end of the block it comes from.
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value;

    /// Called just after an instruction, or for a phi, after all the phis of its block.
    fn defined(&mut self, _: &mut Builder, _: Value) {}
}

impl Function {
    /// Runs `pass` over these blocks. It may add instructions, but no blocks.
    pub fn rewrite(&mut self, blocks: &[BlockId], pass: &mut impl Rewrite) {
        self.edit(|b| blocks.iter().for_each(|&block| rewrite_block(b, block, pass)));
    }

    /// Gives each instruction the operation that `change` has for it, if any.
    pub fn change_operations(&mut self, change: impl Fn(&Inst) -> Option<Op>) {
        for value in self.blocks.iter().flat_map(|block| &block.insts) {
            let inst = &mut self.insts[value.index()];
            if let Some(op) = change(inst) {
                inst.op = op;
            }
        }
    }

    /// Changes the type of every value, and those of the signature.
    pub fn change_types(&mut self, change: impl Fn(Type) -> Type) {
        let Signature { parameters, results, .. } = &mut self.signature;
        let types = self.insts.iter_mut().map(|inst| &mut inst.ty).chain(parameters).chain(results);
        types.for_each(|ty| *ty = change(*ty));
    }

    /// Lets `write` put other code in the place of any instruction, and give its result.
    pub fn expand(&mut self, mut write: impl FnMut(&mut Builder, &Inst) -> Option<Value>) {
        self.expand_values(|b, value| write(b, &b.function[value].clone()));
    }

    /// The same, in reverse post-order. If `write` gives nothing, the instruction follows whatever it has written.
    pub fn expand_values(&mut self, mut write: impl FnMut(&mut Builder, Value) -> Option<Value>) {
        let mut results = rustc_hash::FxHashMap::default();
        let order = Cfg::new(self).order;
        self.edit(|b| {
            for block in order {
                b.switch_to(block);
                let Block { insts, end } = std::mem::take(&mut b.function[block]);
                for value in insts {
                    b.location = b.function.locations.get(value);
                    let result = write(b, value);
                    let last = b.block();
                    match result {
                        Some(result) => _ = results.insert(value, result),
                        None => b.function[last].insts.push(value),
                    }
                }
                let last = b.block();
                if last != block {
                    end.successors().into_iter().for_each(|to| b.function.move_incoming(to, block, last));
                }
                b.end(end);
            }
        });
        if !results.is_empty() {
            let last = |value| std::iter::successors(Some(value), |value| results.get(value).copied()).last();
            self.replace_operands(|operand| last(operand).unwrap_or(operand));
        }
    }

    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Builder) -> T) -> T {
        let mut builder = Builder::editing(std::mem::take(self));
        let result = change(&mut builder);
        *self = builder.function;
        result
    }

    /// The phis that `block` leads to, each with the position of the operand that it supplies.
    pub fn edges_from(&self, block: BlockId) -> Vec<(Value, usize)> {
        let edge = |phi: Value| Some((phi, self[phi].incoming().position(|(from, _)| from == block)?));
        self[block].end.successors().into_iter().flat_map(|to| self.phis(to)).filter_map(edge).collect()
    }

    /// The operands that [`Rewrite::operand`] would be shown in a block.
    pub fn uses_in(&self, block: BlockId) -> Vec<Value> {
        let insts = self[block].insts.iter().map(|&value| &self[value]).filter(|inst| !inst.is_phi());
        let on_edges = self.edges_from(block).into_iter().map(|(phi, at)| self[phi].args[at]);
        insts.flat_map(|inst| inst.args.iter().copied()).chain(self[block].end.operand()).chain(on_edges).collect()
    }
}

fn rewrite_block(b: &mut Builder, block: BlockId, pass: &mut impl Rewrite) {
    let phis: Vec<_> = b.function.phis(block).collect();
    let rest = b.function[block].insts.split_off(phis.len());
    b.switch_to(block);
    phis.into_iter().for_each(|phi| pass.defined(b, phi));
    for value in rest {
        (0..b.function[value].args.len()).for_each(|at| replace(b, value, at, pass));
        b.function[block].insts.push(value);
        pass.defined(b, value);
    }
    if let Some(value) = b.function[block].end.operand() {
        let new = pass.operand(b, value);
        b.function[block].end.operand_mut().into_iter().for_each(|operand| *operand = new);
    }
    b.function.edges_from(block).into_iter().for_each(|(phi, at)| replace(b, phi, at, pass));
}

fn replace(b: &mut Builder, user: Value, at: usize, pass: &mut impl Rewrite) {
    let old = b.function[user].args[at];
    b.function[user].args[at] = pass.operand(b, old);
}
