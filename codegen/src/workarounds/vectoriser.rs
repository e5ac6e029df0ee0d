//! For [`Workarounds::FAULTY_VECTORISER`]. It is kept out altogether, unless it is how the driver makes sub-groups.
//! Then the pattern that it is known to get wrong is hidden from it.

use super::OptimisationBarrier;
use crate::Target;
use crate::analysis::cfg::Cfg;
use crate::analysis::regions::{Kind, OUTERMOST, Regions};
use crate::analysis::strides::stepping;
use crate::ssa::*;
use rosehip_image::{Form, Workarounds};

/// As the operand of `VecTypeHint`, this tells a driver not to vectorise across work-items.
pub const ALREADY_VECTORS: u32 = 16 << 16 | 5;

pub fn is_kept_out(form: Form, target: &Target) -> bool {
    target.has(Workarounds::FAULTY_VECTORISER) && form.sub_groups().width == 1
}

/// Ends each round of every loop with a volatile load, since SPIR-V has no other way to forbid vectorising it.
pub fn mark_loops(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut word = None;
    function.edit(|b| {
        for latch in cfg.order.iter().flat_map(|&header| cfg.latches(header)) {
            b.switch_to(latch);
            let word =
                *word.get_or_insert_with(|| b.private(Slot { bytes: 4, align: 4 }, Type::pointer(Space::Private)));
            b.load(Type::I32, word, Access { align: 4, volatile: true });
        }
    });
}

/// Where a counter leaves a loop as it was before its last step, takes it from after that step, and steps back. The
/// vectoriser can give the later value for the earlier.
pub fn last_counts(b: &mut Builder, regions: &Regions) {
    let homes = b.function.homes();
    let mut opaque = OptimisationBarrier::default();
    let loops = regions.all[OUTERMOST + 1..].iter();
    for region in loops.filter(|region| !region.nodes.iter().any(|node| matches!(node.kind, Kind::Loop(_)))) {
        let is_fixed = |value: Value| {
            homes.get(value.index()).copied().flatten().is_none_or(|home| !region.blocks.contains(&home))
        };
        for &exit in &region.exits {
            let &[latch] = regions.cfg.predecessors(exit) else { continue };
            for phi in b.function.phis(exit).collect::<Vec<_>>() {
                let counter = b.function[phi].args[0];
                let Some((next, step)) = stepping(&b.function, counter, latch) else { continue };
                if homes[counter.index()] != Some(region.blocks[0]) || !is_fixed(step) {
                    continue;
                }
                let (mut phis, rest): (Vec<_>, Vec<_>) =
                    std::mem::take(&mut b.function[exit].insts).into_iter().partition(|&v| b.function[v].is_phi());
                phis.retain(|&other| other != phi);
                b.function[exit].insts = phis;
                b.switch_to(exit);
                let after = b.emit(Op::Phi(vec![latch]), b.ty(next), &[next]);
                let step = opaque.of(b, step);
                let back = b.negate(step);
                b.function[phi] = Inst { args: [after, back][..].into(), ..b.function[next].clone() };
                b.function[exit].insts.extend([phi].into_iter().chain(rest));
            }
        }
    }
}
