//! The reference evaluator. It runs a block one statement at a time under a mask of active threads, so warps
//! reconverge after every structured statement.
//!
//! It is also the judge of what is defined. The generator and the shrinker may propose anything, and only kernels
//! that get through here reach a device.

mod control;
mod memory;
mod progress;
mod simple;

pub use memory::INITIAL;

use crate::syntax::*;
use memory::Memory;
use progress::Timeline;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The id of a statement whose behaviour is undefined, or which runs for too long.
#[derive(Debug, PartialEq)]
pub struct Undefined(pub u32);

pub struct Evaluation {
    /// The bytes of the output buffers. They mean nothing if the launch traps.
    pub outputs: Vec<u8>,
    /// If it does, the parts of them that must stay as they were.
    pub trap: Option<Vec<Range<usize>>>,
    /// A block waits for a later one.
    pub needs_resident_blocks: bool,
    /// The ids of the statements that some thread reached.
    pub reached: FxHashSet<u32>,
}

/// Thread numbers, in order.
type Threads = Vec<usize>;

struct Block<'a, 'k> {
    kernel: &'k Kernel,
    launch: &'k Launch,
    number: usize,
    memory: &'a mut Memory<'k>,
    reached: &'a mut FxHashSet<u32>,
    timeline: &'a mut Timeline,
    /// By variable, and then by thread.
    variables: Vec<Vec<i128>>,
    returned: Vec<bool>,
    /// The threads that wait at the end of an `if` with no `else`. That they rejoin the rest there is never in doubt.
    skipping: Vec<bool>,
    /// Threads that wait at a label, or at the end of a loop or of its body.
    jumped: Vec<(Target, usize)>,
    steps: usize,
    /// The threads go on as if it had not, since any of them might get as far as the next barrier.
    has_trapped: bool,
}

pub fn evaluate(kernel: &Kernel, launch: &Launch) -> Result<Evaluation, Undefined> {
    check_targets(kernel)?;
    let mut memory = Memory::new(kernel);
    let mut reached = FxHashSet::default();
    let mut timeline = Timeline::default();
    let mut traps = false;
    let threads = launch.threads();
    for number in 0..launch.blocks() {
        memory.start_block(number);
        timeline.start_block(threads.div_ceil(kernel.lanes));
        let mut block = Block {
            kernel,
            launch,
            number,
            memory: &mut memory,
            reached: &mut reached,
            timeline: &mut timeline,
            variables: vec![vec![0; threads]; kernel.variables.len()],
            returned: vec![false; threads],
            skipping: vec![false; threads],
            jumped: vec![],
            steps: 0,
            has_trapped: false,
        };
        block.run(&kernel.body, (0..threads).collect())?;
        traps |= block.has_trapped;
    }
    let needs_resident_blocks = timeline.needs_resident_blocks()?;
    Ok(Evaluation {
        outputs: memory.outputs(),
        trap: traps.then(|| memory.forbidden()),
        needs_resident_blocks,
        reached,
    })
}

/// A statement that was dropped may have held the target of a jump.
fn check_targets(kernel: &Kernel) -> Result<(), Undefined> {
    let exists = |id: &u32| kernel.body.iter().any(|statement| statement.holds(*id));
    let is_lost = |statement: &&Statement| match &statement.action {
        Action::Jump { target: Target::Break(id) | Target::Continue(id), .. } => !exists(id),
        Action::Goto(labels) => !labels.iter().all(exists),
        _ => false,
    };
    kernel.statements().into_iter().find(is_lost).map_or(Ok(()), |lost| Err(Undefined(lost.id)))
}
