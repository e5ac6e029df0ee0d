//! Runs a lowered kernel without a driver, as the least forgiving one might.
//!
//! Work-groups start in any order, and only a few are resident. Work-items take turns of any length, in any order.
//! Memory that nothing has written holds rubbish, and so does the result of an operation that SPIR-V leaves undefined.
//! What a driver might get away with is a [`Fault`].

mod arithmetic;
mod code;
mod group;
mod item;
mod memory;
mod races;

pub use memory::Memory;

use fastrand::Rng;
use group::{Group, Shape};
use rosehip_codegen::Lowered;
use rosehip_image::Form;
use rosehip_image::launch::{Batch, Counters, Header, RESIDENT_BLOCKS, SCRATCH_COUNTER_BYTES};
use std::mem::offset_of;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("an access is out of bounds")]
    OutOfBounds,
    #[error("an access is less aligned than it says")]
    Misaligned,
    #[error("an access races with another work-item's")]
    Race,
    #[error("a division traps")]
    Division,
    #[error("part of a work-group or sub-group misses an operation that needs all of it")]
    Divergence,
    #[error("the launch does not end")]
    Hang,
    #[error("the launch does not leave its counters at zero")]
    DirtyCounters,
    #[error("the interpreter lacks this operation")]
    Unsupported,
}

#[derive(Debug, thiserror::Error)]
#[error("{problem}, at `{place}`")]
pub struct Fault {
    pub problem: Problem,
    /// The text of an instruction.
    pub place: String,
}

pub struct Launch<'a> {
    /// It gives the shape. The interpreter fills in what the workers need.
    pub header: Header,
    pub arguments: &'a [u8],
    pub driver: Driver,
}

/// What OpenCL leaves to the driver and the device.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    /// It decides the order of work-groups and work-items.
    pub seed: u64,
    pub workers: u32,
    /// The scratch memory in which a batch of the portable form should fit.
    pub scratch_bytes: u64,
    /// A sub-group runs until it comes to a barrier, and only then does another of its work-group.
    pub serial_sub_groups: bool,
    /// The work-groups that run at the same time.
    pub resident_groups: usize,
    /// The launch hangs if it runs more instructions than this.
    pub patience: u64,
    pub finds_races: bool,
}

impl Default for Driver {
    fn default() -> Self {
        Self {
            seed: 1,
            workers: 2,
            scratch_bytes: 0,
            serial_sub_groups: false,
            resident_groups: 1,
            patience: 1 << 30,
            finds_races: true,
        }
    }
}

/// What all work-items share.
struct Device<'a> {
    memory: &'a mut Memory,
    races: Option<races::Detector>,
    random: Rng,
    steps_left: u64,
    parameter: u64,
    serial_sub_groups: bool,
}

pub fn run(lowered: &Lowered, launch: &Launch<'_>, memory: &mut Memory) -> Result<(), Fault> {
    let Launch { mut header, arguments, driver } = *launch;
    let regions = memory.regions();
    let size = lowered.form.group_size(header.block);
    let batches = plan(lowered.form, &mut header, driver);
    if header.workers > 0 {
        header.scratch = memory.allocate_rubbish(header.scratch_bytes() as usize);
        memory.bytes_mut(header.scratch)[..SCRATCH_COUNTER_BYTES as usize].fill(0);
    }
    let program = code::Program::new(&lowered.module);
    let mut device = Device {
        memory,
        races: None,
        random: Rng::with_seed(driver.seed),
        steps_left: driver.patience,
        parameter: 0,
        serial_sub_groups: driver.serial_sub_groups,
    };
    let outcome = batches.into_iter().try_for_each(|batch| {
        device.parameter = device.memory.allocate([bytemuck::bytes_of(&header.for_batch(batch)), arguments].concat());
        device.races = driver.finds_races.then(races::Detector::default);
        let width = lowered.form.sub_groups().width;
        let shape = Shape { groups: batch.groups, size, width, dynamic_shared_bytes: header.dynamic_shared_bytes };
        run_groups(&program, &shape, driver.resident_groups, &mut device)
    });

    if matches!(lowered.form, Form::Portable(form) if form.may_end_waits) {
        memory.bytes_mut(header.scratch)[offset_of!(Counters, ended)] = 0;
    }
    let is_dirty = header.workers > 0
        && memory.bytes(header.scratch)[..SCRATCH_COUNTER_BYTES as usize].iter().any(|&byte| byte != 0);
    memory.free_from(regions);
    outcome?;
    if is_dirty { Err(Fault { problem: Problem::DirtyCounters, place: "return".into() }) } else { Ok(()) }
}

/// The dispatches that run a launch, as the runtime chooses them.
fn plan(form: Form, header: &mut Header, driver: Driver) -> Vec<Batch> {
    let groups = match form {
        Form::Native(_) => header.grid,
        Form::Block(worker) => {
            header.share_out(&worker, driver.workers, RESIDENT_BLOCKS);
            [header.workers, 1, 1]
        }
        Form::Portable(portable) => {
            let most_blocks = header.limit_batches(&portable, driver.scratch_bytes, 1);
            return header.batches(most_blocks, form.group_size(header.block)[0]).collect();
        }
    };
    vec![Batch { first_block: [0; 3], groups }]
}

fn run_groups(program: &code::Program, shape: &Shape, resident: usize, device: &mut Device<'_>) -> Result<(), Fault> {
    let mut waiting: Vec<u32> = (0..shape.groups.iter().product()).collect();
    device.random.shuffle(&mut waiting);
    let mut running = Vec::new();
    loop {
        while let Some(number) = waiting.pop_if(|_| running.len() < resident) {
            running.push(Group::new(program, shape, number, device));
        }
        if running.is_empty() {
            return Ok(());
        }
        let chosen = device.random.usize(..running.len());
        if running[chosen].take_turn(program, device)? {
            running.swap_remove(chosen);
        }
    }
}
