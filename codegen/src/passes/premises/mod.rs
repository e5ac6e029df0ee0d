//! Finds a kernel's [premises](rosehip_image::premises), and folds those that a launch grants.
//!
//! General code takes as arguments what a kernel written for one job would have as constants.
//!
//! | Argument | Why it is worth folding |
//! |---|---|
//! | A stride | Every later pass sees that the accesses are contiguous, which spares a multiplication and a test for each |
//! | The width of a tile | Dividing a thread's index by it gives a fixed pattern of lanes |
//! | The bound of a grid-stride loop | A kernel without the loop need not suspend its gangs, and is a plain map |
//! | One that switches off a lock | A kernel that cannot wait needs no scheduler, and its workers take many blocks at a time |

mod grid_loops;
mod strides;
mod switches;
mod widths;

use super::specialise::with_constants;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rosehip_image::launch::Header;
use rosehip_image::premises::{Claim, Grants, MAX_PREMISES, Premise};

pub fn find(kernel: &Function) -> Vec<Premise> {
    let order = Cfg::new(kernel).order;
    let bounds = grid_loops::find(kernel, &order).map(|found| found.premise);
    let mut found = Vec::new();
    for premise in strides::find(kernel, &order)
        .into_iter()
        .chain(widths::find(kernel, &order))
        .chain(bounds)
        .chain(switches::find(kernel))
    {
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
