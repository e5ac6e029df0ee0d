//! The loops over a block's gangs.
//!
//! A *phase* is a stretch of the kernel that each gang runs before any starts the next. Barriers that the whole block
//! reaches lie between phases, and so do the branches and loops that lead to them, which then run once for the block.
//! Within a phase, gangs take turns if they must stop for each other anywhere else.

use crate::indices::{advance, block_size, volume};
use crate::ssa::*;
use crate::worker::scratch::Scratch;
use crate::worker::turns::{Suspension, Turn};
use rosehip_image::WorkerForm;

/// A gang's state is the number of the place at which it resumes, or this once it has reached the end of the phase.
const FINISHED: u64 = 0x3fff_ffff;
/// Added to the state of a gang that stopped to let others run, and not at a barrier.
const YIELDED: u64 = 0x4000_0000;

/// Which gang is running: the address of its memory, the number of its first thread, and that thread's index.
pub type Cursor = [Value; 5];

pub struct Phase {
    /// Its blocks are those that are numbered from this one to just before `after`.
    pub first: BlockId,
    pub after: BlockId,
    pub cursor: Cursor,
    /// The block that goes on to the next gang.
    pub latch: BlockId,
    pub takes_turns: bool,
    /// A load that is all that the phase does, and whose result serves every gang.
    pub common_load: Option<Value>,
}

/// Why a gang lets the others run.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Barrier,
    /// They would make better use of the cache.
    ChangeOver,
    /// It may be waiting for them, or for another block.
    Wait,
}

pub struct Phases<'a> {
    scratch: Scratch<'a>,
    form: WorkerForm,
    /// The y and z of the only row to run.
    row: Option<[Value; 2]>,
    pub threads: Value,
    open: Option<Open>,
    pub done: Written,
    /// The address of a word that says whether the block has done more than wait, in a kernel that may wait.
    progress: Option<Value>,
}

/// A block's code, so far.
#[derive(Default)]
pub struct Written {
    pub phases: Vec<Phase>,
    /// Where the whole block lets others run.
    pub suspensions: Vec<Suspension>,
}

struct Open {
    before: BlockId,
    /// The headers of the loops over rounds and over gangs.
    round: BlockId,
    gang: BlockId,
    cursor: Cursor,
    turn: Turn,
    suspensions: Vec<Suspension>,
    /// One of them is a [`Stop::Wait`].
    waits: bool,
}

impl<'a> Phases<'a> {
    /// For a whole block, or only its row with the given y and z.
    pub fn new(
        b: &mut Builder,
        scratch: Scratch<'a>,
        form: WorkerForm,
        row: Option<[Value; 2]>,
        progress: Option<Value>,
    ) -> Self {
        let size = block_size(b);
        let threads = if row.is_some() { size[0] } else { volume(b, size) };
        Self { scratch, form, row, threads, open: None, done: Written::default(), progress }
    }

    pub fn begin(&mut self, b: &mut Builder) -> Cursor {
        let (before, round, gang) = (b.block(), b.go_on(), b.go_on());
        let zero = b.constant(Type::I32, 0);
        let [y, z] = self.row.unwrap_or([zero; 2]);
        let cursor = [self.scratch.first_gang, zero, zero, y, z].map(|first| {
            let phi = b.phi(b.ty(first));
            b.add_incoming(phi, round, first);
            phi
        });
        b.go_on();
        self.open =
            Some(Open { before, round, gang, cursor, turn: Turn::begin(b), suspensions: Vec::new(), waits: false });
        cursor
    }

    /// Lets the other gangs run.
    pub fn suspend(&mut self, b: &mut Builder, stop: Stop) {
        let open = self.open.as_mut().expect("gangs run in a phase");
        open.suspensions.push(Suspension::new(b, stop != Stop::Barrier));
        open.waits |= stop == Stop::Wait;
    }

    /// Tells the worker's scheduler, if there is one, whether a gang has done more than wait.
    pub fn report(&self, b: &mut Builder, has_progressed: Value) {
        let Some(word) = self.progress else { return };
        let old = b.load(Type::I32, word, Access::aligned(4));
        let flag = b.unsigned(has_progressed, Type::I32);
        let new = b.or(old, flag);
        b.store(word, new, Access::aligned(4));
    }

    pub fn end(&mut self, b: &mut Builder) {
        let open = self.open.take().expect("a phase has begun");
        let takes_turns = !open.suspensions.is_empty();
        let (latch, after) = if takes_turns { self.in_turns(b, &open) } else { self.next_gang(b, &open) };
        self.done.phases.push(Phase {
            first: open.round,
            after,
            cursor: open.cursor,
            latch,
            takes_turns,
            common_load: None,
        });
        if takes_turns {
            // What follows a phase may rely on each gang having passed its latch just once.
            self.begin(b);
            self.end(b);
        }
    }

    /// Closes the loop over gangs. Gives its latch and the block after it.
    fn next_gang(&self, b: &mut Builder, open: &Open) -> (BlockId, BlockId) {
        let ([memory, first_thread, x, y, z], lanes, size) = (open.cursor, u64::from(self.form.lanes), block_size(b));
        let memory = if self.form.suspends { b.add(memory, self.scratch.gang_bytes) } else { memory };
        let next = b.add(first_thread, lanes);
        let [x, y, z] = if self.row.is_some() { [b.add(x, lanes), y, z] } else { advance(b, [x, y, z], size, lanes) };
        let (again, latch) = (b.compare(Compare::ULt, next, self.threads), b.block());
        open.cursor.into_iter().zip([memory, next, x, y, z]).for_each(|(phi, next)| b.add_incoming(phi, latch, next));
        (latch, b.go_back_if(again, open.gang))
    }

    /// Closes both loops. A round gives each gang a turn, and while any has only yielded, those at a barrier stay there.
    fn in_turns(&mut self, b: &mut Builder, open: &Open) -> (BlockId, BlockId) {
        let (end, memory, yes, no) = (b.block(), open.cursor[0], b.boolean(true), b.boolean(false));
        let mut flag = |header, from, first| {
            b.switch_to(header);
            let phi = b.phi(Type::BOOL);
            b.add_incoming(phi, from, first);
            phi
        };
        let [is_first, holding] = [yes, no].map(|first| flag(open.round, open.before, first));
        let so_far = [no, no].map(|first| flag(open.gang, open.round, first));

        b.switch_to(open.turn.dispatch);
        let (saved, start) = (b.load(Type::I32, memory, Access::aligned(4)), b.constant(Type::I32, 0));
        let state = b.select(is_first, start, saved);
        let mut target = b.and(state, !YIELDED);
        if open.suspensions.iter().any(|stop| stop.yields) && open.suspensions.iter().any(|stop| !stop.yields) {
            let (yielded, released) = (has_yielded(b, state), b.not(holding));
            let may_run = b.or(yielded, released);
            target = b.select(may_run, target, FINISHED);
        }

        b.switch_to(end);
        let (finished, stopped) = (b.constant(Type::I32, FINISHED), |at, yields| at + if yields { YIELDED } else { 0 });
        let state = open.turn.finish(b, target, [state, finished], stopped, &open.suspensions);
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
