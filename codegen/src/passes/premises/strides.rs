//! Finds the arguments that are strides between neighbouring threads. They are nearly always one element, or zero.

use super::about;
use crate::ssa::*;
use rosehip_image::premises::{Claim, MAX_PREMISES, Premise};
use rustc_hash::FxHashSet;

/// How many instructions may lie between an argument and the product that it is a factor of.
const DEPTH: u32 = 4;

pub fn find(kernel: &Function, order: &[BlockId]) -> Vec<Premise> {
    let follows_lanes = follow_lanes(kernel, order);
    let (mut found, mut seen) = (Vec::<Premise>::new(), FxHashSet::default());
    let is_plain = |inst: &&Inst| matches!(inst.op, Op::Load(_) | Op::Store(_));
    for access in kernel.values_in(order).map(|value| &kernel[value]).filter(is_plain) {
        // The address's terms, each with the value that it would have to grow by to reach the next element.
        let mut terms = vec![(access.args[0], u64::from(kernel.accessed_type(access).bytes()))];
        while let Some((term, unit)) = terms.pop() {
            let inst = &kernel[term];
            if !follows_lanes[term.index()] || !seen.insert(term) {
                continue;
            }
            match (&inst.op, &inst.args[..], unscaled(kernel, term, unit)) {
                (.., Some(inner)) => terms.push(inner),
                (Op::Offset | Op::Phi(_) | Op::Binary(Binary::Add | Binary::Sub | Binary::Or), args, _) => {
                    terms.extend(args.iter().map(|&arg| (arg, unit)));
                }
                (Op::Binary(Binary::Mul), factors, _) => {
                    let stride = factors.iter().find_map(|&factor| as_stride(kernel, factor, unit, DEPTH));
                    found.extend(stride.filter(|new| found.iter().all(|old| old.offset != new.offset)));
                    // The other factor counts elements, and may have a stride of its own.
                    terms.extend(factors.iter().filter(|_| stride.is_some()).map(|&factor| (factor, 1)));
                }
                _ => {}
            }
            if found.len() == MAX_PREMISES {
                return found;
            }
        }
    }
    found
}

/// The operand of a conversion, or of a product with a constant, and its own unit.
fn unscaled(function: &Function, value: Value, unit: u64) -> Option<(Value, u64)> {
    let inst = &function[value];
    let factor = match inst.op {
        Op::Copy | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr) => 1,
        Op::Binary(Binary::Mul) => function.constant(inst.args[1])?,
        Op::Binary(Binary::Shl) => 1u64.wrapping_shl(function.constant(inst.args[1])? as u32),
        _ => return None,
    };
    Some((inst.args[0], unit.checked_div(factor)?.max(1)))
}

fn as_stride(function: &Function, value: Value, unit: u64, depth: u32) -> Option<Premise> {
    about(&function[value], Claim::Unit(unit as u8)).or_else(|| {
        let (inner, unit) = unscaled(function, value, unit)?;
        as_stride(function, inner, unit, depth.checked_sub(1)?)
    })
}

/// For each value, whether it is likely to grow from each thread to the next. A remainder is, and a quotient is not.
/// But a thread's index may be shifted by nothing.
fn follow_lanes(kernel: &Function, order: &[BlockId]) -> Vec<bool> {
    let axis = (0..3).map(Op::ThreadIndex).find(|axis| kernel.any(|inst| inst.op == *axis));
    let mut follows = vec![false; kernel.value_count()];
    for value in kernel.values_in(order) {
        let inst = &kernel[value];
        follows[value.index()] = match inst.op {
            Op::Binary(Binary::LShr) if kernel.constant(inst.args[1]).is_none() => {
                matches!(kernel[inst.args[0]].op, Op::ThreadIndex(_)) && follows[inst.args[0].index()]
            }
            Op::Binary(Binary::UDiv | Binary::SDiv | Binary::LShr | Binary::AShr) => false,
            Op::Binary(_) | Op::Offset | Op::Copy | Op::Cast(_) | Op::Phi(_) | Op::Select => {
                inst.args.iter().any(|arg| follows[arg.index()])
            }
            ref op => Some(op) == axis.as_ref(),
        };
    }
    follows
}
