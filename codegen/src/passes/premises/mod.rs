//! Finds a kernel's [premises](rosehip_image::premises), and folds those that a launch grants.
//!
//! General code takes as arguments what a kernel written for one job would have as constants.
//!
//! | Argument | Why it is worth folding |
//! |---|---|
//! | A stride | Every later pass sees that the accesses are contiguous, which spares a multiplication and a test for each |
//! | The width of a tile | Dividing a thread's index by it gives a fixed pattern of lanes |
//! | The bound of a grid-stride loop | A kernel without the loop need not suspend its gangs, and is a plain map |

mod grid_loops;
mod strides;

use super::specialise::with_constants;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rosehip_image::launch::Header;
use rosehip_image::premises::{Claim, Grants, MAX_PREMISES, Premise};

pub fn find(kernel: &Function) -> Vec<Premise> {
    let order = Cfg::new(kernel).order;
    let bounds = grid_loops::find(kernel, &order).map(|found| found.premise);
    let mut found = Vec::new();
    for premise in strides::find(kernel, &order).into_iter().chain(tile_widths(kernel, &order)).chain(bounds) {
        if !found.contains(&premise) && found.len() < MAX_PREMISES {
            found.push(premise);
        }
    }
    found
}

pub fn fold(kernel: &Function, grants: &Grants) -> Function {
    let mut function = kernel.clone();
    for found in grid_loops::find(kernel, &Cfg::new(kernel).order) {
        if grants.iter().flatten().any(|granted| granted.premise == found.premise) {
            found.leave_after_one_round(&mut function);
        }
    }
    with_constants(&function, |_, inst| {
        let mut own = grants.iter().flatten().filter(|own| about(inst, own.premise.claim) == Some(own.premise));
        own.find_map(|granted| granted.value).map(u64::from)
    })
}

/// Gives nothing unless the instruction reads an integer among the arguments.
fn about(inst: &Inst, claim: Claim) -> Option<Premise> {
    let Op::Parameter(offset) = inst.op else { return None };
    let offset = offset.checked_sub(size_of::<Header>() as u32)?;
    inst.ty.is_integer().then_some(Premise { offset, bytes: inst.ty.bytes() as u8, claim })
}

/// The integer that a value is a conversion of, with no step through fewer than 32 bits.
fn unconverted(function: &Function, mut value: Value) -> Value {
    while let Op::Copy | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc) = function[value].op
        && function[function[value].args[0]].ty.bits() >= 32
    {
        value = function[value].args[0];
    }
    value
}

/// The arguments that divide what follows from a thread's index alone, and is the same in every block.
fn tile_widths(kernel: &Function, order: &[BlockId]) -> Vec<Premise> {
    // For each value that is the same in every block, whether it depends on the thread.
    let mut varies = vec![None; kernel.value_count()];
    let mut found = Vec::new();
    for value in kernel.values_in(order) {
        let inst = &kernel[value];
        let of = |arg: &Value| kernel.constant(*arg).map(|_| false).or(varies[arg.index()]);
        if matches!(inst.op, Op::Binary(op) if op.divides()) && of(&inst.args[0]) == Some(true) {
            found.extend(about(&kernel[unconverted(kernel, inst.args[1])], Claim::PartOfBlock));
        }
        varies[value.index()] = match inst.op {
            Op::ThreadIndex(_) | Op::Lane => Some(true),
            Op::Parameter(_) => Some(false),
            Op::Binary(_) | Op::Cast(_) | Op::Copy => {
                inst.args.iter().try_fold(false, |any, arg| Some(of(arg)? || any))
            }
            _ => None,
        };
    }
    found
}
