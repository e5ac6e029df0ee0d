//! One thread's code: the kernel as it stands, cut at its stops.

use super::Plan;
use super::board::Board;
use crate::analysis::regions::{Kind, OUTERMOST};
use crate::indices::thread_index;
use crate::ssa::*;
use crate::worker::counters;
use crate::worker::scratch::{GangBytes, Scratch, machine_type};
use crate::worker::suspensions::Suspension;
use rustc_hash::FxHashMap;

/// Which thread runs. These are worked out before each turn, so they need no saving.
#[derive(Clone, Copy)]
pub struct Place {
    pub block: [Value; 3],
    pub index: [Value; 3],
    /// Its number in the block.
    pub number: Value,
    pub warp: Value,
    pub lane: Value,
    /// The address of its warp's scratch memory.
    pub memory: Value,
}

/// A block that edges lead to, and its phis.
#[derive(Clone)]
struct Landing {
    block: BlockId,
    phis: Vec<Value>,
}

pub struct Thread<'a> {
    b: &'a mut Builder,
    plan: &'a Plan<'a>,
    scratch: Scratch<'a>,
    board: Board,
    place: Place,
    /// The number of the round.
    round: Value,
    values: Vec<Option<Value>>,
    /// Where each block of the source starts.
    starts: FxHashMap<BlockId, Landing>,
    /// For the header of each loop that stops after a round, where its back edges lead.
    latches: FxHashMap<BlockId, Landing>,
    stops: Vec<Suspension>,
    /// The block to which a thread goes to return.
    end: BlockId,
}

impl<'a> Thread<'a> {
    /// Writes the kernel from the current block on, and leaves the builder where it returns. Gives its stops in order.
    pub fn run(
        b: &'a mut Builder,
        plan: &'a Plan<'a>,
        scratch: Scratch<'a>,
        board: Board,
        place: Place,
        round: Value,
    ) -> Vec<Suspension> {
        let (values, (starts, latches, stops)) = (vec![None; plan.source.value_count()], Default::default());
        let (first, end) = (b.block(), b.add_block());
        let mut thread = Self { b, plan, scratch, board, place, round, values, starts, latches, stops, end };
        for &block in &plan.regions.cfg.order {
            let start = thread.landing(block);
            plan.source.phis(block).zip(&start.phis).for_each(|(old, &new)| thread.values[old.index()] = Some(new));
            thread.starts.insert(block, start);
        }
        thread.b.function[first].end = End::Jump(thread.starts[&BlockId::ENTRY].block);
        thread.run_region(OUTERMOST);
        thread.b.switch_to(end);
        thread.stops
    }

    /// A new block with the phis of `like`.
    fn landing(&mut self, like: BlockId) -> Landing {
        let (source, block) = (&self.plan.source, self.b.add_block());
        self.b.switch_to(block);
        Landing { block, phis: source.phis(like).map(|phi| self.b.phi(machine_type(source[phi].ty))).collect() }
    }

    fn run_region(&mut self, index: usize) {
        let region = &self.plan.regions.all[index];
        let header = region.blocks[0];
        if self.plan.stops_each_round[index] {
            let latch = self.landing(header);
            self.latches.insert(header, latch);
        }
        for node in &region.nodes {
            match node.kind {
                Kind::Block => self.run_block(node.block),
                Kind::Loop(inner) => self.run_region(inner),
                Kind::Leave => {}
            }
        }
        if let Some(latch) = self.latches.remove(&header) {
            self.b.switch_to(latch.block);
            if let Some(ended) = self.board.ended.filter(|_| self.plan.waits[index]) {
                let has_ended = counters::has_ended(self.b, true);
                self.b.if_then(has_ended, |b| ended.raise(b, self.round));
            }
            self.stop(true);
            let start = &self.starts[&header];
            start.phis.iter().zip(latch.phis).for_each(|(&phi, value)| self.b.add_incoming(phi, self.b.block(), value));
            self.b.end(End::Jump(start.block));
        }
    }

    fn run_block(&mut self, block: BlockId) {
        let source = &self.plan.source;
        self.b.switch_to(self.starts[&block].block);
        for &value in source[block].insts.iter().filter(|&&value| !source[value].is_phi()) {
            self.values[value.index()] = self.run_instruction(value);
        }
        let end = match source[block].end {
            End::Return(_) => End::Jump(self.end),
            End::Jump(to) => End::Jump(self.take_edge(block, to)),
            End::Branch(condition, yes, no) => {
                End::Branch(self.value(condition), self.take_edge(block, yes), self.take_edge(block, no))
            }
            End::Switch(..) => unreachable!("switches arrive as branches"),
        };
        self.b.end(end);
    }

    /// Gives the block that the edge leads to. A loop has its latch only while its own blocks are written.
    fn take_edge(&mut self, from: BlockId, to: BlockId) -> BlockId {
        let (source, landing) = (&self.plan.source, self.latches.get(&to).unwrap_or(&self.starts[&to]).clone());
        for (old, new) in source.phis(to).zip(landing.phis) {
            let value = self.value(source[old].operand_from(from));
            self.b.add_incoming(new, self.b.block(), value);
        }
        landing.block
    }

    fn value(&mut self, value: Value) -> Value {
        let (source, place) = (&self.plan.source, self.place);
        let (op, ty) = (&source[value].op, machine_type(source[value].ty));
        match *op {
            Op::Const(bits) => self.b.constant(ty, bits),
            Op::Parameter(offset) => self.b.parameter(offset as usize, ty),
            Op::ThreadIndex(axis) => place.index[usize::from(axis)],
            Op::BlockIndex(axis) => place.block[usize::from(axis)],
            Op::Lane => place.lane,
            Op::Private(slot) => {
                let first = self.scratch.variable(self.b, place.memory, op);
                let lane = self.b.unsigned(place.lane, Type::I64);
                let offset = self.b.mul(lane, u64::from(self.plan.frame.private_steps[slot as usize]));
                self.b.add(first, offset)
            }
            Op::ParameterAddress | Op::Shared(_) | Op::DynamicShared => self.scratch.variable(self.b, place.memory, op),
            _ => self.values[value.index()].expect("a value is made before it is used"),
        }
    }

    /// Gives nothing for an instruction with no operands: [`Self::value`] works those out again wherever they are used.
    fn run_instruction(&mut self, value: Value) -> Option<Value> {
        let inst = &self.plan.source[value];
        if let (Op::Ballot | Op::Shuffle, Some(exchange)) = (&inst.op, self.board.exchange) {
            let sent = self.value(inst.args[0]);
            let sent = self.b.unsigned(sent, Type::I32);
            exchange.sent.set(self.b, self.place.number, sent);
            self.stop(true);
            let Some(&lane) = inst.args.get(1) else { return Some(exchange.votes.get(self.b, self.place.warp)) };
            let (lane, first) = (self.value(lane), self.b.sub(self.place.number, self.place.lane));
            let lane = self.b.urem(lane, u64::from(self.plan.warp_size));
            let sender = self.b.add(first, lane);
            return Some(exchange.held.get(self.b, sender));
        }
        if let (Op::Trap, Some(ended)) = (&inst.op, self.board.ended) {
            // The block gets no further round, so the thread stays at this stop.
            counters::end_launch(self.b);
            ended.raise(self.b, self.round);
            self.stop(true);
        } else if self.plan.meetings.contains(&value) || inst.op == Op::Barrier {
            self.stop(inst.op != Op::Barrier);
        }
        if inst.args.is_empty() && !matches!(inst.op, Op::Fence(..) | Op::Call(_)) {
            return None;
        }
        let args: Vec<_> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        Some(self.scratch.apply(self.b, self.place.memory, &inst.op, machine_type(inst.ty), &args))
    }

    fn stop(&mut self, yields: bool) {
        self.stops.push(Suspension::new(self.b, yields));
    }
}

impl Place {
    pub fn new(
        b: &mut Builder,
        scratch: Scratch<'_>,
        gang_bytes: GangBytes,
        warp_size: u32,
        block: [Value; 3],
        number: Value,
    ) -> Self {
        let (warp, lane) = (b.udiv(number, u64::from(warp_size)), b.urem(number, u64::from(warp_size)));
        let wide = b.unsigned(warp, Type::I64);
        let offset = b.mul(wide, gang_bytes.0);
        let (memory, index) = (b.add(scratch.first_gang, offset), [0, 1, 2].map(|axis| thread_index(b, number, axis)));
        Self { block, index, number, warp, lane, memory }
    }
}
