//! Makes each called function depend on nothing but its arguments, and always return.
//!
//! Every form can then treat a call as one more instruction. The kernel alone knows which thread it is, owns all
//! private memory, and traps. A module's functions come before those that they call.

use super::traps;
use crate::ssa::*;
use rosehip_image::launch::MAX_PRIVATE_BYTES;
use rustc_hash::FxHashMap;

/// Lets `extra` add arguments to each call, from the callee's number.
fn extend_calls(function: &mut Function, mut extra: impl FnMut(&mut Builder, usize) -> Vec<Value>) {
    if function.callees().next().is_some() {
        function.expand_values(|b, value| {
            let Op::Call(callee) = b.function[value].op else { return None };
            let args = extra(b, callee as usize);
            b.function[value].args.extend(args);
            None
        });
    }
}

/// Turns each operation of a callee that `is_context` into an argument, which the kernel supplies.
pub fn pass_context(functions: &mut [Function], is_context: impl Fn(&Op) -> bool) {
    let mut contexts = vec![Vec::<Inst>::new(); functions.len()];
    for (number, function) in functions.iter_mut().enumerate().rev() {
        extend_calls(function, |b, callee| contexts[callee].iter().map(|inst| b.copy(inst.clone())).collect());
        if number == 0 {
            return;
        }
        let context = &mut contexts[number];
        let first = function.signature.parameters.len();
        for value in function.values().filter(|&value| is_context(&function[value].op)).collect::<Vec<_>>() {
            let at = context.iter().position(|known| *known == function[value]).unwrap_or(context.len());
            context.extend((at == context.len()).then(|| function[value].clone()));
            function[value].op = Op::Argument((first + at) as u32);
        }
        function.signature.parameters.extend(context.iter().map(|inst| inst.ty));
    }
}

/// The one variable in which all of a function's callees keep theirs, since only one runs at a time.
fn callees_frame(function: &Function, frames: &[Option<Slot>]) -> Option<Slot> {
    let larger = |a: Slot, b: Slot| Slot { bytes: a.bytes.max(b.bytes), align: a.align.max(b.align) };
    function.callees().filter_map(|callee| frames[callee]).reduce(larger)
}

/// For each function, the private memory that it and its callees take, if any. A size beyond the limit is cut short.
pub fn frames(functions: &[Function]) -> Vec<Option<Slot>> {
    let mut frames = vec![None; functions.len()];
    for (number, function) in functions.iter().enumerate().rev() {
        let slots = function.privates.iter().copied().chain(callees_frame(function, &frames));
        let bytes = lay_out(0, slots.clone()).1.min(2 * MAX_PRIVATE_BYTES);
        frames[number] = slots.map(|slot| slot.align).max().map(|align| Slot { bytes, align });
    }
    frames
}

/// Moves the callees' private variables into one of the kernel's, whose address they take.
pub fn pass_frames(functions: &mut [Function]) {
    let frames = frames(functions);
    for (number, function) in functions.iter_mut().enumerate() {
        if let Some(slot) = callees_frame(function, &frames) {
            let frame = Op::Private(function.privates.len() as u32);
            function.privates.push(slot);
            extend_calls(function, |b, callee| {
                Vec::from_iter(frames[callee].map(|_| b.at_entry(frame.clone(), Type::PTR)))
            });
        }
        if number > 0 && frames[number].is_some() {
            let (offsets, _) = lay_out(0, std::mem::take(&mut function.privates));
            let frame = Op::Argument(function.signature.parameters.len() as u32);
            function.signature.parameters.push(Type::PTR);
            function.expand(|b, inst| {
                let Op::Private(slot) = inst.op else { return None };
                let frame = b.at_entry(frame.clone(), Type::PTR);
                Some(b.offset(frame, u64::from(offsets[slot as usize])))
            });
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Traps {
    Never,
    /// Its last result says whether it has.
    Sometimes,
    Always,
}

/// Makes a callee return where it would trap, and its caller trap instead. Drops whatever follows a trap.
pub fn return_traps(functions: &mut [Function]) {
    let mut callees = vec![(Traps::Never, Vec::new()); functions.len()];
    for (number, function) in functions.iter_mut().enumerate().rev() {
        if function.callees().any(|callee| callees[callee].0 != Traps::Never) {
            trap_after_calls(function, &callees);
        }
        traps::end_blocks(function);
        if number > 0 && function.any(|inst| inst.op == Op::Trap) {
            callees[number] = (return_instead(function), function.signature.results.clone());
        }
    }
}

/// `callees` has the types of the results of each function that may trap.
fn trap_after_calls(function: &mut Function, callees: &[(Traps, Vec<Type>)]) {
    let mut results = FxHashMap::<Value, Vec<Value>>::default();
    function.expand_values(|b, value| {
        let Inst { op, args, .. } = b.function[value].clone();
        let callee = match op {
            Op::Field(at) => return results.get(&args[0]).map(|results| results[at as usize]),
            Op::Call(callee) if callees[callee as usize].0 != Traps::Never => callee,
            _ => return None,
        };
        let (traps, types) = &callees[callee as usize];
        let own = b.call(callee, &args, types);
        let has_trapped = if *traps == Traps::Always { b.boolean(true) } else { own[own.len() - 1] };
        b.if_then(has_trapped, |b| b.effect(Op::Trap));
        results.insert(value, own);
        Some(has_trapped)
    });
}

fn return_instead(function: &mut Function) -> Traps {
    let types = function.signature.results.clone();
    function.signature.results.push(Type::BOOL);
    let mut traps = Traps::Always;
    function.edit(|b| {
        for block in crate::analysis::cfg::Cfg::new(&b.function).order {
            let End::Return(tuple) = b.function[block].end else { continue };
            b.switch_to(block);
            let has_trapped = b.function[block].insts.iter().any(|&value| b.function[value].op == Op::Trap);
            let mut results = match tuple {
                Some(tuple) => b.function[tuple].args.to_vec(),
                None => types.iter().map(|&ty| b.constant(ty, 0)).collect(),
            };
            results.push(b.boolean(has_trapped));
            b.give(&results);
            traps = if has_trapped { traps } else { Traps::Sometimes };
        }
    });
    function.retain(|inst| inst.op != Op::Trap);
    traps
}
