//! What a function's own instructions say about calling it.

use crate::ir::{AtomicOp, Module, Opcode, Ordering, Value, space};
use crate::passes::library;
use rosehip_image::primitives::{self, Kind, Primitive};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Body<'c> {
    pub size: usize,
    pub can_be_called: bool,
    /// It may write through a pointer that it was given or has loaded.
    pub writes: bool,
    /// The defined ones, once for each call.
    pub callees: Vec<Value<'c>>,
}

impl<'c> Body<'c> {
    /// `declared` remembers which declared functions a callee may use.
    pub fn new(function: Value<'c>, shared: &SharedUses<'c>, declared: &mut FxHashMap<Value<'c>, Declared>) -> Self {
        let instructions = function.instructions();
        let can_be_called = !shared.users.contains(&function) && !function.value_type().is_variadic();
        let mut body = Self { size: instructions.len(), can_be_called, writes: false, callees: Vec::new() };
        for inst in instructions {
            let mut written = None;
            body.can_be_called &= match (inst.opcode(), inst.callee()) {
                (_, Some(callee)) if !callee.is_function() => false,
                (_, Some(callee)) if callee.is_declaration() => {
                    let kind = *declared.entry(callee).or_insert_with(|| Declared::of(&callee.name()));
                    written = (kind == Declared::Copies).then(|| inst.operand(0));
                    kind == Declared::Plain || written.is_some() && inst.operand(3).integer() == Some(0)
                }
                (_, Some(callee)) => {
                    body.callees.push(callee);
                    true
                }
                (Some(opcode @ (Opcode::LLVMLoad | Opcode::LLVMStore)), _) => {
                    written = (opcode == Opcode::LLVMStore).then(|| inst.operand(1));
                    !inst.is_volatile() && inst.ordering() == Ordering::LLVMAtomicOrderingNotAtomic
                }
                (Some(Opcode::LLVMAtomicRMW), _) => {
                    written = Some(inst.operand(0));
                    let is_relaxed = inst.ordering() == Ordering::LLVMAtomicOrderingMonotonic;
                    is_relaxed && inst.atomic_op() != AtomicOp::LLVMAtomicRMWBinOpXchg && inst.users().is_empty()
                }
                (Some(Opcode::LLVMAlloca), _) => inst.operand(0).integer().is_some(),
                (
                    Some(Opcode::LLVMFence | Opcode::LLVMAtomicCmpXchg | Opcode::LLVMVAArg | Opcode::LLVMIndirectBr),
                    _,
                ) => false,
                _ => true,
            };
            body.writes |= written.is_some_and(|pointer| !is_own(function, pointer));
        }
        body
    }
}

/// Whether a pointer is plainly to a variable, or to the function's own copy of an argument.
fn is_own<'c>(function: Value<'c>, pointer: Value<'c>) -> bool {
    let pointer = pointer.without_casts();
    if pointer.is(Opcode::LLVMGetElementPtr) {
        return is_own(function, pointer.operand(0));
    }
    let is_copy = |(at, parameter)| parameter == pointer && function.parameter_type(at, "byval").is_some();
    pointer.is(Opcode::LLVMAlloca)
        || pointer.is_variable()
        || function.parameters().into_iter().enumerate().any(is_copy)
}

/// What a function with no body means for one that calls it.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Plain,
    /// It writes to its first operand, and its fourth says whether it is volatile.
    Copies,
    ForKernels,
}

impl Declared {
    fn of(name: &str) -> Self {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let is_for_kernels = Primitive::named(name).is_some_and(|primitive| primitive.kind() != Kind::Pure);
        if is_for_kernels || starts(&["llvm.amdgcn.", "llvm.is.constant"]) {
            Self::ForKernels
        } else if starts(&["llvm.memcpy", "llvm.memmove", "llvm.memset"]) {
            Self::Copies
        } else if name == "printf" || starts(&["llvm.", primitives::PREFIX, library::OPENCL]) {
            Self::Plain
        } else {
            Self::ForKernels
        }
    }
}

#[derive(Default)]
pub struct SharedUses<'c> {
    /// The functions that name a shared variable, and those that let its address out.
    users: FxHashSet<Value<'c>>,
    pub escapes: FxHashSet<Value<'c>>,
    /// A constant holds such an address.
    pub escapes_everywhere: bool,
}

impl<'c> SharedUses<'c> {
    pub fn new(module: &Module<'c>) -> Self {
        use Opcode::*;
        let mut uses = Self::default();
        let mut pending = module.variables();
        pending.retain(|variable| variable.ty().space() == Some(space::SHARED));
        let mut seen = FxHashSet::default();
        while let Some(address) = pending.pop() {
            for user in address.users() {
                let escapes = match user.opcode() {
                    Some(LLVMLoad | LLVMICmp) => false,
                    Some(LLVMStore) => user.operand(0) == address,
                    Some(LLVMAtomicRMW | LLVMAtomicCmpXchg) => user.operands()[1..].contains(&address),
                    Some(LLVMCall) => {
                        user.callee().is_none_or(|callee| !callee.is_function() || !callee.is_declaration())
                    }
                    opcode => {
                        let is_address =
                            matches!(opcode, Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMSelect | LLVMPHI));
                        pending.extend(((is_address || !user.is_instruction()) && seen.insert(user)).then_some(user));
                        !is_address
                    }
                };
                if user.is_instruction() {
                    let function = user.block().function();
                    uses.users.insert(function);
                    uses.escapes.extend(escapes.then_some(function));
                } else {
                    uses.escapes_everywhere |= escapes;
                }
            }
        }
        uses
    }
}
