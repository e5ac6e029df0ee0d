//! Saves the values that a gang needs after it has let others run.
//!
//! Once resuming is an edge of its own, those are exactly the values that no longer dominate a use.

use super::frame::LINE;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Where values are saved. Both must be known wherever a turn starts.
#[derive(Clone, Copy)]
pub struct Saver {
    /// The address of the gang's memory.
    pub memory: Value,
    /// If the code is that of one lane: its 64-bit number, and how many lanes' copies of a value lie side by side.
    pub lane: Option<(Value, u32)>,
}

/// Keeps the values in the gang's memory, from offset `start`. Gives the offset of their end.
pub fn across_suspensions(function: &mut Function, saver: Saver, start: u32) -> u32 {
    function.remove_dead_code_but(&Vec::from_iter(saver.lane.map(|(lane, _)| lane).into_iter().chain([saver.memory])));
    let (cfg, homes) = (Cfg::new(function), function.homes());
    let is_lost =
        |value: Value, at| homes.get(value.index()).copied().flatten().is_some_and(|home| !cfg.dominates(home, at));
    let uses =
        cfg.order.iter().flat_map(|&block| uses_in(function, block).into_iter().map(move |value| (value, block)));
    let lost: BTreeSet<_> = uses.filter(|&(value, block)| is_lost(value, block)).map(|(value, _)| value).collect();

    // Scalars go first, so that they share cache lines.
    let mut saved = Vec::from_iter(lost);
    saved.sort_by_key(|&value| in_memory(function[value].ty).bytes());
    let slots = saved
        .iter()
        .map(|&value| in_memory(function[value].ty).bytes() * saver.lane.map_or(1, |(_, lanes)| lanes))
        .map(|bytes| Slot { bytes, align: bytes.min(LINE) });
    let (offsets, end) = lay_out(start, slots);
    let offsets: FxHashMap<_, _> = saved.into_iter().zip(offsets).collect();

    for &block in &cfg.order {
        let old = std::mem::take(&mut function[block].insts);
        let (phis, rest) = old.split_at(old.iter().take_while(|&&value| function[value].is_phi()).count());
        let mut edit =
            Edit { function, saver, offsets: &offsets, insts: phis.to_vec(), restored: FxHashMap::default() };
        phis.iter().for_each(|&phi| edit.save(phi));
        let mend = |edit: &mut Edit<'_>, value| if is_lost(value, block) { edit.restore(value) } else { value };
        for &value in rest {
            for at in 0..edit.function[value].args.len() {
                let arg = edit.function[value].args[at];
                edit.function[value].args[at] = mend(&mut edit, arg);
            }
            edit.insts.push(value);
            edit.save(value);
        }
        if let Some(value) = edit.function[block].end.operand() {
            let mended = mend(&mut edit, value);
            edit.function[block].end.operand_mut().into_iter().for_each(|operand| *operand = mended);
        }
        // The phis of a block that leads to itself are out of it for now.
        let own = edit.function[block].end.successors().contains(&block).then_some(phis).into_iter().flatten().copied();
        for (phi, at) in edges_from(edit.function, block, own.collect()) {
            let arg = edit.function[phi].args[at];
            edit.function[phi].args[at] = mend(&mut edit, arg);
        }
        function[block].insts = edit.insts;
    }
    end
}

/// The operands of `phis`, and of the phis of the block's successors, that come from `block`.
fn edges_from(function: &Function, block: BlockId, mut phis: Vec<Value>) -> Vec<(Value, usize)> {
    phis.extend(function[block].end.successors().into_iter().flat_map(|to| function.phis(to)));
    let edge = |phi: Value| Some((phi, function[phi].incoming().position(|(from, _)| from == block)?));
    phis.into_iter().filter_map(edge).collect()
}

fn uses_in(function: &Function, block: BlockId) -> Vec<Value> {
    let insts = function[block].insts.iter().map(|&value| &function[value]).filter(|inst| !inst.is_phi());
    let on_edges = edges_from(function, block, Vec::new()).into_iter().map(|(phi, at)| function[phi].args[at]);
    insts.flat_map(|inst| inst.args.iter().copied()).chain(function[block].end.operand()).chain(on_edges).collect()
}

fn in_memory(ty: Type) -> Type {
    if ty.is_bool() { Type::I8.times(ty.lanes) } else { ty }
}

/// A block being rewritten.
struct Edit<'a> {
    function: &'a mut Function,
    saver: Saver,
    offsets: &'a FxHashMap<Value, u32>,
    insts: Vec<Value>,
    restored: FxHashMap<Value, Value>,
}

impl Edit<'_> {
    fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.function.make(op, ty, args);
        self.insts.push(value);
        value
    }

    fn slot(&mut self, value: Value) -> Option<(Value, Type, Access)> {
        let offset = self.function.make(Op::Const((*self.offsets.get(&value)?).into()), Type::I64, &[]);
        let ty = in_memory(self.function[value].ty);
        let mut address = self.push(Op::Binary(Binary::Add), Type::I64, &[self.saver.memory, offset]);
        if let Some((lane, _)) = self.saver.lane {
            let step = self.function.make(Op::Const(ty.bytes().into()), Type::I64, &[]);
            let own = self.push(Op::Binary(Binary::Mul), Type::I64, &[lane, step]);
            address = self.push(Op::Binary(Binary::Add), Type::I64, &[address, own]);
        }
        Some((address, ty, Access::aligned(ty.bytes().min(LINE))))
    }

    fn save(&mut self, value: Value) {
        if let Some((address, ty, access)) = self.slot(value) {
            let value =
                if ty == self.function[value].ty { value } else { self.push(Op::Cast(Cast::SExt), ty, &[value]) };
            self.push(Op::Store(access), Type::VOID, &[address, value]);
        }
    }

    fn restore(&mut self, value: Value) -> Value {
        if let Some(&restored) = self.restored.get(&value) {
            return restored;
        }
        let (address, ty, access) = self.slot(value).expect("every lost value has a slot");
        let mut restored = self.push(Op::Load(access), ty, &[address]);
        if ty != self.function[value].ty {
            let zero = self.function.make(Op::Const(0), ty, &[]);
            restored = self.push(Op::Compare(Compare::SLt), self.function[value].ty, &[restored, zero]);
        }
        self.restored.insert(value, restored);
        restored
    }
}
