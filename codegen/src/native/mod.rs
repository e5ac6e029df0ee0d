//! The native form: a work-item for each thread, on the driver's own barriers and sub-groups, where those meet the
//! kernel's demands.

mod skips;
mod sub_groups;

use crate::analysis::demands::Demands;
use crate::analysis::{Analysed, spaces};
use crate::ssa::*;
use crate::{Observer, Stage, Variant, disguise, passes};
use rosehip_image::{Form, NativeForm, Warps};

/// A variant for each set of demands that allows one. If the last does not, also the reason, as a clause.
pub fn variants(thread: &Analysed, demands: &[Demands], observer: &mut dyn Observer) -> (Vec<Variant>, Option<String>) {
    let outcomes: Vec<_> = demands.iter().map(|demands| variant(thread, demands, observer)).collect();
    let reason = outcomes.last().and_then(|outcome| outcome.as_ref().err().cloned());
    (outcomes.into_iter().flatten().collect(), reason)
}

fn variant(thread: &Analysed, demands: &Demands, observer: &mut dyn Observer) -> Result<Variant, String> {
    let Analysed { kernel, regions, divergence, .. } = thread;
    let source = &kernel.function;
    if let Some(demand) = demands.independent_warps() {
        return Err(demand.explain(source));
    } else if let Some(question) = source.find(|inst| matches!(inst.op, Op::IsShared | Op::IsPrivate)) {
        return Err(source.locations.cite("it asks at run time which memory a pointer points into", question));
    }
    let (mut function, warps) = if demands.allows_barriers_for_meetings() {
        let mut function = source.clone();
        passes::barriers::at_meetings(&mut function, demands);
        if function.any(|inst| inst.op == Op::Barrier) {
            function.edit(|b| disguise::first_counts(b, regions, divergence));
        }
        function.edit(|b| disguise::inner_loops(b, regions, divergence));
        (function, Warps::Unseen)
    } else {
        sub_groups::lower(thread, demands)?
    };
    function.retain(|inst| !matches!(inst.op, Op::Clobber | Op::Trap));
    disguise::shifted_indices(&mut function);
    function.edit(mark_private_arrays);
    observer.function("native", Stage::Machine, &function);
    let form = NativeForm {
        dynamic_shared: source.any(|inst| inst.op == Op::DynamicShared),
        skips_barriers: skips::skips_barriers(&function, regions),
        mixes_spaces: spaces::escapes(source, Space::Shared) || spaces::escapes(source, Space::Private),
        warps,
    };
    Ok(Variant { form: Form::Native(form), shapes: demands.shapes, function })
}

/// Starts each private array with a byte that differs between threads. Intel's CPU driver loses the zeros, or any other
/// repeated byte, with which all threads fill an array that they write in no other way.
fn mark_private_arrays(b: &mut Builder) {
    b.switch_to(BlockId::ENTRY);
    for array in b.function[BlockId::ENTRY].insts.clone() {
        if matches!(b.function[array].op, Op::Private(_)) {
            let thread = b.at_entry(Op::ThreadIndex(0), Type::I32);
            let byte = b.unsigned(thread, Type::I8);
            b.store(array, byte, Access { align: 1, volatile: true });
        }
    }
}
