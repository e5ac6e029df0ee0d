//! The portable form: a work-group runs one block, and each of its sub-groups one warp, whatever their width.
//!
//! On sub-groups of `S`, lane `k * S + j` of a warp is element `k` of work-item `j`. Control flow is linearised, so the
//! whole sub-group comes to each operation that needs it, and nothing depends on how a driver reconverges.
//!
//! | Pass | What it does |
//! |---|---|
//! | `meetings` | Puts a warp barrier wherever lockstep orders memory, and settles what a loop that may wait does |
//! | `returns` | Lets threads that have returned pass the later barriers, as idle lanes |
//! | `scratch` | Moves shared and private memory to global memory, if the device's own cannot hold them |
//! | `gang::linearise` | Turns divergent control flow into masks |
//! | `lanes` | Places the lanes in work-items. `collective` says which branches each may take by itself, `bounds` which need no vote, and `live_lanes` which lanes matter |
//! | `rounds` | Makes warps take turns, if the driver's barriers and scheduling cannot serve |
//! | `groups` | Tells each work-group its block |

mod bounds;
mod collective;
mod groups;
mod lanes;
mod live_lanes;
mod meetings;
mod returns;
mod rounds;
mod scratch;
mod shuffles;

use crate::analysis::Analysed;
use crate::analysis::demands::Demands;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::gang::{Shaped, linearise, versions};
use crate::ssa::*;
use crate::workarounds::vectoriser;
use crate::{BlockShape, Lowered, Observer, Stage, Target, passes, shader};
use rosehip_image::{Dialect, Features, Form, PortableForm, SubGroups, Workarounds};
use rustc_hash::FxHashSet;

/// What is decided before the kernel is written.
#[derive(Clone, Copy)]
struct Plan {
    /// The threads that a sub-group runs.
    lanes: u32,
    sub_groups: SubGroups,
    shape: BlockShape,
    /// A warp that waits must give way, or the others might never run.
    yields: bool,
    /// A warp adds its floats together before it adds them to one word of memory.
    sums_floats: bool,
}

impl Plan {
    fn new(thread: &Analysed, demands: &Demands, target: &Target) -> Self {
        let parts_lanes = target.layout.may_part_lanes && demands.wants_single_lanes();
        let sub_groups = if parts_lanes { SubGroups::NONE } else { target.layout.sub_groups };
        // Work-items that are in no sub-group of ours may still be lanes of one of the driver's.
        let are_independent = sub_groups.width > 1 && !target.has(Workarounds::SERIAL_SUB_GROUPS);
        Self {
            lanes: if parts_lanes { 1 } else { thread.setting.warp_size },
            sub_groups,
            shape: target.shape,
            yields: demands.waiting_loop.is_some() && !are_independent,
            sums_floats: !target.features.contains(Features::FLOAT_ADD),
        }
    }

    /// The lanes that one work-item carries.
    fn elements(self) -> usize {
        self.lanes.div_ceil(self.sub_groups.width) as usize
    }

    /// The work-items of a sub-group that carry any.
    fn items(self) -> u32 {
        self.lanes.min(self.sub_groups.width)
    }

    fn shaped(self, function: Function) -> Shaped {
        Shaped::new(function, &Group::gang(self.lanes, self.shape, &[]))
    }
}

pub fn lower(
    thread: &Analysed,
    callees: &[Function],
    demands: &Demands,
    target: &Target,
    observer: &mut dyn Observer,
) -> Lowered {
    let plan = Plan::new(thread, demands, target);
    let may_trap = thread.function.any(|inst| inst.op == Op::Trap);
    let mut function = meetings::mark(thread, demands, plan.yields);
    observer.function("meetings", Stage::Thread, &function);

    let mut has_divergent_barrier = demands.divergent_barrier.is_some();
    if has_divergent_barrier
        && !may_trap
        && demands.waiting_loop.is_none()
        && let Some(idled) = returns::idle(&function, plan.lanes, plan.shape)
    {
        observer.function("returns", Stage::Thread, &idled);
        function = idled;
        has_divergent_barrier = false;
    }
    let kernel = Kernel { plan, target, demands, may_trap, has_divergent_barrier };
    let functions: Vec<_> = [function].into_iter().chain(callees.iter().cloned()).collect();

    let fits =
        |lowered: &Lowered| shader::local_bytes(&lowered.module.functions[0], target) <= target.layout.local_bytes;
    let in_place =
        (!scratch::is_needed(&thread.function, target)).then(|| kernel.write(functions.clone(), None, observer));
    in_place.filter(fits).unwrap_or_else(|| {
        let mut functions = functions;
        let slot = scratch::relocate(&mut functions, &kernel.plan);
        observer.module("scratch", Stage::Thread, &functions);
        kernel.write(functions, Some(slot), observer)
    })
}

struct Kernel<'a> {
    plan: Plan,
    target: &'a Target,
    demands: &'a Demands,
    may_trap: bool,
    has_divergent_barrier: bool,
}

impl Kernel<'_> {
    /// Takes one thread's functions the rest of the way.
    fn write(
        &self,
        mut functions: Vec<Function>,
        scratch: Option<rosehip_image::ScratchSlot>,
        observer: &mut dyn Observer,
    ) -> Lowered {
        let Self { plan, target, demands, may_trap, .. } = *self;
        let masked = self.linearise(std::mem::take(&mut functions[0]));
        observer.function("linearise", Stage::Masked, &masked);
        let results: Vec<_> = functions.iter().map(|function| &function.signature.results[..]).collect();
        let mut function = lanes::place(&plan.shaped(masked), plan, &results);
        observer.function("sub-groups", Stage::Gang, &function);

        passes::traps::end_blocks(&mut function);
        let mistrusts_barriers =
            self.has_divergent_barrier || may_trap || target.has(Workarounds::UNSKIPPABLE_BARRIERS);
        if function.any(|inst| inst.op == Op::Yield || mistrusts_barriers && inst.op == Op::Barrier) {
            // A shader has little private memory, and the state may hold pointers that need to be generic in memory.
            let may_store = target.dialect == Dialect::OpenCl && !target.has(Workarounds::NO_GENERIC_POINTERS);
            rounds::run(
                &mut function,
                rounds::Options { sub_groups: plan.sub_groups, trusts_barriers: !mistrusts_barriers, may_store },
            );
            observer.function("rounds", Stage::Machine, &function);
        }
        function.retain(|inst| inst.op != Op::Trap);
        let may_end_waits = may_trap && demands.waiting_loop.is_some();
        let draws_tickets = demands.waiting_block.is_some() || may_end_waits;
        groups::find_block(&mut function, draws_tickets, plan.sub_groups);

        let form = PortableForm {
            lanes: plan.lanes,
            sub_groups: plan.sub_groups,
            local_bytes: lay_out(0, function.shared.iter().copied()).1,
            dynamic_shared: function.any(|inst| inst.op == Op::DynamicShared),
            scratch,
            draws_tickets,
            may_end_waits,
        };
        functions[0] = function;
        if target.has(Workarounds::FAULTY_VECTORISER) && plan.sub_groups.width > 1 {
            for function in &mut functions {
                passes::canonical::run(function);
                let regions = &Regions::new(function);
                function.edit(|b| vectoriser::last_counts(b, regions));
            }
        }
        Lowered::new(Form::Portable(form), functions.remove(0), functions)
    }

    fn linearise(&self, function: Function) -> Function {
        let plan = self.plan;
        let thread = plan.shaped(function);
        let mut has_full_version = versions::find(&thread, false);
        // A work-item with one lane has no masks to be spared, and one with many has code enough.
        if !(2..=8).contains(&plan.elements()) {
            has_full_version.iter_mut().for_each(|nodes| nodes.fill(false));
        }
        let options = linearise::Options {
            is_full: plan.shape.holds(plan.lanes) && plan.sub_groups.width <= plan.lanes,
            has_full_version,
            guards_loops: true,
            turns: &vec![None; thread.regions.all.len()],
            broadcasts: &FxHashSet::default(),
        };
        linearise::run(&thread, &options)
    }
}

/// Shows the driver's compiler that a value is the same throughout a sub-group. It then branches on the value, and does
/// not run both ways under masks.
fn as_uniform(b: &mut Builder, value: Value, sub_groups: SubGroups) -> Value {
    if sub_groups.width == 1 {
        return value;
    }
    let first = b.constant(Type::I32, 0);
    b.emit(Op::SubGroupBroadcast, b.ty(value), &[value, first])
}

/// The address of a new variable in local memory.
fn local_variable(b: &mut Builder, slot: Slot) -> Value {
    b.function.shared.push(slot);
    b.at_entry(Op::Shared(b.function.shared.len() as u32 - 1), Type::pointer(Space::Shared))
}

/// The address of an element of an array.
fn element(b: &mut Builder, array: Value, index: Value, bytes: u32) -> Value {
    let index = b.unsigned(index, Type::I64);
    let offset = b.mul(index, u64::from(bytes));
    b.offset(array, offset)
}
