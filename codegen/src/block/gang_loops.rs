//! Puts each barrier region of a gang's code in a loop over the block's gangs.
//!
//! What lies between regions then runs once for the block. A region with suspension points has a second loop round
//! that, over *rounds*, in each of which every gang resumes once and runs to its next suspension.

use super::lanes::Place;
use crate::BlockShape;
use crate::indices::{advance, known_block_size, volume};
use crate::ssa::{Access, BlockId, Builder, Compare, Function, Gang, Inst, Op, Structured, Translate, Type, Value};
use crate::worker::scratch::{GangBytes, Scratch};
use crate::worker::suspensions::{Resumable, Suspension};
use rosehip_image::WorkerForm;
use rustc_hash::FxHashSet;

/// A gang's state is the number of the place at which it resumes, or this once it has reached the end of the region.
const FINISHED: u64 = 0x3fff_ffff;
/// Added to the state of a gang that stopped to let others run, and not at a barrier.
const YIELDED: u64 = 0x4000_0000;

/// Which gang is running: the address of its memory, the number of its first thread, and that thread's index.
pub type Cursor = [Value; 5];

pub struct Region {
    /// Its blocks are those on the way from this one to `after`.
    pub first: BlockId,
    pub after: BlockId,
    /// The header of the loop over gangs, whose phis are the cursor.
    pub header: BlockId,
    pub cursor: Cursor,
    /// The block that goes on to the next gang.
    pub latch: BlockId,
    pub suspends: bool,
    /// Its loads whose results serve every gang. It then has no effect.
    pub broadcasts: FxHashSet<Value>,
}

/// The threads to run.
pub struct Block<'a> {
    pub index: [Value; 3],
    /// The y and z of the only row to run.
    pub row: Option<[Value; 2]>,
    pub shape: BlockShape,
    pub form: WorkerForm,
    pub scratch: Scratch<'a>,
    pub gang_bytes: GangBytes,
    /// The address of a word that says whether the block has done more than wait, in a kernel that may wait.
    pub progress: Option<Value>,
}

/// A block's code.
#[derive(Default)]
pub struct Written {
    pub regions: Vec<Region>,
    /// Where the whole block lets others run.
    pub suspensions: Vec<Suspension>,
}

struct Loops<'a> {
    block: Block<'a>,
    gang: &'a Function,
    threads: Value,
    /// They are the first region's. `carry` takes them to the others.
    arguments: Vec<Value>,
    open: Option<Open>,
    done: Written,
}

struct Open {
    before: BlockId,
    /// The headers of the loops over rounds and over gangs.
    round: BlockId,
    gang: BlockId,
    cursor: Cursor,
    resumable: Resumable,
    suspensions: Vec<Suspension>,
    /// One of them is in a loop that may wait.
    waits: bool,
    broadcasts: FxHashSet<Value>,
}

impl Block<'_> {
    pub fn write(self, b: &mut Builder, gang: &Function) -> Written {
        let size = known_block_size(b, self.shape);
        let threads = if self.row.is_some() { size[0] } else { volume(b, size) };
        let Scratch { start: scratch, first_gang, .. } = self.scratch;
        let block = self.index;
        let mut loops =
            Loops { block: self, gang, threads, arguments: Vec::new(), open: None, done: Written::default() };
        let [memory, first_thread, first_index @ ..] = loops.begin(b);
        loops.arguments = Place { scratch, first_gang, memory, block, threads, first_thread, first_index }.arguments();
        let [last] = b.append(gang, &mut loops)[..] else { unreachable!("linearised code has one return") };
        b.switch_to(last);
        loops.end(b);
        loops.done
    }
}

impl Translate for Loops<'_> {
    fn instruction(&mut self, b: &mut Builder, inst: Inst) -> Value {
        match inst.op {
            Op::Argument(at) => return self.arguments[at as usize],
            Op::Gang(Gang::Broadcast(access)) => {
                let value = b.load(inst.ty, inst.args[0], access);
                self.open().broadcasts.insert(value);
                return value;
            }
            Op::Gang(Gang::StartRegion) => _ = self.begin(b),
            Op::Barrier => self.open().suspensions.push(Suspension::new(b, false)),
            Op::Yield | Op::Gang(Gang::ChangeOver(_)) => {
                let has_progressed = if inst.op == Op::Yield { inst.args[0] } else { b.boolean(true) };
                self.report(b, has_progressed);
                self.open().suspensions.push(Suspension::new(b, true));
                self.open().waits |= inst.op == Op::Yield;
            }
            _ => return b.copy(inst),
        }
        self.threads
    }

    fn before_end(&mut self, b: &mut Builder, block: BlockId) {
        if self.gang[block].end.successors().iter().any(|&to| self.gang.starts_region(to)) {
            self.end(b);
        }
    }
}

impl Loops<'_> {
    fn open(&mut self) -> &mut Open {
        self.open.as_mut().expect("gangs run in a region")
    }

    fn begin(&mut self, b: &mut Builder) -> Cursor {
        let (before, round, gang) = (b.block(), b.go_on(), b.go_on());
        let zero = b.constant(Type::I32, 0);
        let [y, z] = self.block.row.unwrap_or([zero; 2]);
        let cursor = [self.block.scratch.first_gang, zero, zero, y, z].map(|first| {
            let phi = b.phi(b.ty(first));
            b.add_incoming(phi, round, first);
            phi
        });
        b.go_on();
        self.open = Some(Open {
            before,
            round,
            gang,
            cursor,
            resumable: Resumable::begin(b),
            suspensions: Vec::new(),
            waits: false,
            broadcasts: FxHashSet::default(),
        });
        cursor
    }

    /// Tells the worker's scheduler, if there is one, whether a gang has done more than wait.
    fn report(&self, b: &mut Builder, has_progressed: Value) {
        let Some(word) = self.block.progress else { return };
        let old = b.load(Type::I32, word, Access::aligned(4));
        let flag = b.unsigned(has_progressed, Type::I32);
        let new = b.or(old, flag);
        b.store(word, new, Access::aligned(4));
    }

    fn end(&mut self, b: &mut Builder) {
        let open = self.open.take().expect("a region has begun");
        let suspends = !open.suspensions.is_empty();
        let (latch, after) = if suspends { self.in_rounds(b, &open) } else { self.next_gang(b, &open) };
        let Open { round: first, gang: header, cursor, broadcasts, .. } = open;
        self.done.regions.push(Region { first, after, header, cursor, latch, suspends, broadcasts });
        if suspends {
            // What follows a region may rely on each gang having passed its latch just once.
            self.begin(b);
            self.end(b);
        }
    }

    /// Closes the loop over gangs. Gives its latch and the block after it.
    fn next_gang(&self, b: &mut Builder, open: &Open) -> (BlockId, BlockId) {
        let ([memory, first_thread, x, y, z], lanes, size) =
            (open.cursor, u64::from(self.block.form.lanes), known_block_size(b, self.block.shape));
        let memory = if self.block.form.suspends { b.add(memory, self.block.gang_bytes.0) } else { memory };
        let next = b.add(first_thread, lanes);
        let is_one_row = self.block.row.is_some() || self.block.shape.is_flat();
        let [x, y, z] = if is_one_row { [b.add(x, lanes), y, z] } else { advance(b, [x, y, z], size, lanes) };
        let (again, latch) = (b.compare(Compare::ULt, next, self.threads), b.block());
        open.cursor.into_iter().zip([memory, next, x, y, z]).for_each(|(phi, next)| b.add_incoming(phi, latch, next));
        (latch, b.go_back_if(again, open.gang))
    }

    /// Closes both loops. While any gang has only yielded, those at a barrier stay there.
    fn in_rounds(&mut self, b: &mut Builder, open: &Open) -> (BlockId, BlockId) {
        let (end, memory, yes, no) = (b.block(), open.cursor[0], b.boolean(true), b.boolean(false));
        let mut flag = |header, from, first| {
            b.switch_to(header);
            let phi = b.phi(Type::BOOL);
            b.add_incoming(phi, from, first);
            phi
        };
        let [is_first, holding] = [yes, no].map(|first| flag(open.round, open.before, first));
        let so_far = [no, no].map(|first| flag(open.gang, open.round, first));

        b.switch_to(open.resumable.dispatch);
        let (saved, start) = (b.load(Type::I32, memory, Access::aligned(4)), b.constant(Type::I32, 0));
        let state = b.select(is_first, start, saved);
        let mut target = b.and(state, !YIELDED);
        if open.suspensions.iter().any(|point| point.yields) && open.suspensions.iter().any(|point| !point.yields) {
            let (yielded, released) = (has_yielded(b, state), b.not(holding));
            let may_run = b.or(yielded, released);
            target = b.select(may_run, target, FINISHED);
        }

        b.switch_to(end);
        let (finished, stopped) = (b.constant(Type::I32, FINISHED), |at, yields| at + if yields { YIELDED } else { 0 });
        let state = open.resumable.finish(b, target, [state, finished], stopped, &open.suspensions);
        b.store(memory, state, Access::aligned(4));
        let (runs, yielded) = (b.compare(Compare::Ne, state, FINISHED), has_yielded(b, state));
        let (runs, yielded) = (b.or(so_far[0], runs), b.or(so_far[1], yielded));
        let (latch, _) = self.next_gang(b, open);
        if open.waits {
            b.if_then(yielded, |b| self.done.suspensions.push(Suspension::new(b, true)));
        }
        let last = b.block();
        for (phi, from, next) in
            [(so_far[0], latch, runs), (so_far[1], latch, yielded), (is_first, last, no), (holding, last, yielded)]
        {
            b.add_incoming(phi, from, next);
        }
        (latch, b.go_back_if(runs, open.round))
    }
}

fn has_yielded(b: &mut Builder, state: Value) -> Value {
    let bit = b.and(state, YIELDED);
    b.is_set(bit)
}
