//! The native form: a work-item for each thread, on the driver's own barriers, for a kernel that demands nothing.

mod skips;

use crate::analysis::demands::Demands;
use crate::analysis::regions::Regions;
use crate::analysis::{Analysed, spaces};
use crate::ssa::*;
use crate::workarounds::uniformity;
use crate::{Lowered, Target, shader};
use rosehip_image::{Form, NativeForm, Workarounds};

/// The error says why there is none, as a clause.
pub fn lower(
    thread: &Analysed,
    mut callees: Vec<Function>,
    demands: &Demands,
    target: &Target,
) -> Result<Lowered, String> {
    let Analysed { function: source, regions, divergence, .. } = thread;
    let mixes_spaces = || spaces::escapes(source, Space::Shared) || spaces::escapes(source, Space::Private);
    if let Some(demand) = demands.independent_warps().or(demands.lockstep) {
        return Err(demand.explain(source));
    } else if let Some(question) = source.find(|inst| matches!(inst.op, Op::IsShared | Op::IsPrivate)) {
        return Err(source.locations.cite("it asks at run time which memory a pointer points into", question));
    } else if target.has(Workarounds::NO_GENERIC_POINTERS) && mixes_spaces() {
        return Err("this driver cannot choose a pointer's memory at run time".into());
    } else if let Some(obstacle) = shader::obstacle(source, target) {
        return Err(obstacle.into());
    }

    let mut function = source.clone();
    function.retain(|inst| !matches!(inst.op, Op::Clobber | Op::BriefLock | Op::Trap));

    if target.has(Workarounds::UNSKIPPABLE_BARRIERS) && skips::skips_barriers(&function, regions) {
        return Err("this driver mishandles a barrier that a block may skip".into());
    }
    if target.has(Workarounds::FALSE_UNIFORMITY) {
        if function.any(|inst| inst.op == Op::Barrier) {
            function.edit(|b| uniformity::first_counts(b, regions, divergence));
        }
        function.edit(|b| uniformity::exits(b, regions, &thread.partly_reached));
    }
    for callee in callees.iter_mut().filter(|_| target.has(Workarounds::FALSE_UNIFORMITY)) {
        let regions = &Regions::new(callee);
        callee.edit(|b| uniformity::exits(b, regions, &vec![true; b.function.block_count()]));
    }
    let form = NativeForm { dynamic_shared: source.any(|inst| inst.op == Op::DynamicShared) };
    Ok(Lowered::new(Form::Native(form), function, callees))
}
