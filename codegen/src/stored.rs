//! One thread's function as an image holds it.
//!
//! It is this SSA form and not SPIR-V, which has no word for half of the operations and would need a second importer.
//! Operands are relative to their user, so that code which repeats compresses well. A change to how any type here is
//! serialised needs a new [`rosehip_image::VERSION`], and `hiprt/image/tests` notices one.

use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use crate::{Kernel, Stage, Violation, verify, verify_calls};
use rosehip_image::Image;
use rosehip_image::launch::{self, MAX_PRIVATE_BYTES, MAX_SHARED_BYTES, SCRATCH_ALIGNMENT};
use serde::{Deserialize, Serialize};

/// The most instructions and blocks in a kernel, with its callees.
pub const MAX_INSTRUCTIONS: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Image(#[from] rosehip_image::Error),
    #[error("the device image is damaged: {0}")]
    Invalid(#[from] Violation),
    #[error("it has more than {MAX_INSTRUCTIONS} instructions")]
    TooLarge,
    #[error("its local variables, with those of its calls, take more than {MAX_PRIVATE_BYTES} bytes")]
    TooDeep,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The count of instructions and blocks. It comes first, so that too many are refused before any is read.
    size: usize,
    signature: Signature,
    privates: Vec<Slot>,
    shared: Vec<Slot>,
    blocks: Vec<StoredBlock>,
    files: Vec<String>,
    calls: Vec<Location>,
    /// One for each instruction, or none at all.
    locations: Vec<Option<Location>>,
}

#[derive(Serialize, Deserialize)]
struct StoredBlock {
    insts: Vec<(Op, Scalar, Vec<Operand>)>,
    operand: Option<Operand>,
    /// Their distances from this block.
    successors: Vec<i32>,
}

/// Instructions are numbered through the blocks in order.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Operand {
    /// This many instructions before its user.
    Back(i32),
    /// An instruction of the entry block, by its number.
    Entry(u32),
    Constant(Scalar, u64),
}

fn unsound(part: &'static str) -> Error {
    rosehip_image::Error::Unsound(part).into()
}

/// The function must obey [`Stage::Imported`].
pub fn encode(function: &Function) -> Result<Vec<u8>, Error> {
    let cfg = Cfg::new(function);
    let blocks: Vec<_> = function.block_ids().filter(|&block| cfg.is_reachable(block)).collect();
    let values: Vec<_> = function.values_in(&blocks).collect();
    let size = values.len() + blocks.len();
    if size > MAX_INSTRUCTIONS {
        return Err(Error::TooLarge);
    }
    let mut numbers = vec![0; function.value_count()];
    values.iter().zip(0..).for_each(|(value, number)| numbers[value.index()] = number);
    let place = |block: BlockId| blocks.partition_point(|&other| other < block);
    let operand = |value: Value, user: i32| match (function.constant(value), numbers[value.index()]) {
        (Some(bits), _) => Operand::Constant(function[value].ty.scalar, bits),
        (_, number) if (number as usize) < function[BlockId::ENTRY].insts.len() => Operand::Entry(number as u32),
        (_, number) => Operand::Back(user - number),
    };
    let instruction = |&value: &Value| {
        let Inst { mut op, ty, args } = function[value].clone();
        if let Op::Phi(sources) = &mut op {
            sources.iter_mut().for_each(|source| *source = BlockId::new(place(*source)));
        }
        (op, ty.scalar, args.iter().map(|&arg| operand(arg, numbers[value.index()])).collect())
    };
    let mut count = 0;
    let block = |&block: &BlockId| {
        let Block { insts, end } = &function[block];
        count += insts.len() as i32;
        StoredBlock {
            insts: insts.iter().map(instruction).collect(),
            operand: end.operand().map(|value| operand(value, count)),
            successors: end.successors().iter().map(|&to| place(to) as i32 - place(block) as i32).collect(),
        }
    };
    let Locations { files, calls, .. } = &function.locations;
    let stored = Stored {
        size,
        signature: function.signature.clone(),
        privates: function.privates.clone(),
        shared: function.shared.clone(),
        blocks: blocks.iter().map(block).collect(),
        files: files.clone(),
        calls: calls.clone(),
        locations: values.iter().filter(|_| !files.is_empty()).map(|&value| function.locations.get(value)).collect(),
    };
    Ok(postcard::to_stdvec(&stored).map_err(rosehip_image::Error::from)?)
}

/// Any bytes are safe to read. What it gives obeys [`Stage::Imported`].
pub fn decode(bytes: &[u8]) -> Result<Function, Error> {
    if postcard::from_bytes::<usize>(bytes).is_ok_and(|size| size > MAX_INSTRUCTIONS) {
        return Err(Error::TooLarge);
    }
    let stored: Stored = postcard::from_bytes(bytes).map_err(rosehip_image::Error::from)?;
    let mut function = Function::default();
    let blocks: Vec<_> = stored.blocks.iter().map(|_| function.add_block()).collect();
    let insts = stored.blocks.iter().flat_map(|block| &block.insts);
    let values: Vec<_> = insts.map(|(op, scalar, _)| function.make(op.clone(), Type::of(*scalar), &[])).collect();
    if blocks.is_empty() || stored.size != values.len() + blocks.len() {
        return Err(unsound("a function's size"));
    }

    let operand = |function: &mut Function, operand: Operand, user: usize| {
        let number = match operand {
            Operand::Constant(scalar, bits) => return Ok(function.make(Op::Const(bits), Type::of(scalar), &[])),
            Operand::Entry(number) => number as usize,
            Operand::Back(distance) => user.wrapping_sub(distance as usize),
        };
        values.get(number).copied().ok_or_else(|| unsound("an operand"))
    };
    let mut count = 0;
    for (&block, own) in blocks.iter().zip(&stored.blocks) {
        for (op, _, operands) in &own.insts {
            if matches!(op, Op::Phi(sources) if sources.iter().any(|source| source.index() >= blocks.len())) {
                return Err(unsound("an edge"));
            }
            let args = operands.iter().map(|&stored| operand(&mut function, stored, count));
            function[values[count]].args = args.collect::<Result<_, _>>()?;
            function[block].insts.push(values[count]);
            count += 1;
        }
        let successor = |&distance: &i32| blocks.get(block.index().wrapping_add(distance as usize)).copied();
        let successors: Option<Vec<_>> = own.successors.iter().map(successor).collect();
        let value = own.operand.map(|stored| operand(&mut function, stored, count)).transpose()?;
        function[block].end = match (value, successors.as_deref()) {
            (_, Some([])) => End::Return(value),
            (None, Some(&[to])) => End::Jump(to),
            (Some(condition), Some(&[yes, no])) => End::Branch(condition, yes, no),
            _ => return Err(unsound("an edge")),
        };
    }

    let is_sound = |location: &Location, calls: usize| {
        (location.file as usize) < stored.files.len() && location.call.is_none_or(|call| (call as usize) < calls)
    };
    let calls_are_sound = stored.calls.iter().enumerate().all(|(earlier, call)| is_sound(call, earlier));
    if !calls_are_sound || !stored.locations.iter().flatten().all(|location| is_sound(location, stored.calls.len())) {
        return Err(unsound("a source location"));
    }
    values.iter().zip(stored.locations).for_each(|(&value, location)| function.locations.set(value, location));
    if !fit(&stored.privates, MAX_PRIVATE_BYTES) || !fit(&stored.shared, MAX_SHARED_BYTES) {
        return Err(unsound("a function's memory"));
    }
    function.locations.files = stored.files;
    function.locations.calls = stored.calls;
    function.signature = stored.signature;
    function.privates = stored.privates;
    function.shared = stored.shared;
    verify(&function, Stage::Imported)?;
    // The analyses pass over an access whose address is an integer.
    if function.any(|inst| inst.op.is_access() && function.accessed_space(inst).is_none()) {
        return Err(unsound("an address"));
    }
    Ok(function)
}

/// Whether variables can be laid out in so many bytes.
pub fn fit(slots: &[Slot], limit: u32) -> bool {
    let is_sound =
        |slot: &Slot| slot.bytes > 0 && slot.align.is_power_of_two() && u64::from(slot.align) <= SCRATCH_ALIGNMENT;
    let bytes: u64 = slots.iter().map(|slot| u64::from(slot.bytes)).sum();
    slots.iter().all(is_sound) && bytes <= limit.into() && lay_out(0, slots.iter().copied()).1 <= limit
}

/// Reads and verifies one of an image's kernels.
pub fn kernel(image: &Image<'_>, kernel: &rosehip_image::Kernel<'_>) -> Result<Kernel, Error> {
    let places = image.functions_of(kernel);
    let mut functions = Vec::new();
    let mut size = 0;
    for &place in &places {
        let stored = &image.functions[place as usize];
        let mut function = decode(&stored.code()?)?;
        size += function.values().count() + function.block_count();
        if size > MAX_INSTRUCTIONS {
            return Err(Error::TooLarge);
        }
        // A stored call names one of its own function's callees. Any other gets a number that no function has.
        function.change_operations(|inst| {
            let Op::Call(own) = inst.op else { return None };
            let number = |callee: &u32| places.partition_point(|place| place > callee) as u32;
            Some(Op::Call(stored.callees.get(own as usize).map_or(u32::MAX, number)))
        });
        functions.push(function);
    }
    verify_calls(&functions, Stage::Imported)?;

    let parameter_bytes = launch::parameter_bytes(kernel.argument_bytes) as u32;
    let is_outside = |inst: &Inst| matches!(inst.op, Op::Parameter(offset) if offset >= parameter_bytes);
    if functions.iter().any(|function| function.any(is_outside)) {
        return Err(unsound("a kernel's parameter"));
    }
    let kernel = Kernel { name: kernel.name.to_string(), functions, warp_size: image.warp_size, parameter_bytes };
    if kernel.private_bytes() > MAX_PRIVATE_BYTES { Err(Error::TooDeep) } else { Ok(kernel) }
}
