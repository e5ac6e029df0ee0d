//! Finds the arguments that switch off a loop which may wait, by being zero.

use super::about;
use crate::analysis::regions::Regions;
use crate::analysis::{facts, waits};
use crate::passes::canonical;
use crate::ssa::*;
use rosehip_image::premises::{Claim, Premise};

pub fn find(kernel: &Function) -> Vec<Premise> {
    if !kernel.any(|inst| matches!(inst.op, Op::Atomic(_))) {
        return Vec::new();
    }
    let mut function = kernel.clone();
    canonical::run(&mut function);
    let regions = Regions::new(&function);
    let guards = |wait: waits::Wait| facts::in_block(&function, &regions.cfg, regions.all[wait.region].header());
    let switch = |fact: facts::Fact| {
        let argument = [fact.left, fact.right].into_iter().find(|&side| function.constant(side).is_none())?;
        let at_zero = [fact.left, fact.right].map(|side| function.constant(side).or((side == argument).then_some(0)));
        let truth = evaluate(&Op::Compare(fact.compare), function[argument].ty, &[at_zero[0]?, at_zero[1]?])?;
        about(&function[argument], Claim::Zero).filter(|_| (truth != 0) != fact.holds)
    };
    waits::find(&function, &regions).into_iter().flat_map(guards).filter_map(switch).collect()
}
