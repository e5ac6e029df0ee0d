//! Places a gang's lanes in vectors.
//!
//! It keeps the control flow, and gives each value the cheapest representation that its shape allows. The result obeys
//! [`Stage::Gang`](crate::Stage::Gang), and takes its [`Place`] as its first parameters.

mod arithmetic;
mod calls;
mod contiguous;
mod held;
mod place;
mod predicated;
mod products;
mod rows;
mod scattered;
mod single;
mod transposes;
mod warp;
mod windows;

pub use place::Place;

use super::accesses::Unrolling;
use super::cpu::Cpu;
use super::{masks, quotients};
use crate::BlockShape;
use crate::analysis::shape::Shape;
use crate::gang::Shaped;
use crate::routines::lanewise::{self, WIDTH};
use crate::ssa::*;
use crate::worker::frame::Frame;
use crate::worker::scratch::machine_type;
use contiguous::Contiguous;
use held::{Conversions, Held, Layout};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Options<'a> {
    pub frame: &'a Frame,
    pub shape: BlockShape,
    /// The threads in a row, if idle lanes follow them.
    pub padded_row: Option<u32>,
    pub cpu: Cpu,
    pub unrolling: Unrolling,
    /// For each function of the module, the shapes of its arguments and the types of its results.
    pub arguments: &'a [Vec<Shape>],
    pub results: &'a [Vec<Type>],
    /// Which of them this is.
    pub function: usize,
}

struct Vectoriser<'a> {
    b: Builder,
    source: &'a Shaped,
    options: &'a Options<'a>,
    place: Place,
    /// The lanes with which the function starts.
    initial_mask: Value,
    /// The block of the source that is being written.
    block: BlockId,
    held: Vec<Option<Held>>,
    /// The other representations that have been worked out on the way here, with a table for each open conditional.
    conversions: Vec<Conversions>,
    /// For each load or transposition of rows, the vectors of each column.
    columns: FxHashMap<Value, Vec<Vec<Value>>>,
    /// See [`warp::halved`].
    halved: FxHashSet<Value>,
    used: Vec<bool>,
}

pub fn vectorise(source: &Shaped, options: &Options<'_>) -> Function {
    let mut b = Builder::default();
    b.function.locations = source.function.locations.tables();
    let (place, initial_mask) = Place::declare(&mut b, options.function == 0);
    let mut vectoriser = Vectoriser {
        b,
        source,
        options,
        place,
        initial_mask,
        block: BlockId::ENTRY,
        held: vec![None; source.function.value_count()],
        conversions: vec![Conversions::default()],
        columns: FxHashMap::default(),
        halved: warp::halved(source),
        used: source.function.used(),
    };
    vectoriser.declare_signature();
    vectoriser.run();
    vectoriser.b.function.remove_dead_code();
    vectoriser.b.function
}

impl Structured for Vectoriser<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.b
    }

    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.conversions.push(Conversions::default());
        let result = body(self);
        self.conversions.pop();
        result
    }
}

impl Vectoriser<'_> {
    /// The numbers of the vectors that make up the gang.
    fn parts(&self) -> std::ops::Range<usize> {
        0..(self.source.lanes / u32::from(WIDTH)) as usize
    }

    fn run(&mut self) {
        let Shaped { function, regions, .. } = self.source;
        let shared_divisions = quotients::shared(self.source);
        let mut starts = vec![BlockId::ENTRY; function.block_count()];
        for &block in &regions.cfg.order[1..] {
            starts[block.index()] = self.b.add_block();
            self.b.switch_to(starts[block.index()]);
            for phi in function.phis(block) {
                let layout = self.layout(phi);
                let parts = self.part_types(layout, function[phi].ty).into_iter().map(|ty| self.b.phi(ty)).collect();
                self.held[phi.index()] = Some(self.assemble(layout, parts));
            }
        }
        for &block in &regions.cfg.order {
            // A loop may let other gangs run further on, before it comes back here.
            let is_loop_edge = |&from: &BlockId| regions.innermost(from) != regions.innermost(block);
            if regions.cfg.predecessors(block).iter().any(is_loop_edge) {
                self.forget_conversions();
            }
            self.block = block;
            self.b.switch_to(starts[block.index()]);
            for &value in function[block].insts.iter().filter(|&&value| !function[value].is_phi()) {
                self.b.location = function.locations.get(value);
                self.held[value.index()] = self.instruction(value);
                if shared_divisions.contains(&value) {
                    self.vectors(value);
                }
            }
            self.b.location = None;
            self.end_block(&starts);
        }
    }

    fn end_block(&mut self, starts: &[BlockId]) {
        let function = &self.source.function;
        let mut end = function[self.block].end.clone();
        if let End::Return(results) = end {
            return self.give(results.map_or(&[], |tuple| &function[tuple].args));
        }
        let mut incoming = Vec::new();
        for phi in end.successors().into_iter().flat_map(|to| function.phis(to)) {
            let layout = self.layout(phi);
            let operands = self.laid_out(layout, function[phi].operand_from(self.block));
            incoming.extend(self.laid_out(layout, phi).into_iter().zip(operands));
        }
        incoming.into_iter().for_each(|(phi, operand)| self.b.add_incoming(phi, self.b.block(), operand));
        end.operand_mut().into_iter().for_each(|condition| *condition = self.scalar(*condition));
        end.successors_mut().into_iter().for_each(|to| *to = starts[to.index()]);
        self.b.end(end);
    }

    /// Gives nothing for an instruction whose result, if any, is made where it is used.
    fn instruction(&mut self, value: Value) -> Option<Held> {
        let source = self.source;
        let inst = &source[value];
        Some(match inst.op {
            // One work-item runs the whole block, so its threads see memory in order.
            Op::WarpBarrier | Op::Fence(_, Scope::Block) | Op::Clobber | Op::BriefLock => return None,
            Op::Gang(Gang::Undefined) | Op::Tuple | Op::Unlikely => return None,
            ref op if op.lets_others_run() => {
                self.forget_conversions();
                self.once(inst)
            }
            // Its shape is that of an update by each lane.
            Op::Atomic(_) if inst.ty != Type::VOID && !source.is_uniform(value) => {
                let old = self.perform(inst);
                Held::Vectors(self.ramp(old, 0))
            }
            Op::Fence(..) | Op::Trap | Op::Prefetch(_) | Op::Load(_) | Op::Store(_) | Op::Atomic(_) => self.once(inst),
            Op::Gang(Gang::Flatten) => self.transpose(value, transposes::interleave),
            Op::Gang(Gang::Unflatten) => self.transpose(value, transposes::deinterleave),
            Op::Gang(op) => self.for_gang(op, value),
            Op::Rows(ref rows) => self.rows(value, rows),
            Op::Mask(op) => self.on_mask(op, inst),
            Op::Call(callee) => self.call(callee, inst),
            Op::Field(at) => self.result_of_call(at, inst),
            Op::Argument(at) => self.argument(at as usize),
            Op::Shuffle => self.shuffle(inst.args[0], inst.args[1]),
            Op::Copy => self.copy(value),
            _ => self.arithmetic(value),
        })
    }

    /// An instruction whose operands are uniform, done once for the gang.
    fn once(&mut self, inst: &Inst) -> Held {
        let result = self.perform(inst);
        self.exactly(result)
    }

    fn perform(&mut self, inst: &Inst) -> Value {
        let args: Vec<_> = inst.args.iter().map(|&arg| self.scalar(arg)).collect();
        self.b.emit(inst.op.clone(), machine_type(inst.ty), &args)
    }

    fn copy(&mut self, value: Value) -> Held {
        let layout = self.layout(value);
        let parts = self.laid_out(layout, self.source[value].args[0]);
        let copies = parts.into_iter().map(|part| self.b.emit(Op::Copy, self.b.ty(part), &[part])).collect();
        self.assemble(layout, copies)
    }

    fn on_mask(&mut self, op: Mask, inst: &Inst) -> Held {
        let result = match op {
            Mask::Initial => self.initial_mask(),
            Mask::Where => self.bits(inst.args[0]),
            Mask::Has => return Held::Bits(self.scalar(inst.args[0])),
            Mask::Again => {
                let mask = self.scalar(inst.args[0]);
                masks::made_again(&mut self.b, mask)
            }
            _ => return self.once(inst),
        };
        self.exactly(result)
    }

    fn for_gang(&mut self, op: Gang, value: Value) -> Held {
        let inst = &self.source[value];
        let result = match (op, &inst.args[..]) {
            (Gang::Scratch, _) => self.place.scratch,
            (Gang::Base, &[value]) => self.in_lane(value, 0),
            (Gang::InLane(lane), &[value]) => self.in_lane(value, lane.into()),
            (Gang::Column(at), &[rows]) => return Held::Vectors(self.columns[&rows][usize::from(at)].clone()),
            (Gang::Leader(lanes), &[value]) => {
                let leaders = (0..WIDTH).map(|lane| u32::from(lane - lane % lanes));
                let vectors = self.vectors(value).into_iter().map(|all| self.b.permute(all, all, leaders.clone()));
                return Held::Vectors(vectors.collect());
            }
            (Gang::Guard, &[value]) => self.strided(value).1,
            (Gang::LastActive, &[value, mask]) => self.last_active(value, mask),
            (Gang::Reduce(update), &[value]) => {
                let vectors = self.vectors(value);
                lanewise::reduce(&mut self.b, update, &vectors)
            }
            (Gang::Prefix, &[value]) => {
                let vectors = self.vectors(value);
                return Held::Vectors(lanewise::prefix(&mut self.b, &vectors));
            }
            (Gang::Scattered(scattered), _) => return Held::Vectors(self.scattered(scattered, value)),
            (Gang::Contiguous { step, access, skew }, &[base, permutation, ref stored @ ..]) => {
                let [base, permutation] = [base, permutation].map(|arg| self.scalar(arg));
                let at = Contiguous { base, step: step.into(), permutation, skew };
                let Some(&stored) = stored.first() else {
                    let parts = self.parts().len();
                    return Held::Vectors(at.load(&mut self.b, access, machine_type(inst.ty), parts));
                };
                let vectors = self.vectors(stored);
                at.store(&mut self.b, access, vectors);
                return Held::Vectors(Vec::new());
            }
            _ => return self.once(inst),
        };
        self.exactly(result)
    }

    fn layout(&self, value: Value) -> Layout {
        Layout::of(self.source.shape(value), self.source[value].ty)
    }
}
