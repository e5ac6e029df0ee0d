//! Infers which memory each pointer points into. HIP's pointers are all generic; drivers do best with few that are.

use super::cfg::Cfg;
use crate::ssa::{Builder, Cast, Function, Op, Space, Type, Value};

/// Gives each pointer the narrowest type that holds for it, and answers the questions about spaces that this settles.
///
/// The operands of a phi, select or comparison may then differ in space, and the emitter casts them.
pub fn infer(function: &mut Function) {
    let order = Cfg::new(function).order;
    let values: Vec<_> = order.iter().flat_map(|&block| function[block].insts.clone()).collect();
    let mut spaces: Vec<Option<Space>> = vec![None; function.value_count()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &value in values.iter().filter(|&&value| function[value].ty.space().is_some()) {
            let inst = &function[value];
            let space = match inst.op {
                Op::Private(_) | Op::ParameterAddress => Some(Space::Private),
                Op::Shared(_) | Op::DynamicShared => Some(Space::Shared),
                // The host has no other kind of address to pass.
                Op::Parameter(_) => Some(Space::Global),
                Op::Argument(at) => function.signature.parameters[at as usize].space(),
                Op::Offset | Op::Select | Op::Phi(_) => {
                    let pointers = inst.args.iter().filter(|&&arg| function[arg].ty.space().is_some());
                    // Null is a global address: as a private or shared one, it may be a real variable's.
                    let known = pointers
                        .filter_map(|&arg| function.constant(arg).map_or(spaces[arg.index()], |_| Some(Space::Global)));
                    known.reduce(|a, b| if a == b { a } else { Space::Generic })
                }
                _ => Some(Space::Generic),
            };
            changed |= std::mem::replace(&mut spaces[value.index()], space) != space;
        }
    }
    for &value in &values {
        if let Some(space) = spaces[value.index()] {
            function[value].ty = Type::pointer(space);
        }
        let asked = match function[value].op {
            Op::IsShared => Space::Shared,
            Op::IsPrivate => Space::Private,
            _ => continue,
        };
        if let Some(space) = spaces[function[value].args[0].index()].filter(|&space| space != Space::Generic) {
            let answer = function.make(Op::Const((space == asked).into()), Type::BOOL, &[]);
            function[value].op = Op::Copy;
            function[value].args[0] = answer;
        }
    }
}

/// The same for all of a kernel's functions. A parameter gets the narrowest type that holds for every call.
pub fn infer_across_calls(functions: &mut [Function]) {
    let mut parameters: Vec<_> = functions.iter().map(|own| vec![None; own.signature.parameters.len()]).collect();
    for (number, function) in functions.iter_mut().enumerate() {
        for (ty, space) in function.signature.parameters.iter_mut().zip(&parameters[number]) {
            *ty = space.map_or(*ty, Type::pointer);
        }
        infer(function);
        for inst in function.values().map(|value| &function[value]) {
            let Op::Call(callee) = inst.op else { continue };
            for (known, &arg) in parameters[callee as usize].iter_mut().zip(&inst.args) {
                let space =
                    function[arg].ty.space().map(|space| function.constant(arg).map_or(space, |_| Space::Global));
                *known = if known.is_none() || *known == space { space } else { Some(Space::Generic) };
            }
        }
    }
    let signatures: Vec<_> = functions.iter().map(|function| function.signature.clone()).collect();
    for (function, own) in functions.iter_mut().zip(&signatures).filter(|_| signatures.len() > 1) {
        function.expand_values(|b, value| {
            let types = match b.function[value].op {
                Op::Call(callee) => &signatures[callee as usize].parameters,
                Op::Tuple => &own.results,
                _ => return None,
            };
            let args = b.function[value].args.clone().into_iter().zip(types);
            b.function[value].args = args.map(|(arg, &ty)| converted(b, arg, ty)).collect();
            None
        });
    }
}

/// A value as a type that differs from its own only if both are pointers.
fn converted(b: &mut Builder, value: Value, ty: Type) -> Value {
    match b.known(value) {
        _ if b.ty(value) == ty => value,
        Some(null) => b.constant(ty, null),
        None => {
            let address = b.cast(Cast::PtrToInt, value, Type::I64);
            b.cast(Cast::IntToPtr, address, ty)
        }
    }
}

/// Whether a pointer into `space` may become a generic one anywhere, once spaces have been inferred.
pub fn escapes(function: &Function, space: Space) -> bool {
    function.any(|inst| {
        let is_generic = matches!(inst.op, Op::Cast(Cast::PtrToInt) | Op::Call(_))
            || inst.ty == Type::PTR && !matches!(inst.op, Op::Load(_));
        is_generic && inst.args.iter().any(|&arg| function[arg].ty == Type::pointer(space))
    })
}
