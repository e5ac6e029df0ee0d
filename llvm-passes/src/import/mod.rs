//! Reads optimised functions into `rosehip_codegen`'s form, and refuses what has no meaning there.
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

use crate::arena::Variables;
use crate::error::{Error, demangle};
use crate::ir::{self, Module, Opcode};
use crate::passes::Entry;
use rosehip_codegen::ssa::{BlockId, Builder, End, Op, Slot, Type, Value};
use rosehip_codegen::{Stage, stored, verify};
use rosehip_image::{Function, launch};
use rustc_hash::{FxHashMap, FxHashSet};

/// What is wrong with an instruction. The caller adds where it is.
type Lowered<T> = Result<T, String>;
type Parts = Vec<Value>;

/// An image's functions so far. Each comes after those that it calls.
pub struct Functions<'a, 'c> {
    module: &'a Module<'c>,
    variables: &'a Variables<'c>,
    places: FxHashMap<ir::Value<'c>, u32>,
    /// Functions with the same code and callees are stored once.
    by_code: FxHashMap<([u8; 32], Vec<u32>), u32>,
    pub stored: Vec<Function<'static>>,
}

struct Importer<'a, 'c> {
    b: Builder,
    module: &'a Module<'c>,
    variables: &'a Variables<'c>,
    /// The functions that it really calls.
    callees: &'a [ir::Value<'c>],
    values: FxHashMap<ir::Value<'c>, Parts>,
    /// The stack for each level of recursive functions.
    stacks: FxHashMap<Value, Value>,
}

impl<'a, 'c> Functions<'a, 'c> {
    pub fn new(module: &'a Module<'c>, variables: &'a Variables<'c>) -> Self {
        Self { module, variables, places: FxHashMap::default(), by_code: FxHashMap::default(), stored: Vec::new() }
    }

    /// Adds a kernel and what it calls. Gives the place of its own function, and that function's shared variables.
    pub fn add_kernel(&mut self, entry: &Entry) -> Result<(u32, Vec<Slot>), Error> {
        self.add(self.module.function(&entry.name).expect("entry points stay"), Some(entry))
    }

    fn add(&mut self, function: ir::Value<'c>, entry: Option<&Entry>) -> Result<(u32, Vec<Slot>), Error> {
        let mut seen = FxHashSet::default();
        let mut callees: Vec<_> = function.instructions().into_iter().filter_map(ir::Value::callee).collect();
        callees.retain(|&callee| {
            callee.is_function() && !callee.is_declaration() && callee.has_attribute("noinline") && seen.insert(callee)
        });
        for &callee in &callees {
            if !self.places.contains_key(&callee) {
                let (place, _) = self.add(callee, None)?;
                self.places.insert(callee, place);
            }
        }
        let Self { module, variables, .. } = *self;
        let mut importer = Importer {
            b: Builder::default(),
            module,
            variables,
            callees: &callees,
            values: FxHashMap::default(),
            stacks: FxHashMap::default(),
        };
        importer.body(function, entry)?;
        let mut imported = importer.b.function;
        imported.remove_dead_code();

        let limits = [
            ("__shared__", &imported.shared, launch::MAX_SHARED_BYTES),
            ("local", &imported.privates, launch::MAX_PRIVATE_BYTES),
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
        let internal = |violation| Error::Internal(format!("in {}: {violation}", demangle(&function.name())));
        verify(&imported, Stage::Imported).map_err(internal)?;
        let places = callees.iter().map(|callee| self.places[callee]).collect();
        let code = stored::encode(&imported).and_then(|code| Ok(Function::new(&code, places)?));
        let code = code.map_err(|error| Error::of(function, error))?;
        let place = *self.by_code.entry((code.digest, code.callees.clone())).or_insert_with(|| {
            self.stored.push(code);
            self.stored.len() as u32 - 1
        });
        Ok((place, imported.shared))
    }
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
    fn body(&mut self, function: ir::Value<'c>, entry: Option<&Entry>) -> Result<(), Error> {
        match entry {
            Some(entry) => {
                let arguments = self.arguments(entry);
                self.values.insert(function.parameters()[0], vec![arguments]);
            }
            None => self.signature(function).map_err(|problem| Error::of(function, problem))?,
        }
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
                let locations = &mut self.b.function.locations;
                let inlined_at = |call, (file, line): &(String, u32)| Some(locations.intern(file, *line, call));
                self.b.location = inst.source_lines().iter().rfold(None, inlined_at);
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
            (Some(Opcode::LLVMRet | Opcode::LLVMUnreachable), _) => {
                let types = self.b.function.signature.results.clone();
                let results = match end.operands().pop() {
                    Some(result) => self.parts(result)?,
                    None => types.into_iter().map(|ty| self.b.constant(ty, 0)).collect(),
                };
                Ok(End::Return((!results.is_empty()).then(|| self.b.emit(Op::Tuple, Type::TUPLE, &results))))
            }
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
