//! Finds the runs that need no transposition, since the kernel does the same to each word of a row.
//!
//! Such code, as in `out4[i] = a4[i] * scale + b4[i]`, cannot tell which lane or column a word is in. So its rows may stay
//! *flat*: laid end to end across its columns' vectors, as they are in memory. That must hold for all of an expression at
//! once, from its loads to its stores, and nothing else may use a part of it.

use super::runs::Run;
use super::scattered::is_guess;
use crate::gang::Shaped;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most operations on each word that one store's expression may have.
const MOST_OPERATIONS: usize = 128;

/// A value for each word of a row.
type Row = Vec<Value>;

struct Search<'a> {
    source: &'a Shaped,
    loads: FxHashSet<&'a [Value]>,
    /// For each value, how many operands it is.
    uses: FxHashMap<Value, usize>,
}

/// A run of stores, and the rows that it is worked out from.
struct Expression<'a> {
    stores: &'a [Value],
    rows: FxHashSet<Row>,
}

/// Gives the members of those runs, among other values.
pub fn find(source: &Shaped, runs: &[Run]) -> FxHashSet<Value> {
    let function = &source.function;
    let (stores, loads): (Vec<_>, Vec<_>) = runs.iter().filter(|run| is_dense(source, run)).partition(|run| run.writes);
    if stores.is_empty() || loads.is_empty() {
        return FxHashSet::default();
    }
    let mut uses = FxHashMap::default();
    for operand in function.block_ids().flat_map(|block| function.uses_in(block)) {
        *uses.entry(operand).or_default() += 1;
    }
    let search = Search { source, loads: loads.iter().map(|run| &run.members[..]).collect(), uses };
    let all: Vec<_> = stores.iter().filter_map(|run| search.expression(&run.members)).collect();
    // Stores that share a load must go together.
    search.closed(&all).unwrap_or_else(|| all.chunks(1).filter_map(|one| search.closed(one)).flatten().collect())
}

/// Whether neighbouring lanes' rows are side by side. Such a run is always made as rows.
fn is_dense(source: &Shaped, run: &Run) -> bool {
    let address = source[run.members[0]].args[0];
    source.stride(address).is_some_and(|stride| stride.step == run.bytes().into())
        && !is_guess(source, address)
        && run.headrooms(&source.function).is_some()
}

/// Whether a lane's result depends only on its own operands, and is harmless if those are garbage.
fn is_elementwise(op: &Op) -> bool {
    match op {
        Op::Binary(op) => !op.divides(),
        _ => matches!(op, Op::Copy | Op::Negate | Op::Compare(_) | Op::Select | Op::Cast(_) | Op::Math(_) | Op::Dot(_)),
    }
}

impl Search<'_> {
    fn operands(&self, row: &[Value], at: usize) -> Row {
        row.iter().map(|&value| self.source[value].args[at]).collect()
    }

    fn expression<'a>(&self, stores: &'a [Value]) -> Option<Expression<'a>> {
        let source = self.source;
        let (mut pending, mut rows) = (vec![self.operands(stores, 1)], FxHashSet::default());
        while let Some(row) = pending.pop() {
            let first = &source[row[0]];
            if source.is_uniform(row[0]) && row.iter().all(|&value| value == row[0]) || rows.contains(&row) {
                continue;
            }
            let is_alike = |&value: &Value| source.stride(value).is_none() && source[value].ty == first.ty;
            (row.iter().all(is_alike) && first.ty.space().is_none() && rows.len() < MOST_OPERATIONS).then_some(())?;
            if !self.loads.contains(&row[..]) {
                (is_elementwise(&first.op) && row.iter().all(|&value| source[value].op == first.op)).then_some(())?;
                pending.extend((0..first.args.len()).map(|at| self.operands(&row, at)));
            }
            rows.insert(row);
        }
        (!rows.is_empty()).then_some(Expression { stores, rows })
    }

    /// The values of some expressions, if each has one place in one row, and no use outside them.
    fn closed(&self, expressions: &[Expression<'_>]) -> Option<FxHashSet<Value>> {
        let rows: FxHashSet<_> = expressions.iter().flat_map(|own| &own.rows).collect();
        let mut inner_uses = FxHashMap::default();
        for &value in rows.iter().copied().flatten() {
            inner_uses.insert(value, 0).is_none().then_some(())?;
        }
        let stores = expressions.iter().flat_map(|own| own.stores);
        let computed = rows.iter().filter(|row| !self.loads.contains(&row[..])).copied().flatten();
        let operands = computed.flat_map(|&value| &self.source[value].args[..]);
        for operand in operands.chain(stores.clone().map(|&store| &self.source[store].args[1])) {
            inner_uses.entry(*operand).and_modify(|count| *count += 1);
        }
        inner_uses.iter().all(|(value, count)| self.uses[value] == *count).then_some(())?;
        Some(inner_uses.into_keys().chain(stores.copied()).collect())
    }
}
