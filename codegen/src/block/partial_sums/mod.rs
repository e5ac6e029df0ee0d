//! Privatises atomic additions: each worker keeps its own sums for the start of an array, and adds them to it when it ends.
//!
//! A histogram or a total in global memory would otherwise cost a locked update for each thread, on lines that the cores take
//! from each other. The start of the array is a *window*, and the worker's copy of it a *table*. That is shared memory
//! which outlives the block.
//!
//! A relaxed addition whose result is unused can be put off until an access that is ordered after it. Another block's access
//! is so ordered only by a fence or a signal that follows the addition, and a kernel with either is left alone. The block's
//! own later accesses may go through any pointer. So each tests for the window, and first *settles* its word there: it
//! empties the table's cell into memory.

mod table;

pub use table::Table;

use crate::analysis::Analysed;
use crate::analysis::demands::Demands;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Each has its own memory, and its own test at a later access.
const MOST_TABLES: usize = 4;
/// Each of these makes the code longer.
const MOST_ADDITIONS: usize = 16;
const MOST_TESTS: usize = 12;

/// Gives nothing if no addition can be privatised, or if the tests would cost more than that gains.
pub fn privatise(thread: &Analysed, demands: &Demands) -> Option<(Function, Vec<Table>)> {
    // Otherwise threads could be in order with no path of control between them.
    demands.independent_warps().is_none().then_some(())?;
    let (source, homes) = (&thread.function, thread.function.homes());
    let depth = |value: Value| homes[value.index()].map_or(0, |home| thread.regions.loops_round(home).count());

    let additions = Vec::from_iter(source.values().filter_map(|value| addition(thread, demands, value)));
    (1..=MOST_ADDITIONS).contains(&additions.len()).then_some(())?;
    let deepest = additions.iter().map(|&(value, _)| depth(value)).max()?;
    let (tables, owners) = share_tables(source, additions);
    (tables.len() <= MOST_TABLES).then_some(())?;

    let mut tests = FxHashMap::<Value, Vec<(Table, u64)>>::default();
    for value in following(source, |value| owners.contains_key(&value)) {
        let inst = &source[value];
        (!may_signal(thread, value)).then_some(())?;
        if inst.op.is_access() && !source[inst.args[0]].ty.points_within_block() {
            (depth(value) <= deepest).then_some(())?;
            let commutes =
                |own: &Table, table: &Table| own.slot == table.slot || own.ty == table.ty && !own.ty.is_float();
            let disturbs = |table: &&Table| owners.get(&value).is_none_or(|own| !commutes(own, table));
            let words = |table: &Table| words_of(source, inst, *table);
            tests.insert(value, tables.iter().filter(disturbs).flat_map(words).collect());
        }
    }
    (tests.values().map(Vec::len).sum::<usize>() <= MOST_TESTS).then_some(())?;

    let mut function = source.clone();
    function.shared.extend(tables.iter().map(|table| table.variable()));
    function.expand_values(|b, value| {
        let inst = b.function[value].clone();
        for &(table, offset) in tests.get(&value).into_iter().flatten() {
            let address = b.as_number(inst.args[0]);
            let byte = b.add(address, offset);
            table.settle(b, byte);
        }
        owners.get(&value)?.add(b, &inst);
        // Nothing uses the result.
        Some(inst.args[1])
    });
    Some((function, tables))
}

/// If the instruction is an addition that may be put off, gives it with a table that would serve it.
fn addition(thread: &Analysed, demands: &Demands, value: Value) -> Option<(Value, Table)> {
    use Update::*;
    let (function, inst) = (&thread.function, &thread.function[value]);
    let Op::Atomic(Atomic { update: Add | Sub | FAdd, order: Order::Relaxed, scope }) = inst.op else { return None };
    (scope != Scope::System && inst.ty.bytes() >= 4).then_some(())?;
    (!thread.used[value.index()] && !demands.meetings.contains(&value)).then_some(())?;
    let (mut pointer, mut start) = (inst.args[0], 0);
    let fixed = function.constant_offset(pointer).0;
    while function[pointer].op == Op::Offset {
        start = function.constant_offset(pointer).1 as i64;
        pointer = function[pointer].args[0];
    }
    let Op::Parameter(parameter) = function[pointer].op else { return None };
    Some((value, Table { parameter, start, is_one_word: pointer == fixed, ty: inst.ty, slot: 0 }))
}

/// Gives a table for each array and type, and the one that each addition uses.
fn share_tables(function: &Function, additions: Vec<(Value, Table)>) -> (Vec<Table>, FxHashMap<Value, Table>) {
    let mut tables = Vec::<Table>::new();
    let mut places = Vec::new();
    for (value, own) in additions {
        let place = tables.iter().position(|table| (table.parameter, table.ty) == (own.parameter, own.ty));
        let place = place.unwrap_or_else(|| {
            tables.push(Table { slot: (function.shared.len() + tables.len()) as u32, ..own });
            tables.len() - 1
        });
        let table = &mut tables[place];
        table.is_one_word &= own.is_one_word && own.start == table.start;
        table.start = table.start.min(own.start);
        places.push((value, place));
    }
    let owners = places.into_iter().map(|(value, place)| (value, tables[place])).collect();
    (tables, owners)
}

/// The instructions that may run after one that `is_marked`.
fn following(function: &Function, is_marked: impl Fn(Value) -> bool) -> Vec<Value> {
    let mut found = Vec::new();
    let mut pending = Vec::new();
    for block in function.block_ids() {
        if let Some(first) = function[block].insts.iter().position(|&value| is_marked(value)) {
            found.extend(&function[block].insts[first + 1..]);
            pending.extend(function[block].end.successors());
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            found.extend(&function[block].insts);
            pending.extend(function[block].end.successors());
        }
    }
    found
}

/// Whether another thread might learn from an instruction that those before it are done. Programs count blocks with a
/// relaxed update, and may leave out the fence.
fn may_signal(thread: &Analysed, value: Value) -> bool {
    let (function, inst) = (&thread.function, &thread.function[value]);
    match inst.op {
        Op::Fence(..) | Op::Clobber => true,
        Op::Call(callee) => thread.setting.accesses_memory[callee as usize],
        Op::Atomic(Atomic { update, order, .. }) => {
            let is_seen = thread.used[value.index()] || matches!(update, Update::Store | Update::Exchange);
            order != Order::Relaxed || is_seen && !function[inst.args[0]].ty.points_within_block()
        }
        ref op => op.is_volatile(),
    }
}

/// The offset of a byte in each of a table's words that an access may touch.
fn words_of(function: &Function, access: &Inst, table: Table) -> Vec<(Table, u64)> {
    let bytes = function.accessed_type(access).bytes();
    let align = if let Op::Load(own) | Op::Store(own) = access.op { own.align } else { bytes };
    let straddles = align < bytes.min(table.ty.bytes());
    let offsets = (0..bytes).step_by(table.ty.bytes() as usize).chain(straddles.then_some(bytes - 1));
    offsets.map(|offset| (table, offset.into())).collect()
}
