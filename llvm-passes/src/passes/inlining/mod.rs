//! Decides which functions are inlined, and which are really called.
//!
//! A function is called if it is `__noinline__` or cold, or if its copies would make some kernel much longer. So code
//! grows with the source, and not with the call tree.
//!
//! But `codegen` finds what a kernel demands of the execution model in the kernel's own function. So whatever could
//! demand anything is always inlined: barriers, warp operations, fences, volatile accesses, atomics that could poll or
//! release a lock, shared variables, and writes through a pointer that may be to shared memory. So is whatever would be
//! refused unless a constant argument removed it.

mod body;

use crate::error::{BODY, Error};
use crate::ir::{Attribute, Linkage, Module, Place, Type, Value};
use body::{Body, SharedUses};
use rosehip_codegen::{MAX_CALL_VALUES, stored};
use rustc_hash::{FxHashMap, FxHashSet};

/// The instructions that all copies of one function but the first may add to a kernel.
const GROWTH: usize = 1000;
/// A shorter function costs little more than its call.
const SHORTEST_CALLED: usize = 50;
/// How many of clang's instructions are taken to leave one, once they are inlined and tidied.
const RAW_INSTRUCTIONS: usize = 4;
/// A function that may be longer is tidied by itself before it is inlined. Its true size then shows whether the kernel
/// is beyond the limit, before LLVM spends minutes on it.
const LONGEST_GUESS: usize = 100_000;
/// The most copies of a texture's sampler in a kernel. Constant arguments and known modes leave little of each.
const SAMPLER_COPIES: usize = 32;
/// Later passes may yet halve a kernel.
const LONGEST_KERNEL: usize = 2 * stored::MAX_INSTRUCTIONS;

/// Marks a function that is called only for its size.
const IS_LARGE: &str = "rosehip-large";
/// Marks a function of the device library that never waits, and writes only Rosehip's own memory.
pub const IS_SELF_CONTAINED: &str = "rosehip-self-contained";

/// A function with its callees.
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
    is_tidied: bool,
    choice: Choice,
}

#[derive(Default)]
pub struct Choice {
    pub keeps_calls: bool,
    /// A function that was to be called is now to be inlined.
    pub has_changed: bool,
}

/// Marks each function `alwaysinline` or `noinline`. Until the module `is_tidied`, that is only a first guess.
pub fn choose(module: &Module<'_>, is_tidied: bool) -> Result<Choice, Error> {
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
        is_tidied,
        choice: Choice::default(),
    };
    for &kernel in functions.iter().filter(|function| function.linkage() == Linkage::LLVMExternalLinkage) {
        let reached = chooser.count_calls(kernel);
        if is_tidied && (shared.escapes_everywhere || reached.iter().any(|function| shared.escapes.contains(function)))
        {
            chooser.near_shared.extend(reached);
        }
    }
    for function in functions {
        if chooser.decide(function).size > RAW_INSTRUCTIONS * LONGEST_KERNEL && is_tidied {
            return Err(Error::of(function, stored::Error::TooLarge));
        }
    }
    Ok(chooser.choice)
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
        let mut all = Summary {
            size: if was_called || self.is_tidied { size * RAW_INSTRUCTIONS } else { size },
            can_be_called,
            writes,
        };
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
            let goes_last = all.size > RAW_INSTRUCTIONS * LONGEST_GUESS || is_sampler(function);
            let is_deferred = !is_called && !self.is_tidied && goes_last;
            if is_deferred {
                function.add_attribute(Place::Function, Attribute::Text(IS_LARGE));
            }
            let is_called = is_called || is_deferred;
            function.remove_attribute(Place::Function, if is_called { "alwaysinline" } else { "noinline" });
            function.add_attribute(
                Place::Function,
                Attribute::Known(if is_called { "noinline" } else { "alwaysinline" }, 0),
            );
            self.choice.keeps_calls |= is_called;
            self.choice.has_changed |= was_called && !is_called;
            if is_called {
                all.size = RAW_INSTRUCTIONS * (1 + function.parameters().len());
            }
        }
        self.summaries.insert(function, all);
        all
    }

    fn should_call(&self, function: Value<'c>, raw_size: usize) -> bool {
        if function.has_attribute("alwaysinline") || function.name().ends_with(BODY) {
            return false;
        } else if function.has_attribute("cold")
            || function.has_attribute("noinline") && !function.has_attribute(IS_LARGE)
        {
            return true;
        }
        let size = raw_size / RAW_INSTRUCTIONS;
        let copies = self.calls.get(&function).map_or(0, |calls| calls - 1);
        let is_large = match is_sampler(function) {
            true => copies >= SAMPLER_COPIES,
            false => size >= SHORTEST_CALLED && size.saturating_mul(copies) > GROWTH,
        };
        if is_large {
            function.add_attribute(Place::Function, Attribute::Text(IS_LARGE));
        }
        is_large
    }
}

/// The device library's samplers are inlined last, if at all. A program's own function that fetches is then small, and is
/// inlined into its kernel, where a launch can see which texture it reads.
fn is_sampler(function: Value<'_>) -> bool {
    function.name().starts_with("__rosehip_texture_")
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
