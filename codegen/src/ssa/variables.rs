//! Variables that may be assigned many times, and their promotion to SSA form.
//!
//! Promotion is the algorithm of Cytron et al.: a phi at the iterated dominance frontier of a variable's assignments,
//! and then a walk of the dominator tree that gives each read the nearest assignment above it.

use super::*;
use crate::analysis::cfg::Cfg;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub(super) u32);

impl Variable {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Builder {
    /// A new variable. It is zero until it is set.
    pub fn variable(&mut self, ty: Type) -> Variable {
        self.function.variables.push(ty);
        Variable(self.function.variables.len() as u32 - 1)
    }

    pub fn type_of(&self, variable: Variable) -> Type {
        self.function.variables[variable.index()]
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        self.emit(Op::Get(variable), self.type_of(variable), &[])
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        self.emit(Op::Set(variable), Type::VOID, &[value]);
    }

    pub fn set_to(&mut self, variable: Variable, bits: u64) {
        let value = self.constant(self.type_of(variable), bits);
        self.set(variable, value);
    }
}

impl Function {
    /// Replaces every variable with values and phis. Also removes unreachable blocks and dead code.
    pub fn promote_variables(&mut self) {
        self.promote_with_phis_at(|_| Vec::new());
    }

    /// `also` gives blocks that must have a phi for any variable that is set in a given block.
    pub(crate) fn promote_with_phis_at(&mut self, also: impl Fn(BlockId) -> Vec<BlockId>) {
        self.remove_unreachable_blocks();
        let cfg = Cfg::new(self);
        let phis = self.place_phis(&cfg, also);
        self.rename(&cfg, &phis);
        self.variables.clear();
        self.remove_dead_code();
    }

    /// Gives the variable of each new phi.
    fn place_phis(&mut self, cfg: &Cfg, also: impl Fn(BlockId) -> Vec<BlockId>) -> FxHashMap<Value, Variable> {
        let mut assignments = vec![Vec::new(); self.variables.len()];
        for &block in &cfg.order {
            for &value in &self[block].insts {
                if let Op::Set(variable) = self[value].op {
                    assignments[variable.index()].push(block);
                }
            }
        }
        let frontiers = cfg.frontiers();
        let mut phis = FxHashMap::default();
        let mut added = vec![Vec::new(); self.block_count()];
        for (variable, mut pending) in (0..).map(Variable).zip(assignments) {
            let mut has_phi = FxHashSet::default();
            pending.dedup();
            while let Some(block) = pending.pop() {
                for join in frontiers[block.index()].iter().copied().chain(also(block)) {
                    if has_phi.insert(join) {
                        let phi = self.make(Op::Phi(Vec::new()), self.variables[variable.index()], &[]);
                        added[join.index()].push(phi);
                        phis.insert(phi, variable);
                        pending.push(join);
                    }
                }
            }
        }
        for (block, added) in self.blocks.iter_mut().zip(added) {
            block.insts.splice(..0, added);
        }
        phis
    }

    fn rename(&mut self, cfg: &Cfg, phis: &FxHashMap<Value, Variable>) {
        // For each variable, its values on the way down the dominator tree, each with the block that gave it.
        let mut stacks: Vec<Vec<(BlockId, Value)>> = Vec::new();
        for ty in self.variables.clone() {
            stacks.push(vec![(BlockId::ENTRY, self.make(Op::Const(0), ty, &[]))]);
        }
        let current = |stack: &mut Vec<(BlockId, Value)>, block| {
            while stack.pop_if(|(home, _)| !cfg.dominates(*home, block)).is_some() {}
            stack.last().expect("the entry dominates every block").1
        };
        let mut reads = FxHashMap::default();
        for block in cfg.dominator_order() {
            for value in std::mem::take(&mut self[block].insts) {
                match self[value].op {
                    Op::Get(variable) => _ = reads.insert(value, current(&mut stacks[variable.index()], block)),
                    Op::Set(variable) => {
                        let assigned = self[value].args[0];
                        stacks[variable.index()].push((block, reads.get(&assigned).copied().unwrap_or(assigned)));
                    }
                    _ => {
                        if let Some(variable) = phis.get(&value) {
                            stacks[variable.index()].push((block, value));
                        }
                        self[block].insts.push(value);
                    }
                }
            }
            for to in self[block].end.successors() {
                for phi in self.phis(to).collect::<Vec<_>>() {
                    if let Some(variable) = phis.get(&phi) {
                        self.add_incoming(phi, block, current(&mut stacks[variable.index()], block));
                    }
                }
            }
        }
        self.replace_operands(|operand| reads.get(&operand).copied().unwrap_or(operand));
    }

    pub fn replace_operands(&mut self, replacement: impl Fn(Value) -> Value) {
        for block in &mut self.blocks {
            for value in &block.insts {
                self.insts[value.index()].args.iter_mut().for_each(|operand| *operand = replacement(*operand));
            }
            block.end.operand_mut().into_iter().for_each(|operand| *operand = replacement(*operand));
        }
    }

    /// Sends each value through a variable to the uses for which `is_cut_off` holds. That is shown the value's block
    /// and the use's. Gives whether there were any.
    pub(crate) fn demote(&mut self, cfg: &Cfg, is_cut_off: impl Fn(BlockId, BlockId) -> bool) -> bool {
        let homes = self.homes();
        let is_cut_off = |value: Value, at| homes[value.index()].is_some_and(|home| is_cut_off(home, at));
        let mut variables = FxHashMap::default();
        self.edit(|b| {
            for &block in &cfg.order {
                for value in b.function.uses_in(block).into_iter().filter(|&value| is_cut_off(value, block)) {
                    variables.entry(value).or_insert_with(|| b.variable(b.ty(value)));
                }
            }
        });
        if !variables.is_empty() {
            self.rewrite(&cfg.order, &mut Demote { variables: &variables, is_cut_off });
        }
        !variables.is_empty()
    }
}

struct Demote<'a, F> {
    variables: &'a FxHashMap<Value, Variable>,
    is_cut_off: F,
}

impl<F: Fn(Value, BlockId) -> bool> Rewrite for Demote<'_, F> {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        match self.variables.get(&value) {
            Some(&variable) if (self.is_cut_off)(value, b.block()) => b.get(variable),
            _ => value,
        }
    }

    fn defined(&mut self, b: &mut Builder, value: Value) {
        if let Some(&variable) = self.variables.get(&value) {
            b.set(variable, value);
        }
    }
}
