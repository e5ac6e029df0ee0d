//! Decides which functions are inlined, and which are really called.
//!
//! A function is called if it is `__noinline__` or cold, or if its copies would make some kernel much longer. So code
//! grows with the source, and not with the call tree.
//!
//! But `codegen` finds what a kernel demands of the execution model in the kernel's own function. So whatever could
//! demand anything is always inlined: barriers, warp operations, fences, volatile accesses, atomics that could poll or
//! release a lock, shared variables, and writes through a pointer that may be to shared memory. So is whatever would be
//! refused unless a constant argument removed it.

use super::library;
use crate::error::BODY;
use crate::ir::{AtomicOp, Attribute, Linkage, Module, Opcode, Ordering, Place, Type, Value, space};
use rosehip_codegen::MAX_CALL_VALUES;
use rosehip_image::primitives::{self, Kind, Primitive};
use rustc_hash::{FxHashMap, FxHashSet};

/// The instructions that all copies of one function but the first may add to a kernel.
const GROWTH: usize = 1000;
/// A shorter function costs little more than its call.
const SHORTEST_CALLED: usize = 50;
/// How many of clang's instructions are taken to leave one, once they are inlined and tidied.
const UNTIDINESS: usize = 4;

/// Marks a function that is called only for its size.
const IS_LARGE: &str = "rosehip-large";
/// Marks a function of the device library that never waits, and writes only Rosehip's own memory.
pub const IS_SELF_CONTAINED: &str = "rosehip-self-contained";

/// What one function's own instructions show.
struct Body<'c> {
    size: usize,
    can_be_called: bool,
    /// It may write through a pointer that it was given or has loaded.
    writes: bool,
    /// The defined ones, once for each call.
    callees: Vec<Value<'c>>,
}

/// The same, with its callees.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// What a call of it adds to the caller.
    size: usize,
    can_be_called: bool,
    writes: bool,
}

struct Chooser<'c> {
    bodies: FxHashMap<Value<'c>, Body<'c>>,
    /// For each function, the most calls of it that any one kernel reaches.
    calls: FxHashMap<Value<'c>, usize>,
    /// The functions to which some kernel may hand a pointer to shared memory.
    near_shared: FxHashSet<Value<'c>>,
    summaries: FxHashMap<Value<'c>, Summary>,
    choice: Choice,
}

#[derive(Default)]
pub struct Choice {
    pub keeps_calls: bool,
    /// A function that was to be called is now to be inlined.
    pub has_changed: bool,
}

/// Marks each function `alwaysinline` or `noinline`. Until the module `is_tidied`, that is only a first guess.
pub fn choose(module: &Module<'_>, is_tidied: bool) -> Choice {
    let shared = SharedUses::new(module);
    let mut functions = module.functions();
    functions.retain(|function| !function.is_declaration());
    let mut declared = FxHashMap::default();
    let bodies = functions.iter().map(|&function| (function, Body::new(function, &shared, &mut declared))).collect();
    let mut chooser = Chooser {
        bodies,
        calls: FxHashMap::default(),
        near_shared: FxHashSet::default(),
        summaries: FxHashMap::default(),
        choice: Choice::default(),
    };
    for &kernel in functions.iter().filter(|function| function.linkage() == Linkage::LLVMExternalLinkage) {
        let reached = chooser.count_calls(kernel);
        if is_tidied && (shared.escapes_everywhere || reached.iter().any(|function| shared.escapes.contains(function)))
        {
            chooser.near_shared.extend(reached);
        }
    }
    functions.into_iter().for_each(|function| _ = chooser.decide(function));
    chooser.choice
}

impl<'c> Chooser<'c> {
    /// Gives the functions that a kernel reaches, and itself.
    fn count_calls(&mut self, kernel: Value<'c>) -> Vec<Value<'c>> {
        let mut counts = FxHashMap::from_iter([(kernel, 1)]);
        let mut pending = vec![kernel];
        while let Some(function) = pending.pop() {
            for &callee in &self.bodies[&function].callees {
                let count = counts.entry(callee).or_default();
                *count += 1;
                pending.extend((*count == 1).then_some(callee));
            }
        }
        for (&function, &count) in &counts {
            let most = self.calls.entry(function).or_default();
            *most = count.max(*most);
        }
        counts.into_keys().collect()
    }

    fn decide(&mut self, function: Value<'c>) -> Summary {
        if let Some(&known) = self.summaries.get(&function) {
            return known;
        }
        // This is what a cycle finds, so recursion is never called.
        self.summaries.insert(function, Summary::default());
        let was_called = function.has_attribute("noinline");
        let &Body { size, can_be_called, writes, ref callees } = &self.bodies[&function];
        let mut all = Summary { size: if was_called { size * UNTIDINESS } else { size }, can_be_called, writes };
        for callee in callees.clone() {
            let callee = self.decide(callee);
            all.size = all.size.saturating_add(callee.size);
            all.can_be_called &= callee.can_be_called;
            all.writes |= callee.writes;
        }
        all.can_be_called &= !(all.writes && self.near_shared.contains(&function));
        if function.has_attribute(IS_SELF_CONTAINED) {
            all = Summary { can_be_called: true, writes: false, ..all };
        }

        if function.linkage() != Linkage::LLVMExternalLinkage {
            let is_called = all.can_be_called && has_short_signature(function) && self.should_call(function, all.size);
            function.remove_attribute(Place::Function, if is_called { "alwaysinline" } else { "noinline" });
            function.add_attribute(
                Place::Function,
                Attribute::Known(if is_called { "noinline" } else { "alwaysinline" }, 0),
            );
            self.choice.keeps_calls |= is_called;
            self.choice.has_changed |= was_called && !is_called;
            if is_called {
                all.size = UNTIDINESS * (1 + function.parameters().len());
            }
        }
        self.summaries.insert(function, all);
        all
    }

    fn should_call(&self, function: Value<'c>, untidy_size: usize) -> bool {
        if function.has_attribute("alwaysinline") || function.name().ends_with(BODY) {
            return false;
        } else if function.has_attribute("cold")
            || function.has_attribute("noinline") && !function.has_attribute(IS_LARGE)
        {
            return true;
        }
        let size = untidy_size / UNTIDINESS;
        let copies = self.calls.get(&function).map_or(0, |calls| calls - 1);
        let is_large = size >= SHORTEST_CALLED && size.saturating_mul(copies) > GROWTH;
        if is_large {
            function.add_attribute(Place::Function, Attribute::Text(IS_LARGE));
        }
        is_large
    }
}

fn has_short_signature(function: Value<'_>) -> bool {
    fn words(ty: Type<'_>) -> usize {
        match ty.members() {
            Some(count) if count > MAX_CALL_VALUES as u64 => MAX_CALL_VALUES + 1,
            Some(count) => (0..count).map(|at| words(ty.member(at))).sum(),
            None => ty.integer_bits().map_or(1, |bits| bits.div_ceil(64) as usize),
        }
    }
    let parameters: usize = function.parameters().into_iter().map(|parameter| words(parameter.ty())).sum();
    parameters.max(words(function.value_type().result())) <= MAX_CALL_VALUES
}

impl<'c> Body<'c> {
    /// `declared` remembers which declared functions a callee may use.
    fn new(function: Value<'c>, shared: &SharedUses<'c>, declared: &mut FxHashMap<Value<'c>, Declared>) -> Self {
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
enum Declared {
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
struct SharedUses<'c> {
    /// The functions that name a shared variable, and those that let its address out.
    users: FxHashSet<Value<'c>>,
    escapes: FxHashSet<Value<'c>>,
    /// A constant holds such an address.
    escapes_everywhere: bool,
}

impl<'c> SharedUses<'c> {
    fn new(module: &Module<'c>) -> Self {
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
