//! Reads an optimised kernel into `rosehip_codegen`'s form, and refuses what has no meaning there.
//!
//! Every LLVM value becomes a list of scalars that SPIR-V has: aggregates and vectors fall apart, integers take
//! whole machine words, and 16-bit floats are their bits.

mod calls;
mod floats;
mod instructions;
mod integers;
mod intrinsics;
mod memory;
mod small_floats;
#[cfg(test)]
mod tests;
mod values;

use crate::Error;
use crate::arena::Variables;
use crate::ir::{self, Module, Opcode};
use crate::passes::{Entry, Program};
use rosehip_codegen::ssa::{BlockId, Builder, End, Function, Value};
use rosehip_codegen::stored;
use rosehip_image::{Needs, launch};
use rustc_hash::{FxHashMap, FxHashSet};

/// What is wrong with an instruction. The caller adds where it is.
type Lowered<T> = Result<T, String>;
type Parts = Vec<Value>;

pub struct Imported {
    pub function: Function,
    pub needs: Needs,
}

struct Importer<'a, 'c> {
    b: Builder,
    module: &'a Module<'c>,
    variables: &'a Variables<'c>,
    entry: &'a Entry,
    values: FxHashMap<ir::Value<'c>, Parts>,
    /// The stack for each level of recursive functions.
    stacks: FxHashMap<Value, Value>,
    needs: Needs,
}

pub fn kernel<'c>(program: &Program<'c>, variables: &Variables<'c>, entry: &Entry) -> Result<Imported, Error> {
    let module = &program.module;
    let function = module.function(&entry.name).expect("entry points stay");
    let mut importer = Importer {
        b: Builder::default(),
        module,
        variables,
        entry,
        values: FxHashMap::default(),
        stacks: FxHashMap::default(),
        needs: Needs::default(),
    };
    importer.body(function)?;
    let Importer { b, needs, .. } = importer;

    let limits = [
        ("__shared__", &b.function.shared, launch::MAX_SHARED_BYTES),
        ("local", &b.function.privates, launch::MAX_PRIVATE_BYTES),
    ];
    for (kind, slots, limit) in limits {
        let bytes: u64 = slots.iter().map(|slot| u64::from(slot.bytes)).sum();
        if !stored::fit(slots, limit) {
            return Err(Error::of(
                function,
                format!("its {kind} variables take {bytes} bytes, and there is room for {limit}"),
            ));
        }
    }
    Ok(Imported { function: b.function, needs })
}

fn reverse_post_order<'c>(function: ir::Value<'c>) -> Vec<ir::Block<'c>> {
    fn visit<'c>(block: ir::Block<'c>, seen: &mut FxHashSet<ir::Block<'c>>, order: &mut Vec<ir::Block<'c>>) {
        if seen.insert(block) {
            block.successors().into_iter().for_each(|next| visit(next, seen, order));
            order.push(block);
        }
    }
    let mut order = Vec::new();
    visit(function.blocks()[0], &mut FxHashSet::default(), &mut order);
    order.reverse();
    order
}

impl<'c> Importer<'_, 'c> {
    fn body(&mut self, function: ir::Value<'c>) -> Result<(), Error> {
        let order = reverse_post_order(function);
        // Blocks are numbered in the order of the source, which tells the top of a loop that has several entries.
        let reached: FxHashSet<_> = order.iter().collect();
        let blocks = function.blocks().into_iter().filter(|block| reached.contains(block));
        let starts: FxHashMap<_, _> = blocks.map(|block| (block, self.b.add_block())).collect();
        self.b.end(End::Jump(starts[&order[0]]));
        let phis = |block: ir::Block<'c>| block.instructions().take_while(|inst| inst.is(Opcode::LLVMPHI));
        for &block in &order {
            self.b.switch_to(starts[&block]);
            for phi in phis(block) {
                let types = self.part_types(phi.ty()).map_err(|problem| Error::at(phi, problem))?;
                let parts = types.into_iter().map(|ty| self.b.phi(ty)).collect();
                self.values.insert(phi, parts);
            }
        }

        for &block in &order {
            self.b.switch_to(starts[&block]);
            let end = block.terminator();
            for inst in block.instructions().filter(|&inst| inst != end && !inst.is(Opcode::LLVMPHI)) {
                self.b.location = inst.source_line().map(|(file, line)| self.b.function.locations.intern(&file, line));
                let parts = self.instruction(inst).map_err(|problem| Error::at(inst, problem))?;
                self.values.insert(inst, parts);
            }
            let mut successors = block.successors();
            successors.dedup();
            for phi in successors.iter().flat_map(|&next| phis(next)) {
                let (_, value) =
                    phi.incoming().into_iter().find(|&(from, _)| from == block).expect("a phi has every edge");
                let parts = self.parts(value).map_err(|problem| Error::at(phi, problem))?;
                self.values[&phi]
                    .iter()
                    .zip(parts)
                    .for_each(|(&phi, part)| self.b.add_incoming(phi, self.b.block(), part));
            }
            let targets: Vec<_> = successors.iter().map(|next| starts[next]).collect();
            let end = self.terminator(end, &targets).map_err(|problem| Error::at(end, problem))?;
            self.b.end(end);
        }
        Ok(())
    }

    fn terminator(&mut self, end: ir::Value<'c>, targets: &[BlockId]) -> Lowered<End> {
        match (end.opcode(), targets) {
            (Some(Opcode::LLVMRet | Opcode::LLVMUnreachable), _) => Ok(End::Return(None)),
            (Some(Opcode::LLVMBr), &[to]) => Ok(End::Jump(to)),
            (Some(Opcode::LLVMBr), &[yes, no]) => Ok(End::Branch(self.scalar(end.operand(0))?, yes, no)),
            (Some(Opcode::LLVMIndirectBr), _) => Err("a computed goto is not supported".into()),
            _ => Err(unsupported(end)),
        }
    }
}

fn unsupported(value: ir::Value<'_>) -> String {
    format!("LLVM's `{value}` is not supported")
}
