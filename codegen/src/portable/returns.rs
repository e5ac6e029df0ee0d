//! Keeps a kernel's barriers real though some threads return before them, as after `if (i >= n) return;`.
//!
//! Such a thread runs its way out at once, and then comes back as an *idle* thread. It follows the branches and loops
//! that lead to barriers, and passes those. It makes no access, and skips every branch or loop that holds no barrier.
//! What it would have got from those is zero. That is right only if the way to the barriers depends on none of it, so the
//! result is analysed again, and dropped unless the whole block now reaches each barrier together.
//!
//! If every thread is idle, the kernel as written would never have started a later loop, which might not end. So the
//! block votes before each such loop that holds a barrier, and returns if no thread is left.

use super::{element, local_variable};
use crate::BlockShape;
use crate::analysis::cfg::reaching;
use crate::analysis::counted;
use crate::analysis::divergence::Divergence;
use crate::analysis::exits::has_divergent_barrier;
use crate::analysis::regions::{Kind, Node, OUTERMOST, Regions};
use crate::analysis::shape::Group;
use crate::indices::{known_block_size, thread_number, volume};
use crate::passes::{canonical, traps};
use crate::ssa::*;
use rosehip_image::launch::MAX_THREADS;
use rustc_hash::FxHashSet;

/// More ways out than this are left to `rounds`, which keeps the cost linear.
const MOST_WAYS_OUT: usize = 16;

/// What idle threads do on their way through the kernel.
#[derive(Default)]
struct Route {
    /// The blocks that they run.
    blocks: Vec<BlockId>,
    /// From the end of the first block, they go straight to the second, or return.
    skips: Vec<(BlockId, Option<BlockId>)>,
    /// The preheaders of the outermost loops that they enter, and that might not end.
    preheaders: Vec<BlockId>,
}

/// Gives nothing if some barrier would still be divergent.
pub fn idle(source: &Function, lanes: u32, shape: BlockShape) -> Option<Function> {
    let mut function = source.clone();
    let is_idle = function.edit(|b| b.variable(Type::BOOL));
    let mut joins = Vec::new();
    for (number, (from, way_out, way_on)) in ways_out(source)?.into_iter().enumerate() {
        let join = function.split_edge(from, way_on);
        let way_back = function.add_block();
        traps::copy_path(&mut function, from, way_out, way_back);
        function.edit(|b| {
            // No thread is idle before the first way out. Its own condition then serves, and may be a check of bounds.
            if let (0, End::Branch(condition, yes, _)) = (number, &source[from].end) {
                b.switch_to(from);
                let leaves = if *yes == way_out { *condition } else { b.not(*condition) };
                b.set(is_idle, leaves);
            } else {
                b.switch_to(way_back);
                b.set_to(is_idle, 1);
            }
            b.switch_to(way_back);
            b.end(End::Jump(join));
        });
        joins.push(join);
    }
    function.remove_unreachable_blocks();
    add_preheaders(&mut function);
    let route = Route::find(&function, joins)?;
    function.edit(|b| {
        route.skips.into_iter().for_each(|(block, to)| skip(b, is_idle, block, to));
        route.blocks.into_iter().for_each(|block| guard_effects(b, is_idle, block));
    });

    // The analysis could not tell that a vote comes out the same in every warp.
    let mut trial = function.clone();
    finish(&mut trial);
    if has_divergent_barrier(&trial) {
        return None;
    }
    function.edit(|b| route.preheaders.into_iter().for_each(|block| vote(b, is_idle, block, lanes, shape)));
    finish(&mut function);
    Some(function)
}

fn finish(function: &mut Function) {
    function.promote_variables();
    canonical::run(function);
}

/// The branches by which some threads leave all barriers behind: each block, its way out and its way on.
fn ways_out(function: &Function) -> Option<Vec<(BlockId, BlockId, BlockId)>> {
    let regions = Regions::new(function);
    let divergence = Divergence::new(function, &regions, &Group::Block);
    let partly_reached = divergence.partly_reached(&regions);
    let reaches_barrier = reaching(function, |block| function.has_barrier(block));
    let mut found = Vec::new();
    for &block in regions.cfg.order.iter().filter(|&&block| regions.innermost(block) == OUTERMOST) {
        let End::Branch(condition, yes, no) = function[block].end else { continue };
        let parts = partly_reached[block.index()] || !divergence.shape(function, condition).is_uniform();
        match [yes, no].map(|to| reaches_barrier[to.index()]) {
            [false, true] if parts => found.push((block, yes, no)),
            [true, false] if parts => found.push((block, no, yes)),
            _ => {}
        }
    }
    let is_own = |&(_, way_out, _): &(_, _, _)| is_own_path(function, &regions, way_out);
    ((1..=MOST_WAYS_OUT).contains(&found.len()) && found.iter().all(is_own)).then_some(found)
}

/// Whether threads that start at `first` join no others to do anything. They would have to wait for those.
fn is_own_path(function: &Function, regions: &Regions, first: BlockId) -> bool {
    let has_one_way_in = regions.cfg.predecessors(first).len() == 1;
    let mut seen = FxHashSet::default();
    let mut pending = vec![first];
    while let Some(block) = pending.pop() {
        let is_shared = !(has_one_way_in && regions.cfg.dominates(first, block));
        if is_shared && function[block].insts.iter().any(|&value| function[value].has_effect()) {
            return false;
        }
        pending.extend(function[block].end.successors().into_iter().filter(|&to| seen.insert(to)));
    }
    true
}

/// Gives each loop an empty block that is the only way into it.
fn add_preheaders(function: &mut Function) {
    let regions = Regions::new(function);
    for (index, region) in regions.loops() {
        let header = region.header();
        let from_outside = regions.cfg.predecessors(header).iter().filter(|&&from| !regions.contains(index, from));
        function.funnel(&from_outside.map(|&from| (from, header)).collect::<Vec<_>>());
    }
}

impl Route {
    /// Gives nothing if idle threads would come to a loop that they can neither skip nor follow.
    fn find(function: &Function, starts: Vec<BlockId>) -> Option<Self> {
        let regions = &Regions::new(function);
        let reaches_barrier = reaching(function, |block| function.has_barrier(block));
        let holds_barrier = |node: &Node| match node.kind {
            Kind::Block => function.has_barrier(node.block),
            Kind::Loop(inner) => regions.all[inner].blocks.iter().any(|&block| function.has_barrier(block)),
            Kind::Leave => false,
        };
        let may_not_end: FxHashSet<_> = regions
            .loops()
            .filter(|(_, region)| region.blocks.iter().any(|&block| function.has_barrier(block)))
            .filter(|&(index, _)| counted::rounds(function, regions, index).is_none())
            .flat_map(|(_, region)| regions.loops_round(region.header()).map(|outer| regions.all[outer].header()))
            .collect();
        let mut is_reached: FxHashSet<_> = starts.into_iter().collect();
        let mut route = Self::default();
        for &block in &regions.cfg.order {
            if !is_reached.contains(&block) {
                continue;
            }
            route.blocks.push(block);
            let successors = function[block].end.successors();
            if !successors.iter().any(|to| reaches_barrier[to.index()]) {
                route.skips.extend((!successors.is_empty()).then_some((block, None)));
                continue;
            }
            let region = regions.innermost(block);
            let nodes = &regions.all[region].nodes;
            let at = nodes.iter().position(|node| node.block == block).expect("a block is a node of its region");
            let entered = nodes[at].successors.first().copied().filter(|&to| matches!(nodes[to].kind, Kind::Loop(_)));
            let join =
                nodes[entered.unwrap_or(at)].post_dominator.filter(|_| entered.is_some() || successors.len() > 1);
            match (join.filter(|&join| !nodes[at + 1..join].iter().any(holds_barrier)), entered) {
                (Some(join), _) => {
                    route.skips.push((block, Some(nodes[join].block)));
                    is_reached.insert(nodes[join].block);
                }
                (None, Some(inner)) if !holds_barrier(&nodes[inner]) => return None,
                (None, _) => {
                    let needs_vote = |inner: &usize| region == OUTERMOST && may_not_end.contains(&nodes[*inner].block);
                    route.preheaders.extend(entered.filter(needs_vote).map(|_| block));
                    is_reached.extend(successors);
                }
            }
        }
        Some(route)
    }
}

/// Ends `block` with a way to `to`, or to a return, that the threads for which `condition` holds take.
fn branch_off(b: &mut Builder, block: BlockId, to: Option<BlockId>, condition: impl FnOnce(&mut Builder) -> Value) {
    let rest = b.function.split_block(block, b.function[block].insts.len());
    let to = to.unwrap_or_else(|| b.add_block());
    b.switch_to(block);
    let condition = condition(b);
    for phi in b.function.phis(to).collect::<Vec<_>>() {
        let zero = b.constant(b.ty(phi), 0);
        b.add_incoming(phi, b.block(), zero);
    }
    b.end(End::Branch(condition, to, rest));
}

fn skip(b: &mut Builder, is_idle: Variable, block: BlockId, to: Option<BlockId>) {
    match b.function[block].end {
        // One test is cheaper than two, each of which may be a vote.
        End::Branch(condition, yes, no) if to == Some(no) || to == Some(yes) => {
            b.switch_to(block);
            let is_idle = b.get(is_idle);
            let is_active = b.not(is_idle);
            let (enters, inside, join) =
                if to == Some(no) { (condition, yes, no) } else { (b.not(condition), no, yes) };
            let enters = b.and(enters, is_active);
            b.end(End::Branch(enters, inside, join));
        }
        _ => branch_off(b, block, to, |b| b.get(is_idle)),
    }
}

/// Between each two barriers, puts under one test all that an idle thread must not do, and all that depends on that.
fn guard_effects(b: &mut Builder, is_idle: Variable, block: BlockId) {
    let Block { insts, end } = std::mem::take(&mut b.function[block]);
    let stretches: Vec<_> = insts.chunk_by(|&value, _| b.function[value].op != Op::Barrier).collect();
    b.switch_to(block);
    for stretch in stretches {
        let mut guarded = Vec::new();
        let mut is_guarded = FxHashSet::default();
        let mut barrier = None;
        for &value in stretch {
            let inst = &b.function[value];
            let acts = inst.has_effect() || matches!(inst.op, Op::Load(_) | Op::Ballot | Op::Shuffle);
            if inst.op == Op::Barrier {
                barrier = Some(value);
            } else if acts || inst.args.iter().any(|arg| is_guarded.contains(arg)) {
                guarded.push(value);
                is_guarded.insert(value);
            } else {
                append(b, [value]);
            }
        }
        if !guarded.is_empty() {
            let is_idle = b.get(is_idle);
            let is_active = b.not(is_idle);
            b.if_then(is_active, |b| append(b, guarded));
        }
        append(b, barrier);
    }
    let last = b.block();
    end.successors().into_iter().for_each(|to| b.function.move_incoming(to, block, last));
    b.end(end);
}

fn append(b: &mut Builder, values: impl IntoIterator<Item = Value>) {
    let block = b.block();
    b.function[block].insts.extend(values);
}

/// Each warp writes a byte, so that nothing need be cleared first.
fn vote(b: &mut Builder, is_idle: Variable, block: BlockId, lanes: u32, shape: BlockShape) {
    branch_off(b, block, None, |b| {
        let most_warps = shape.threads().unwrap_or(MAX_THREADS).div_ceil(lanes).next_multiple_of(8);
        let bytes = local_variable(b, Slot { bytes: most_warps, align: 8 });
        let is_idle = b.get(is_idle);
        let is_active = b.not(is_idle);
        let active = b.emit(Op::Ballot, Type::I64, &[is_active]);
        let any = b.is_set(active);
        let byte = b.unsigned(any, Type::I8);
        let thread = thread_number(b, shape);
        let warp = b.lshr(thread, u64::from(lanes.ilog2()));
        let own = element(b, bytes, warp, 1);
        b.store(own, byte, Access::aligned(1));
        b.effect(Op::Barrier);

        let size = known_block_size(b, shape);
        let threads = volume(b, size);
        let last_thread = b.sub(threads, 1);
        let last_warp = b.udiv(last_thread, u64::from(lanes));
        let last_warp = b.unsigned(last_warp, Type::I64);
        let mut all = b.constant(Type::I64, 0);
        for first in (0..u64::from(most_warps)).step_by(8) {
            let address = b.offset(bytes, first);
            let word = b.load(Type::I64, address, Access::aligned(8));
            // The bytes of warps that the block lacks are shifted out.
            let last = b.sub(last_warp, first);
            let last = b.least(Compare::ULt, last, 7);
            let lacking = b.xor(last, 7);
            let bits = b.mul(lacking, 8);
            let word = b.shl(word, bits);
            let is_beyond = b.compare(Compare::ULt, last_warp, first);
            let more = b.or(all, word);
            all = b.select(is_beyond, all, more);
        }
        b.compare(Compare::Eq, all, 0)
    });
}
