//! Cuts a failing kernel down to a small one with the same symptom.

use crate::evaluate::evaluate;
use crate::syntax::*;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

/// How many candidates are tried together, since starting the compiler and a driver costs more than a small kernel.
const BATCH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edit {
    /// Removes a statement and as many as this after it in the same body.
    Remove(u32, usize),
    /// Puts one of a statement's bodies in its place.
    Unwrap(u32, usize),
    /// In a statement, replaces every expression with this hash by one of its operands, or by a constant.
    Simplify(u32, u64, Option<usize>),
}

/// `first_failing` picks a candidate that still shows the fault. Shrinking ends when none does, or `go_on` is false.
pub fn shrink<E>(
    mut kernel: Kernel,
    go_on: impl Fn() -> bool,
    mut first_failing: impl FnMut(&[Kernel]) -> Result<Option<usize>, E>,
) -> Result<Kernel, E> {
    let hasher = RandomState::new();
    let mut tried = HashSet::<Edit>::new();
    if let Some(smaller) = without_unreached(&kernel)
        && first_failing(std::slice::from_ref(&smaller))?.is_some()
    {
        kernel = smaller;
    }
    while go_on() {
        let edits = edits(&kernel, &hasher).into_iter().filter(|edit| !tried.contains(edit));
        let mut candidates: Vec<_> = edits.map(|edit| (edit, apply(&kernel, edit, &hasher))).collect();
        // Edits that remove about half are the likeliest to pay.
        let whole = size(&kernel);
        candidates.retain(|(_, candidate)| size(candidate) < whole);
        candidates.sort_by_cached_key(|(_, candidate)| Reverse(size(candidate).min(2 * (whole - size(candidate)))));
        let mut seen = HashSet::new();
        let usable = |(_, candidate): &(Edit, Kernel)| seen.insert(hasher.hash_one(candidate)) && is_defined(candidate);
        let mut batch: Vec<_> = candidates.into_iter().filter(usable).take(BATCH).collect();
        if batch.is_empty() {
            break;
        }
        batch.sort_by_key(|(_, candidate)| size(candidate));
        let (edits, mut batch): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        let failing = first_failing(&batch)?;
        tried.extend(&edits[..failing.unwrap_or(edits.len())]);
        if let Some(index) = failing {
            kernel = batch.swap_remove(index);
        }
    }
    Ok(kernel)
}

fn size(kernel: &Kernel) -> usize {
    let weight = |expression: &&Expression| if matches!(expression.operator, Operator::Constant(_)) { 1 } else { 2 };
    8 * kernel.statements().len() + kernel.expressions().iter().map(weight).sum::<usize>()
}

fn is_defined(kernel: &Kernel) -> bool {
    kernel.launches.iter().all(|launch| evaluate(kernel, launch).is_ok())
}

fn without_unreached(kernel: &Kernel) -> Option<Kernel> {
    let mut reached = HashSet::new();
    for launch in &kernel.launches {
        reached.extend(evaluate(kernel, launch).ok()?.reached);
    }
    let mut smaller = kernel.clone();
    smaller.retain(|statement| reached.contains(&statement.id));
    is_defined(&smaller).then_some(smaller)
}

fn edits(kernel: &Kernel, hasher: &RandomState) -> Vec<Edit> {
    let mut edits = vec![];
    let statements = kernel.statements();
    for body in statements.iter().flat_map(|statement| &statement.bodies).chain([&kernel.body]) {
        for run in [1, 2, 4, 8, 16] {
            edits.extend(body.chunks(run).map(|chunk| Edit::Remove(chunk[0].id, chunk.len() - 1)));
        }
    }
    for statement in statements {
        edits.extend((0..statement.bodies.len()).map(|body| Edit::Unwrap(statement.id, body)));
        for part in statement.operands.iter().flat_map(Expression::tree) {
            let choices = (0..part.operands.len()).map(Some).chain([None]);
            edits.extend(choices.map(|choice| Edit::Simplify(statement.id, hasher.hash_one(part), choice)));
        }
    }
    edits
}

fn apply(kernel: &Kernel, edit: Edit, hasher: &RandomState) -> Kernel {
    let mut edited = kernel.clone();
    match edit {
        Edit::Remove(id, more) => {
            let statements = kernel.statements();
            let bodies = statements.iter().flat_map(|statement| &statement.bodies).chain([&kernel.body]);
            let doomed: Vec<_> =
                bodies.flat_map(|body| body.iter().skip_while(|s| s.id != id).take(more + 1)).collect();
            edited.retain(|statement| doomed.iter().all(|doomed| doomed.id != statement.id));
        }
        Edit::Unwrap(id, body) => edited.rewrite(|mut s| if s.id == id { s.bodies.swap_remove(body) } else { vec![s] }),
        Edit::Simplify(id, hash, choice) => edited.rewrite(|mut statement| {
            if statement.id == id {
                statement.operands.iter_mut().for_each(|operand| simplify(operand, hash, choice, hasher));
            }
            vec![statement]
        }),
    }
    remove_dead_code(&mut edited);
    edited
}

fn simplify(expression: &mut Expression, hash: u64, choice: Option<usize>, hasher: &RandomState) {
    if hasher.hash_one(&*expression) != hash {
        return expression.operands.iter_mut().for_each(|operand| simplify(operand, hash, choice, hasher));
    }
    *expression = match choice {
        Some(operand) => expression.operands.swap_remove(operand).cast(expression.ty),
        None => Expression::constant(expression.ty, 1),
    };
}

/// Drops what the optimiser would drop anyway: assignments that no effect depends on, and branches left empty.
fn remove_dead_code(kernel: &mut Kernel) {
    loop {
        let count = kernel.statements().len();
        let live = live_variables(kernel);
        kernel.retain(|statement| match statement.action {
            Action::Assign(variable) => live.contains(&variable),
            Action::If | Action::Switch(_) => statement.bodies.iter().any(|body| !body.is_empty()),
            _ => true,
        });
        if kernel.statements().len() == count {
            return;
        }
    }
}

fn live_variables(kernel: &Kernel) -> HashSet<usize> {
    let mut live = HashSet::new();
    loop {
        let known = live.len();
        for statement in kernel.statements() {
            if !matches!(statement.action, Action::Assign(variable) if !live.contains(&variable)) {
                let parts = statement.operands.iter().flat_map(Expression::tree);
                live.extend(parts.filter_map(|e| if let Operator::Variable(v) = e.operator { Some(v) } else { None }));
            }
        }
        if live.len() == known {
            return live;
        }
    }
}
