//! For [`Workarounds::EAGER_INLINING`](rosehip_image::Workarounds::EAGER_INLINING): vectors, and results that are
//! more than one scalar, pass through the caller's private memory.

use crate::ssa::*;
use rustc_hash::FxHashMap;

const POINTER: Type = Type::pointer(Space::Private);

/// Where a function's values lie in the buffer that is its last parameter. Results take the place of arguments.
struct Buffer {
    /// Nothing for one that is still passed as a value.
    arguments: Vec<Option<u32>>,
    results: Vec<u32>,
    bytes: u32,
}

impl Buffer {
    fn new(signature: &Signature) -> Option<Self> {
        let is_vector = |ty: &Type| ty.lanes > 1;
        let Signature { parameters, results, .. } = signature;
        if results.len() < 2 && !parameters.iter().chain(results).any(is_vector) {
            return None;
        }
        let (offsets, arguments_end) = lay_out(0, parameters.iter().copied().filter(is_vector).map(Slot::of));
        let mut offsets = offsets.into_iter();
        let arguments = parameters.iter().map(|ty| is_vector(ty).then(|| offsets.next())?).collect();
        let (results, results_end) = lay_out(0, results.iter().copied().map(Slot::of));
        Some(Self { arguments, results, bytes: arguments_end.max(results_end) })
    }
}

fn store(b: &mut Builder, buffer: Value, offset: u32, value: Value) {
    let address = b.offset(buffer, u64::from(offset));
    b.spill(address, value);
}

fn load(b: &mut Builder, buffer: Value, offset: u32, ty: Type) -> Value {
    let address = b.offset(buffer, u64::from(offset));
    b.reload(ty, address)
}

pub fn narrow(module: &mut Module) {
    let buffers: Vec<_> = module.functions.iter().map(|function| Buffer::new(&function.signature)).collect();
    for (function, own) in module.functions.iter_mut().zip(&buffers) {
        if let Some(own) = own {
            in_callee(function, own);
        }
        if let Some(bytes) = function.callees().filter_map(|callee| Some(buffers[callee].as_ref()?.bytes)).max() {
            in_caller(function, &buffers, Slot { bytes, align: LINE });
        }
    }
}

fn in_callee(function: &mut Function, own: &Buffer) {
    let is_kept = |at: usize| own.arguments[at].is_none();
    let kept_before = |at: usize| (0..at).filter(|&at| is_kept(at)).count() as u32;
    let old = std::mem::take(&mut function.signature);
    let kept = old.parameters.iter().enumerate().filter(|&(at, _)| is_kept(at)).map(|(_, &ty)| ty);
    function.signature.parameters = kept.chain([POINTER]).collect();
    let buffer = Op::Argument(kept_before(old.parameters.len()));
    function.expand(|b, inst| match inst.op {
        Op::Argument(at) => Some(match own.arguments[at as usize] {
            Some(offset) => {
                let buffer = b.at_entry(buffer.clone(), POINTER);
                load(b, buffer, offset, inst.ty)
            }
            None => b.at_entry(Op::Argument(kept_before(at as usize)), inst.ty),
        }),
        Op::Tuple => {
            let buffer = b.at_entry(buffer.clone(), POINTER);
            inst.args.iter().zip(&own.results).for_each(|(&result, &offset)| store(b, buffer, offset, result));
            Some(buffer)
        }
        _ => None,
    });
    for block in function.block_ids() {
        if let End::Return(results) = &mut function[block].end {
            *results = None;
        }
    }
}

/// One buffer serves all of a function's calls, since results are read at once.
fn in_caller(function: &mut Function, buffers: &[Option<Buffer>], slot: Slot) {
    let variable = Op::Private(function.privates.len() as u32);
    function.privates.push(slot);
    let mut calls = FxHashMap::<Value, &Buffer>::default();
    function.expand_values(|b, value| {
        let Inst { op, ty, args } = b.function[value].clone();
        let layout = match op {
            Op::Call(callee) => buffers[callee as usize].as_ref()?,
            Op::Field(_) => calls.get(&args[0])?,
            _ => return None,
        };
        let buffer = b.at_entry(variable.clone(), POINTER);
        if let Op::Field(at) = op {
            return Some(load(b, buffer, layout.results[at as usize], ty));
        }
        calls.insert(value, layout);
        b.function[value].args.clear();
        for (arg, offset) in args.into_iter().zip(&layout.arguments) {
            match *offset {
                Some(offset) => store(b, buffer, offset, arg),
                None => b.function[value].args.push(arg),
            }
        }
        b.function[value].args.push(buffer);
        None
    });
}
