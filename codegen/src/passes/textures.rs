//! Puts in the modes of the textures that a launch passes, and folds their fetches down to the one way that is taken.

use super::specialise::with_constants;
use crate::ssa::*;
use crate::target::{KnownTexture, Textures};

pub fn run(functions: &mut [Function], textures: &Textures) {
    functions[0] = with_constants(&functions[0], |b, inst| {
        let is_word = matches!(inst.op, Op::Load(_)) && inst.ty == Type::I32;
        let handle = is_word.then(|| inst.args[0])?;
        let known = textures.iter().flatten().find(|known| has_handle(known, &b.function, handle))?;
        Some(known.modes.into())
    });
    // A kernel with many fetches calls one copy of the sampler. Callers come before their callees.
    for number in 1..functions.len() {
        let constants = constant_arguments(functions, number);
        functions[number] = with_constants(&functions[number], |_, inst| match inst.op {
            Op::Argument(at) => *constants.get(at as usize)?,
            _ => None,
        });
    }
}

pub fn has_handle(texture: &KnownTexture, function: &Function, pointer: Value) -> bool {
    match function[pointer].op {
        Op::Parameter(offset) => function[pointer].ty.bytes() == 8 && offset as usize == texture.in_parameter(),
        Op::Cast(Cast::IntToPtr) => has_handle(texture, function, function[pointer].args[0]),
        _ => false,
    }
}

/// For each of a function's arguments, the 32-bit number that every call passes.
fn constant_arguments(functions: &[Function], callee: usize) -> Vec<Option<u64>> {
    let calls = functions.iter().flat_map(|caller| {
        let constant = move |&arg: &Value| caller.constant(arg).filter(|_| caller[arg].ty == Type::I32);
        let calls = caller.values().filter(move |&value| caller[value].op == Op::Call(callee as u32));
        calls.map(move |call| caller[call].args.iter().map(constant).collect::<Vec<_>>())
    });
    calls
        .reduce(|all, own| all.into_iter().zip(own).map(|(all, own)| all.filter(|_| all == own)).collect())
        .unwrap_or_default()
}
