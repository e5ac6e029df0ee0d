//! Finds each pointer's *root*: the value from which it is worked out by adding offsets.

use crate::ssa::*;
use rosehip_image::launch::Header;
use std::mem::offset_of;

pub struct Roots {
    roots: Vec<Option<Value>>,
    /// Whether it leads to the address of an access.
    is_needed: Vec<bool>,
    is_indexed_or_written: Vec<bool>,
    /// The variables whose addresses may come back from memory, from an integer or in a callee.
    pub escaped: Vec<Op>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The runtime's own memory, which is not checked.
    Runtime,
    /// Shared or private memory, or the parameter.
    Variable,
    /// Somewhere among the module's variables.
    Arena,
    /// Global memory.
    Host,
    /// A choice between pointers with different roots.
    Choice,
    Unknown,
}

fn is_pointer(function: &Function, value: Value) -> bool {
    function[value].ty.space().is_some()
}

/// The pointers from which one is worked out. A constant offset into the arena names a variable, and so is a root.
pub fn parents(function: &Function, pointer: Value) -> &[Value] {
    let inst = &function[pointer];
    match inst.op {
        Op::Offset if is_arena(function, inst.args[0]) && function.constant(inst.args[1]).is_some() => &[],
        Op::Offset | Op::Copy => &inst.args[..1],
        Op::Select => &inst.args[1..],
        Op::Phi(_) => &inst.args,
        _ => &[],
    }
}

fn is_arena(function: &Function, value: Value) -> bool {
    function[value].op == Op::Parameter(offset_of!(Header, arena) as u32)
}

/// Marks some pointers, and all those from which they are worked out.
fn ancestors(function: &Function, mut pending: Vec<Value>) -> Vec<bool> {
    let mut marked = vec![false; function.value_count()];
    while let Some(pointer) = pending.pop() {
        if !std::mem::replace(&mut marked[pointer.index()], true) {
            pending.extend(parents(function, pointer));
        }
    }
    marked
}

impl Roots {
    pub fn new(function: &Function, order: &[BlockId]) -> Self {
        let pointers: Vec<_> = function.values_in(order).filter(|&value| is_pointer(function, value)).collect();
        let mut roots = vec![None; function.value_count()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &pointer in &pointers {
                let root_of =
                    |&parent: &Value| function.constant(parent).map_or(roots[parent.index()], |_| Some(parent));
                let mut known = parents(function, pointer).iter().filter_map(root_of);
                let common = known.next().filter(|&first| known.all(|other| other == first));
                // A choice stays its own root, so that this ends.
                let root = common.filter(|_| roots[pointer.index()] != Some(pointer)).unwrap_or(pointer);
                changed |= roots[pointer.index()].replace(root) != Some(root);
            }
        }

        let insts = || function.values_in(order).map(|value| &function[value]);
        let is_needed =
            ancestors(function, insts().filter(|inst| inst.op.is_access()).map(|inst| inst.args[0]).collect());
        let mut is_indexed_or_written = vec![false; function.value_count()];
        let written = insts().filter(|inst| inst.op.writes()).map(|inst| &inst.args[0]);
        let indexed = pointers.iter().flat_map(|&pointer| parents(function, pointer));
        written.chain(indexed).for_each(|pointer| is_indexed_or_written[pointer.index()] = true);

        let mut leaving = Vec::new();
        for inst in insts().filter(|inst| !matches!(inst.op, Op::Compare(_))) {
            for &arg in &inst.args {
                match function[arg].op {
                    Op::Cast(Cast::PtrToInt) => leaving.push(function[arg].args[0]),
                    _ if matches!(inst.op, Op::Call(_) | Op::Tuple) && is_pointer(function, arg) => leaving.push(arg),
                    _ => {}
                }
            }
        }
        let escapes = ancestors(function, leaving);
        let variables =
            pointers.iter().filter(|&&pointer| escapes[pointer.index()]).map(|&pointer| &function[pointer].op);
        Self {
            roots,
            is_needed,
            is_indexed_or_written,
            escaped: variables.filter(|op| is_variable(op)).cloned().collect(),
        }
    }

    pub fn of(&self, pointer: Value) -> Value {
        self.roots[pointer.index()].unwrap_or(pointer)
    }

    pub fn is_needed(&self, pointer: Value) -> bool {
        self.is_needed[pointer.index()]
    }

    pub fn is_indexed_or_written(&self, pointer: Value) -> bool {
        self.is_indexed_or_written[pointer.index()]
    }

    pub fn origin(&self, function: &Function, pointer: Value) -> Origin {
        let root = self.of(pointer);
        match function[root].op {
            _ if is_arena(function, root) => Origin::Arena,
            Op::Offset => Origin::Arena,
            Op::Parameter(offset) if (offset as usize) < size_of::<Header>() => Origin::Runtime,
            Op::Parameter(_) | Op::Const(_) => Origin::Host,
            Op::Phi(_) | Op::Select => Origin::Choice,
            ref op if is_variable(op) => Origin::Variable,
            _ => Origin::Unknown,
        }
    }
}

fn is_variable(op: &Op) -> bool {
    matches!(op, Op::Private(_) | Op::Shared(_) | Op::DynamicShared | Op::ParameterAddress)
}
