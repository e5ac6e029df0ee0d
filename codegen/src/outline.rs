//! Cuts a long function into pieces that it calls, since drivers take more than linear time to build one.
//!
//! A *piece* is a run of blocks in reverse post-order that is entered only at its first. All its ways out are led
//! through one last block. The values that cross its borders pass through a private variable of the caller, the
//! *frame*, whose address is its only parameter. So a call costs the same however many values are live.

use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use crate::worker::spill::Slots;
use rosehip_image::FormKind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// A function with no more instructions and blocks than this is left whole. A GPU pays more for calls and for memory.
const LONGEST_ON_A_CPU: usize = 6000;
const LONGEST_ON_A_GPU: usize = 24_000;
/// A piece is long enough for its call to cost little.
const PIECE_SIZES: std::ops::RangeInclusive<usize> = 400..=1000;
/// A piece can end only between blocks, so these are first made short.
const LONGEST_BLOCK: usize = 100;

struct Piece {
    /// The first has one predecessor and no phis. The last has only phis, and jumps out.
    blocks: Vec<BlockId>,
    /// The block that jumps to the first.
    before: BlockId,
}

impl Piece {
    fn last(&self) -> BlockId {
        self.blocks[self.blocks.len() - 1]
    }
}

/// A block that a pass has emptied counts for nothing.
fn size(function: &Function, block: BlockId) -> usize {
    function[block].insts.len() + usize::from(!matches!(function[block].end, End::Return(None)))
}

pub fn is_too_long(function: &Function, form: FormKind) -> bool {
    let longest = if form == FormKind::Block { LONGEST_ON_A_CPU } else { LONGEST_ON_A_GPU };
    function.block_ids().map(|block| size(function, block)).sum::<usize>() > longest
}

/// A function's pieces follow it in the module, so that callers still come first.
pub fn run(module: &mut Module, form: FormKind) {
    let functions = &mut module.functions;
    for number in (0..functions.len()).rev() {
        let function = &mut functions[number];
        if !is_too_long(function, form) {
            continue;
        }
        let pieces = prepare(function);
        if pieces.is_empty() {
            continue;
        }
        let frame = pass_through_frame(function, &pieces);
        for function in functions.iter_mut() {
            function.change_operations(|inst| match inst.op {
                Op::Call(callee) if callee as usize > number => Some(Op::Call(callee + pieces.len() as u32)),
                _ => None,
            });
        }
        let numbers = number as u32 + 1..;
        let outline = |(own, piece)| extract(&mut functions[number], piece, own, frame);
        let outlined: Vec<_> = numbers.zip(&pieces).map(outline).collect();
        functions.splice(number + 1..number + 1, outlined);
    }
}

fn prepare(function: &mut Function) -> Vec<Piece> {
    shorten_blocks(function);
    let pieces: Vec<_> = find_runs(function).into_iter().filter_map(|run| enclose(function, run)).collect();
    let cfg = Cfg::new(function);
    if function.demote(&cfg, |home, at| !cfg.dominates(home, at)) {
        pieces.iter().for_each(|piece| clear_variables(function, piece));
        function.promote_variables();
    }
    for piece in &pieces {
        function.split_block(piece.last(), function.phis(piece.last()).count());
    }
    pieces
}

/// A piece's one way out hides that a value is made before each use. Unless its variable is cleared on the way in, the
/// value seems to come from an earlier round, and goes round every loop that holds the piece.
fn clear_variables(function: &mut Function, piece: &Piece) {
    let sets =
        Vec::from_iter(function.values_in(&piece.blocks).filter(|&value| matches!(function[value].op, Op::Set(_))));
    let clear = |set: Value| {
        let zero = function.make(Op::Const(0), function[function[set].args[0]].ty, &[]);
        function.make(function[set].op.clone(), Type::VOID, &[zero])
    };
    let clears = Vec::from_iter(sets.into_iter().map(clear));
    function[piece.blocks[0]].insts.splice(..0, clears);
}

/// Spills the values that cross a border. Gives the frame's address.
fn pass_through_frame(function: &mut Function, pieces: &[Piece]) -> Value {
    let frame = function.make(Op::Private(function.privates.len() as u32), Type::pointer(Space::Private), &[]);
    let mut owners = vec![None; function.block_count()];
    for (number, piece) in pieces.iter().enumerate() {
        piece.blocks.iter().for_each(|block| owners[block.index()] = Some(number));
    }
    let borders = &Borders { owners, homes: function.homes() };
    let order = Cfg::new(function).order;
    let crossing =
        |&block: &BlockId| function.uses_in(block).into_iter().filter(move |&value| borders.crosses(value, block));
    let crossing: BTreeSet<_> = order.iter().flat_map(crossing).collect();
    let (slots, bytes) = Slots::new(function, crossing.clone(), &frame, 0);
    let mut spill = Spill { borders, slots };
    function.rewrite(&order, &mut spill);
    // A piece spills at its end, and not in every round of its loops.
    function.edit(|b| {
        for (value, owner) in crossing.into_iter().filter_map(|value| Some((value, borders.owner(value)?))) {
            b.switch_to(pieces[owner].last());
            spill.slots.save(b, value, value);
        }
    });
    function.privates.push(Slot { bytes: bytes.max(1), align: LINE });
    function[BlockId::ENTRY].insts.insert(0, frame);
    frame
}

struct Borders {
    /// For each block, the piece that holds it.
    owners: Vec<Option<usize>>,
    homes: Vec<Option<BlockId>>,
}

impl Borders {
    fn owner(&self, value: Value) -> Option<usize> {
        self.owners[self.homes[value.index()]?.index()]
    }

    fn crosses(&self, value: Value, user: BlockId) -> bool {
        self.homes[value.index()].is_some() && self.owner(value) != self.owners[user.index()]
    }
}

struct Spill<'a> {
    borders: &'a Borders,
    slots: Slots<'a, Value>,
}

impl Rewrite for Spill<'_> {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        if self.borders.crosses(value, b.block()) { self.slots.restore(b, value) } else { value }
    }

    fn defined(&mut self, b: &mut Builder, value: Value) {
        if self.slots.holds(value) && self.borders.owner(value).is_none() {
            self.slots.save(b, value, value);
        }
    }
}

/// Also gives phis a block of their own, after which a piece can start.
fn shorten_blocks(function: &mut Function) {
    for block in Cfg::new(function).order {
        let phis = function.phis(block).count();
        let mut end = function[block].insts.len();
        let mut has_loose_field = false;
        for at in (phis..end).rev() {
            // A call stays with its results.
            match function[function[block].insts[at]].op {
                Op::Field(_) => has_loose_field = true,
                Op::Call(_) => has_loose_field = false,
                _ => {}
            }
            let is_due = end - at >= LONGEST_BLOCK || at == phis && phis > 0;
            if is_due && !has_loose_field {
                function.split_block(block, at);
                end = at;
            }
        }
    }
}

/// Whether a block would do the same in another function.
fn can_move(function: &Function, block: BlockId) -> bool {
    let is_fixed = |inst: &Inst| match inst.op {
        Op::Fence(..) | Op::ReadClock | Op::Call(_) => false,
        Op::Shuffle | Op::SubGroupReduce(_) | Op::SubGroupAny | Op::SubGroupBroadcast | Op::Tuple => true,
        // Images are parameters of the kernel.
        Op::Sample { .. } => true,
        _ => inst.args.is_empty(),
    };
    let Block { insts, end } = &function[block];
    block != BlockId::ENTRY && !matches!(end, End::Return(_)) && !insts.iter().any(|&value| is_fixed(&function[value]))
}

/// The blocks of each piece. Each is the longest run that starts where it does.
fn find_runs(function: &Function) -> Vec<Vec<BlockId>> {
    let cfg = Cfg::new(function);
    let movable: Vec<_> = cfg.order.iter().map(|&block| can_move(function, block)).collect();
    let mut runs = Vec::new();
    let mut start = 0;
    while start < cfg.order.len() {
        let first = cfg.order[start];
        let can_start = function.phis(first).next().is_none() && cfg.latches(first).next().is_none();
        match can_start.then(|| end_of_run(function, &cfg, &movable, start)).flatten() {
            Some(end) => {
                runs.push(cfg.order[start..end].to_vec());
                start = end;
            }
            None => start += 1,
        }
    }
    runs
}

fn end_of_run(function: &Function, cfg: &Cfg, movable: &[bool], start: usize) -> Option<usize> {
    let mut total = 0;
    // The last place from which an edge leads into the run.
    let mut reach = start;
    let mut end = None;
    for (place, &block) in cfg.order.iter().enumerate().skip(start) {
        total += size(function, block);
        let sources = || cfg.predecessors(block).iter().map(|&from| cfg.place(from)).filter(|_| place > start);
        if !movable[place] || total > *PIECE_SIZES.end() || sources().any(|source| source < start) {
            break;
        }
        reach = sources().fold(reach, usize::max);
        // The next piece needs the way into a loop, if it is to hold that.
        let precedes_loop = cfg.order.get(place + 1).is_some_and(|&next| cfg.latches(next).next().is_some());
        if reach <= place && PIECE_SIZES.contains(&total) && !precedes_loop {
            end = Some(place + 1);
        }
    }
    end
}

/// Gives a run one way in and one way out, unless it has none. Its last block may still hold more than phis.
fn enclose(function: &mut Function, mut blocks: Vec<BlockId>) -> Option<Piece> {
    let before = blocks[0];
    let inside: FxHashSet<_> = blocks.iter().copied().collect();
    let exits = |function: &Function, from: BlockId| {
        function[from].end.successors().into_iter().filter(|to| !inside.contains(to)).map(move |to| (from, to))
    };
    blocks.iter().flat_map(|&from| exits(function, from)).next()?;
    blocks[0] = function.split_block(before, 0);
    let edges: Vec<_> = blocks.iter().flat_map(|&from| exits(function, from)).collect();
    let count = function.block_count();
    let last = function.funnel(&edges);
    blocks.extend(function.blocks_from(count).take_while(|&block| block <= last));
    Some(Piece { blocks, before })
}

/// Moves a piece into a new function, and calls that by `number`.
fn extract(function: &mut Function, piece: &Piece, number: u32, frame: Value) -> Function {
    let mut b = Builder::default();
    let blocks: FxHashMap<_, _> = piece.blocks.iter().map(|&block| (block, b.add_block())).collect();
    let mut values = FxHashMap::from_iter([(frame, b.add_parameter(function[frame].ty))]);
    b.end(End::Jump(blocks[&piece.blocks[0]]));
    let mut outlined = b.function;
    outlined.locations = function.locations.tables();
    let call = function.make(Op::Call(number), Type::TUPLE, &[frame]);
    function[piece.before].insts.push(call);
    function[piece.before].end = std::mem::take(&mut function[piece.last()].end);

    for block in &piece.blocks {
        let Block { insts, mut end } = std::mem::take(&mut function[*block]);
        let mut renamed = |outlined: &mut Function, value: Value| {
            *values.entry(value).or_insert_with(|| outlined.make(function[value].op.clone(), function[value].ty, &[]))
        };
        for value in insts {
            let copy = renamed(&mut outlined, value);
            outlined[copy].args = function[value].args.iter().map(|&arg| renamed(&mut outlined, arg)).collect();
            if let Op::Phi(sources) = &mut outlined[copy].op {
                sources.iter_mut().for_each(|source| *source = blocks[source]);
            }
            outlined.locations.set(copy, function.locations.get(value));
            outlined[blocks[block]].insts.push(copy);
        }
        end.operand_mut().into_iter().for_each(|operand| *operand = renamed(&mut outlined, *operand));
        end.successors_mut().into_iter().for_each(|to| *to = blocks[to]);
        outlined[blocks[block]].end = end;
    }
    outlined
}
