//! Places a warp's lanes in the work-items of a sub-group.
//!
//! It keeps the control flow. A work-item holds a varying value as one scalar for each of its lanes, and a mask as one
//! boolean for each. The result obeys [`Stage::Gang`](crate::Stage::Gang).
//!
//! Of a strided or uniform value it holds only the *base*, which is lane 0's. A use adds the work-item's own steps. So the
//! driver sees what is uniform, and that an address is a uniform one plus the lane. From an index that it had to widen, it
//! could prove neither.

use super::Plan;
use super::bounds::Bounds;
use super::collective::{Collective, carrying_phi};
use super::live_lanes::LiveLanes;
use super::shuffles::Shuffler;
use crate::analysis::residues::Residues;
use crate::analysis::shape::Shape;
use crate::gang::Shaped;
use crate::indices::{known_block_size, thread_index, volume};
use crate::routines::lanewise::Action;
use crate::ssa::*;
use crate::worker::scratch::divide;
use rustc_hash::{FxHashMap, FxHashSet};

/// Which lanes a work-item carries.
#[derive(Clone, Copy)]
pub struct Seat {
    /// Its first lane's number in the warp, and in the block.
    pub lane: Value,
    pub thread: Value,
    /// The number in the block of the warp's lane 0.
    pub leader: Value,
    /// A sub-group that is wider than a warp has work-items that only mirror others.
    pub is_in_warp: Value,
}

struct Placer<'a> {
    b: Builder,
    source: &'a Shaped,
    plan: Plan,
    collective: Collective,
    live: LiveLanes<'a>,
    seat: Seat,
    shuffler: Shuffler<'a>,
    /// The atomic additions that are made once for the sub-group.
    sums: FxHashSet<Value>,
    /// The block of the source that is being written.
    block: BlockId,
    held: Vec<Vec<Value>>,
    /// For each function of the module, the types of its results.
    results: &'a [&'a [Type]],
    /// For each mask, the blocks that a work-item enters only if that has one of its own lanes.
    entered: FxHashMap<Value, Vec<BlockId>>,
}

pub fn place(source: &Shaped, plan: Plan, results: &[&[Type]]) -> Function {
    let mut b = Builder::with_variables_of(&source.function);
    b.function.privates = source.function.privates.iter().flat_map(|&slot| vec![slot; plan.elements()]).collect();
    let seat = Seat::new(&mut b, plan);
    let mut sums = FxHashSet::default();
    if plan.sums_floats {
        let used = source.function.used();
        let is_sum = |&value: &Value| {
            source[value].adds_floats() && !used[value.index()] && source.is_uniform(source[value].args[0])
        };
        sums.extend(source.function.values().filter(is_sum));
    }
    let (collective, mut residues) = (Collective::new(source, &sums), Residues::new(source, plan.shape));
    let mut placer = Placer {
        b,
        source,
        plan,
        live: LiveLanes::new(source, &collective, &mut residues),
        collective,
        sums,
        seat,
        shuffler: Shuffler::new(residues, plan, seat),
        block: BlockId::ENTRY,
        held: vec![Vec::new(); source.function.value_count()],
        results,
        entered: FxHashMap::default(),
    };
    placer.run();
    placer.b.function.remove_dead_code();
    placer.b.function
}

impl Seat {
    /// A driver may deal work-items out to sub-groups in any order, so a work-item's own index says nothing.
    fn new(b: &mut Builder, plan: Plan) -> Self {
        let (warp, item) = match plan.sub_groups.width {
            1 => (b.at_entry(Op::ThreadIndex(0), Type::I32), b.constant(Type::I32, 0)),
            _ => (b.at_entry(Op::SubGroup, Type::I32), b.at_entry(Op::Lane, Type::I32)),
        };
        let is_too_wide = plan.sub_groups.width > plan.lanes;
        let lane = if is_too_wide { b.and(item, u64::from(plan.lanes) - 1) } else { item };
        let is_in_warp = if is_too_wide { b.compare(Compare::Eq, lane, item) } else { b.boolean(true) };
        let leader = b.mul(warp, u64::from(plan.lanes));
        Self { lane, thread: b.add(leader, lane), leader, is_in_warp }
    }
}

fn base(b: &mut Builder, source: &Shaped, held: &[Vec<Value>], value: Value) -> Value {
    match source[value] {
        Inst { op: Op::Const(bits), ty, .. } => b.constant(ty, bits),
        _ => held[value.index()][0],
    }
}

impl Placer<'_> {
    fn elements(&self) -> std::ops::Range<usize> {
        0..self.plan.elements()
    }

    /// How many lanes an element lies after the work-item's first.
    fn distance(&self, element: usize) -> u64 {
        element as u64 * u64::from(self.plan.items())
    }

    /// The elements of a value that a work-item holds.
    fn held_elements(&self, value: Value) -> std::ops::Range<usize> {
        if self.holds_base(value) { 0..1 } else { self.elements() }
    }

    fn holds_base(&self, value: Value) -> bool {
        let is_undefined = self.source.shape(value) == Shape::Unknown;
        !self.collective.is_mask(value) && (is_undefined || self.source.exact_stride(value).is_some())
    }

    fn run(&mut self) {
        let Shaped { function, regions, .. } = self.source;
        let mut starts = vec![BlockId::ENTRY; function.block_count()];
        for &block in &regions.cfg.order {
            starts[block.index()] = self.b.add_block();
            self.b.switch_to(starts[block.index()]);
            for phi in function.phis(block) {
                let ty = if self.collective.is_mask(phi) { Type::BOOL } else { function[phi].ty };
                self.held[phi.index()] = self.held_elements(phi).map(|_| self.b.phi(ty)).collect();
            }
        }
        self.b.function[BlockId::ENTRY].end = End::Jump(starts[0]);
        for &block in &regions.cfg.order {
            self.block = block;
            self.b.switch_to(starts[block.index()]);
            self.note_loop();
            for &value in function[block].insts.iter().filter(|&&value| !function[value].is_phi()) {
                self.b.location = function.locations.get(value);
                self.held[value.index()] = self.instruction(value);
                self.fold_known(value);
            }
            self.b.location = None;
            self.end_block(&starts);
        }
    }

    /// Makes a constant of each element of a boolean or a mask that follows from its lanes' numbers.
    fn fold_known(&mut self, value: Value) {
        if self.held[value.index()].len() != self.plan.elements() {
            return;
        }
        for element in self.elements() {
            if let Some(truth) = self.live.known(value, low_bits(self.plan.items()) << self.distance(element)) {
                self.held[value.index()][element] = self.b.boolean(truth);
            }
        }
    }

    fn end_block(&mut self, starts: &[BlockId]) {
        let function = &self.source.function;
        let mut end = function[self.block].end.clone();
        for phi in end.successors().into_iter().flat_map(|to| function.phis(to)) {
            let operand = function[phi].operand_from(self.block);
            for (element, own) in self.held[phi.index()].clone().into_iter().enumerate() {
                let incoming = match self.collective.is_mask(phi) {
                    true => self.flag(operand, element),
                    false if self.holds_base(phi) => self.base(operand),
                    false => self.element(operand, element),
                };
                self.b.add_incoming(own, self.b.block(), incoming);
            }
        }
        if let End::Branch(condition, yes, _) = &mut end {
            *condition = self.decide(*condition, *yes);
        }
        end.successors_mut().into_iter().for_each(|to| *to = starts[to.index()]);
        self.b.end(end);
    }

    /// The condition of the branch that ends the current block.
    fn decide(&mut self, condition: Value, yes: BlockId) -> Value {
        match self.collective.tested_mask(self.source, condition) {
            Some(mask) if !self.collective.decides(self.block) => {
                // Only a test of its own lanes keeps an idle work-item out. But the version for any mask serves a full one too.
                let test = &self.source[condition].op;
                let by_bounds = matches!(test, Op::Mask(Mask::Every(_))).then(|| self.test_bounds(condition)).flatten();
                let own = by_bounds.unwrap_or_else(|| self.test_own(test, mask));
                if !self.source.regions.cfg.dominates(yes, self.block) {
                    self.entered.entry(mask).or_default().push(yes);
                }
                own
            }
            _ => self.element(condition, 0),
        }
    }

    /// At the header of a loop that a work-item goes round by itself, notes that its mask always has a lane.
    fn note_loop(&mut self) {
        let source = self.source;
        let Some(latch) = source.regions.cfg.latches(self.block).next() else { return };
        let tested = source.function[latch].end.operand().and_then(|again| self.collective.tested_mask(source, again));
        if let Some((phi, first)) = tested.and_then(|mask| carrying_phi(source, latch, mask))
            && !self.collective.decides(latch)
            && self.has_own_lane(first)
        {
            self.entered.entry(phi).or_default().push(self.block);
        }
    }

    /// Whether that is known already, when the code is written.
    fn has_own_lane(&self, mask: Value) -> bool {
        let is_inside = |&entered: &BlockId| self.source.regions.cfg.dominates(entered, self.block);
        self.source.function.constant(mask).is_some_and(|bits| bits != 0)
            || self.entered.get(&mask).is_some_and(|blocks| blocks.iter().rev().any(is_inside))
    }

    fn base(&mut self, value: Value) -> Value {
        base(&mut self.b, self.source, &self.held, value)
    }

    fn test_bounds(&mut self, test: Value) -> Option<Value> {
        let Self { b, source, collective, held, block, .. } = self;
        Bounds { source, collective, block: *block }.test(b, test, &|b, value| base(b, source, held, value))
    }

    fn element(&mut self, value: Value, element: usize) -> Value {
        let Some(step) = self.source.exact_stride(value).map(|stride| stride.step as u64).filter(|&step| step != 0)
        else {
            return self.held[value.index()].get(element).copied().unwrap_or_else(|| self.base(value));
        };
        let (base, distance) = (self.base(value), self.distance(element));
        let (b, ty) = (&mut self.b, self.source[value].ty);
        let lane = b.unsigned(self.seat.lane, if ty.space().is_some() { Type::I64 } else { ty });
        let steps = [b.mul(lane, step), b.constant(b.ty(lane), step.wrapping_mul(distance))];
        steps
            .into_iter()
            .fold(base, |sum, steps| if ty.space().is_some() { b.offset(sum, steps) } else { b.add(sum, steps) })
    }

    /// Whether a mask has one of the work-item's lanes.
    fn flag(&mut self, mask: Value, element: usize) -> Value {
        if !self.collective.is_mask(mask) {
            let whole = self.element(mask, 0);
            self.b.is_set(whole)
        } else if self.plan.elements() == 1 && self.has_own_lane(mask) {
            self.b.boolean(true)
        } else {
            self.held[mask.index()][element]
        }
    }

    /// A test of a mask, on the work-item's own lanes.
    fn test_own(&mut self, test: &Op, mask: Value) -> Value {
        let op = if matches!(test, Op::Mask(Mask::Every(_))) { Binary::And } else { Binary::Or };
        if op == Binary::Or && self.has_own_lane(mask) {
            return self.b.boolean(true);
        }
        let flags: Vec<_> = self.elements().map(|element| self.flag(mask, element)).collect();
        flags[1..].iter().fold(flags[0], |all, &flag| self.b.binary(op, all, flag))
    }

    fn any_own(&mut self, mask: Value) -> Value {
        self.test_own(&Op::Mask(Mask::Any(self.source.every_lane())), mask)
    }

    fn each(
        &mut self,
        elements: std::ops::Range<usize>,
        mut make: impl FnMut(&mut Self, usize) -> Value,
    ) -> Vec<Value> {
        elements.map(|element| make(self, element)).collect()
    }

    fn instruction(&mut self, value: Value) -> Vec<Value> {
        let source = self.source;
        let inst = &source[value];
        let elements = self.held_elements(value);
        match inst.op {
            Op::Mask(op) => self.on_mask(value, op),
            _ if self.collective.is_mask(value) => self.each(elements, |this, element| this.mask_logic(inst, element)),
            Op::Masked(action) if self.sums.contains(&value) => self.sum(inst, action),
            Op::Masked(action) => self.access(value, action),
            Op::Call(_) => self.call(inst),
            Op::Field(at) => self.result_of_call(inst, at),
            Op::Shuffle => self.shuffle(inst.args[0], inst.args[1], self.live.of(value)),
            Op::Gang(Gang::Undefined) => vec![self.b.constant(inst.ty, 0)],
            Op::WarpBarrier if self.plan.sub_groups.width == 1 => Vec::new(),
            Op::Yield => {
                let unknown = self.b.boolean(true);
                vec![self.b.emit(Op::Yield, Type::VOID, &[unknown])]
            }
            Op::WarpBarrier | Op::Barrier | Op::Trap | Op::Fence(..) => vec![self.b.copy(inst.clone())],
            _ if self.holds_base(value) => vec![self.arithmetic(inst, None)],
            _ => self.each(elements, |this, element| this.arithmetic(inst, Some(element))),
        }
    }

    /// Makes one element of the result, or else its base.
    fn arithmetic(&mut self, inst: &Inst, element: Option<usize>) -> Value {
        let operand = |&arg: &Value| match element {
            Some(element) => self.element(arg, element),
            None => self.base(arg),
        };
        let args: Vec<_> = inst.args.iter().map(operand).collect();
        let thread = if element.is_some() { self.seat.thread } else { self.seat.leader };
        let element = element.unwrap_or(0);
        let distance = self.distance(element);
        let b = &mut self.b;
        match inst.op {
            Op::Lane => b.constant(Type::I32, 0),
            Op::ThreadIndex(axis) => {
                let number = b.add(thread, distance);
                let size = known_block_size(b, self.plan.shape);
                if self.plan.shape.is_flat() { number } else { thread_index(b, size, number, axis) }
            }
            Op::Private(slot) => b.at_entry(Op::Private(slot * self.plan.elements() as u32 + element as u32), inst.ty),
            Op::Copy if b.ty(args[0]) == inst.ty => args[0],
            Op::Binary(op) if op.divides() => divide(b, op, args[0], args[1]),
            _ => b.copy(Inst { args: args.into(), ..inst.clone() }),
        }
    }

    fn mask_logic(&mut self, inst: &Inst, element: usize) -> Value {
        let operand = |&arg: &Value| match self.source[arg].ty {
            Type::BOOL => self.element(arg, 0),
            _ => self.flag(arg, element),
        };
        let args: Vec<_> = inst.args.iter().map(operand).collect();
        self.b.emit(inst.op.clone(), Type::BOOL, &args)
    }

    fn on_mask(&mut self, value: Value, op: Mask) -> Vec<Value> {
        let inst = &self.source[value];
        let elements = self.held_elements(value);
        let Some(&operand) = inst.args.first() else { return self.each(elements, Self::exists) };
        match op {
            Mask::Where => self.each(elements, |this, element| this.element(operand, element)),
            Mask::Again | Mask::Bits if !self.collective.is_mask(operand) => vec![self.element(operand, 0)],
            Mask::Again | Mask::Has => self.each(elements, |this, element| this.flag(operand, element)),
            Mask::Bits => vec![self.ballot(operand)],
            _ if self.collective.is_needed(value) && self.collective.is_mask(operand) => {
                vec![self.test_bounds(value).unwrap_or_else(|| {
                    let own = self.test_own(&inst.op, operand);
                    self.vote(own, matches!(op, Mask::Every(_)))
                })]
            }
            _ => vec![self.test_own(&inst.op, operand)],
        }
    }

    /// Whether a lane runs a thread. A block is padded to whole warps.
    fn exists(&mut self, element: usize) -> Value {
        let distance = self.distance(element);
        let b = &mut self.b;
        let size = known_block_size(b, self.plan.shape);
        let threads = volume(b, size);
        let number = b.add(self.seat.thread, distance);
        let is_in_block = b.compare(Compare::ULt, number, threads);
        b.and(is_in_block, self.seat.is_in_warp)
    }

    /// Whether a condition holds in `every` work-item, or else in any.
    fn vote(&mut self, own: Value, every: bool) -> Value {
        if self.plan.sub_groups.width == 1 || self.b.known(own).is_some() {
            return own;
        }
        let flipped = self.b.xor(own, u64::from(every));
        let any = self.b.emit(Op::SubGroupAny, Type::BOOL, &[flipped]);
        self.b.xor(any, u64::from(every))
    }

    /// Each work-item gives its own bits to a sum, for each 32 lanes.
    fn ballot(&mut self, mask: Value) -> Value {
        let items = self.plan.items();
        let mut all = self.b.constant(Type::I64, 0);
        for first in (0..u64::from(self.plan.lanes)).step_by(32) {
            let mut own = self.b.constant(Type::I32, 0);
            for element in self.elements() {
                let distance = self.distance(element);
                if items <= 32 && distance / 32 != first / 32 {
                    continue;
                }
                let mut flag = self.flag(mask, element);
                if items > 32 {
                    let half = self.b.and(self.seat.lane, 32);
                    let is_here = self.b.compare(Compare::Eq, half, first);
                    flag = self.b.and(flag, is_here);
                }
                let bit = self.b.constant(Type::I32, 1 << (distance % 32));
                let bit = self.b.select(flag, bit, 0);
                own = self.b.or(own, bit);
            }
            let b = &mut self.b;
            let place = b.and(self.seat.lane, 31);
            let own = b.shl(own, place);
            let word = if items == 1 { own } else { b.emit(Op::SubGroupReduce(Update::Add), Type::I32, &[own]) };
            let word = b.unsigned(word, Type::I64);
            let word = b.shl(word, first);
            all = b.or(all, word);
        }
        all
    }

    fn shuffle(&mut self, value: Value, lanes: Value, live: u64) -> Vec<Value> {
        let values = self.each(self.elements(), |this, element| this.element(value, element));
        if self.source.is_uniform(lanes) {
            let lane = self.element(lanes, 0);
            return vec![self.shuffler.read_lane(&mut self.b, &values, lane)];
        }
        let own_lanes = self.each(self.elements(), |this, element| this.element(lanes, element));
        self.shuffler.shuffle(&mut self.b, &values, lanes, &own_lanes, live)
    }

    /// Runs `body` if `condition` holds. Its results are zero otherwise.
    fn guarded(&mut self, condition: Value, body: impl FnOnce(&mut Builder) -> Vec<Value>) -> Vec<Value> {
        self.b.if_then_or(condition, |b| body(b).into_iter().map(|made| (made, b.constant(b.ty(made), 0))).collect())
    }

    fn access(&mut self, value: Value, action: Action) -> Vec<Value> {
        let source = self.source;
        let inst = &source[value];
        let (&mask, operands) = inst.args.split_last().expect("it has a mask");
        let ty = operands.get(1).map_or(inst.ty, |&operand| source[operand].ty);
        let is_once = matches!(action.update(), Update::Load | Update::Store)
            && operands.iter().all(|&operand| source.is_uniform(operand));
        let mut results = Vec::new();
        for element in if is_once { 0..1 } else { self.elements() } {
            let args: Vec<_> = operands.iter().map(|&operand| self.element(operand, element)).collect();
            let is_active = if is_once { self.any_own(mask) } else { self.flag(mask, element) };
            if self.b.known(is_active) == Some(0) {
                results.extend((inst.ty != Type::VOID).then(|| self.b.constant(inst.ty, 0)));
                continue;
            }
            results.extend(self.guarded(is_active, |b| {
                let result = action.perform(b, ty, args[0], &args[1..]);
                Vec::from_iter((inst.ty != Type::VOID).then_some(result))
            }));
        }
        if self.collective.is_needed(value) && action.update() == Update::Load {
            results[0] = self.as_first_active_has(results[0], mask);
        }
        results
    }

    /// Lanes that each tried to exchange one word would take a round for each lane.
    fn sum(&mut self, inst: &Inst, action: Action) -> Vec<Value> {
        let &[address, term, mask] = &inst.args[..] else { unreachable!("it has been verified") };
        let nothing = self.b.float(Type::F32, -0.0);
        let terms = self.each(self.elements(), |this, element| {
            let operands = [this.flag(mask, element), this.element(term, element), nothing];
            this.b.emit(Op::Select, Type::F32, &operands)
        });
        let mut total = terms[1..].iter().fold(terms[0], |total, &term| self.b.binary(Binary::FAdd, total, term));
        if self.plan.items() > 1 {
            total = self.b.emit(Op::SubGroupReduce(Update::FAdd), Type::F32, &[total]);
        }
        let address = self.element(address, 0);
        let leads = self.b.compare(Compare::Eq, self.seat.lane, 0);
        let leads = self.b.and(leads, self.seat.is_in_warp);
        self.b.if_then(leads, |b| _ = action.perform(b, Type::F32, address, &[total]));
        Vec::new()
    }

    /// Gives the whole sub-group the value of a load. An idle work-item must not make that itself: it has not acquired
    /// what an active one has.
    fn as_first_active_has(&mut self, value: Value, mask: Value) -> Value {
        let is_active = self.any_own(mask);
        let b = &mut self.b;
        let item = if self.plan.items() == 1 || b.known(is_active).is_some() {
            b.constant(Type::I32, 0)
        } else {
            let own = b.select(is_active, self.seat.lane, u64::from(self.plan.items()) - 1);
            b.emit(Op::SubGroupReduce(Update::UMin), Type::I32, &[own])
        };
        self.shuffler.broadcast_any(b, value, item)
    }

    /// A callee is still one thread's code, so each lane calls it. Gives every result of each.
    fn call(&mut self, inst: &Inst) -> Vec<Value> {
        let Op::Call(callee) = inst.op else { unreachable!("it is a call") };
        let (&mask, operands) = inst.args.split_last().expect("it has a mask");
        let mut results = Vec::new();
        for element in self.elements() {
            let args: Vec<_> = operands.iter().map(|&operand| self.element(operand, element)).collect();
            let is_active = self.flag(mask, element);
            let types = self.results[callee as usize];
            results.extend(self.guarded(is_active, |b| b.call(callee, &args, types)));
        }
        results
    }

    fn result_of_call(&self, inst: &Inst, at: u32) -> Vec<Value> {
        let all = &self.held[inst.args[0].index()];
        all.chunks(all.len() / self.plan.elements()).map(|results| results[at as usize]).collect()
    }
}
