//! A launch, checked and made ready for any stream of its device.

use super::cache::Code;
use super::{Bindings, Function, heap, occupancy};
use crate::device::Device;
use crate::memory::{Allocation, Kind};
use crate::{Error, Result, checks, ensure};
use rosehip_abi::casts::{LAUNCH_PARAM_BUFFER_POINTER, LAUNCH_PARAM_BUFFER_SIZE, LAUNCH_PARAM_END};
use rosehip_abi::*;
use rosehip_image::checks::{Checks, SHADOW_UNIT, shadow_bytes};
use rosehip_image::launch::{COOPERATIVE, Header, MAX_SHARED_BYTES, MAX_THREADS, MAX_TICKETS, arguments_are_inline};
use rosehip_image::{Addresses, Form, Kernel};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: usize,
}

impl Shape {
    pub fn new(grid: dim3, block: dim3, shared_bytes: usize) -> Self {
        Self { grid: [grid.x, grid.y, grid.z], block: [block.x, block.y, block.z], shared_bytes }
    }

    pub(super) fn threads(&self) -> u64 {
        product(self.block)
    }
}

fn product(sizes: [u32; 3]) -> u64 {
    sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size.into()))
}

#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// The address of each argument.
    Pointers(In<*mut c_void>),
    /// All of them, each at its natural alignment.
    Packed(&'a [u8]),
}

impl Arguments<'_> {
    /// Takes whichever of a launch's two ways was used. `extra` is a list of names and values that gives a buffer.
    pub fn either(pointers: In<*mut c_void>, extra: In<*mut c_void>) -> Result<Self> {
        if extra.is_null() {
            return Ok(Self::Pointers(pointers));
        }
        ensure!(pointers.is_null(), "the arguments are given in both ways");
        let (mut buffer, mut size) = (std::ptr::null_mut(), std::ptr::null_mut());
        for index in (0..).step_by(2) {
            let slot = match extra.slice(index + 1)?[index] as usize {
                LAUNCH_PARAM_BUFFER_POINTER => &mut buffer,
                LAUNCH_PARAM_BUFFER_SIZE => &mut size,
                LAUNCH_PARAM_END | 0 => break,
                _ => return Err(Error::invalid("there is no such launch parameter")),
            };
            *slot = extra.slice(index + 2)?[index + 1];
        }
        // SAFETY: the caller's list names a buffer and its size.
        let (buffer, size) = unsafe { (In::new(buffer.cast::<u8>()), In::new(size.cast::<usize>())) };
        Ok(Self::Packed(if buffer.is_null() { &[] } else { buffer.slice(size.get()?)? }))
    }

    fn pack(self, kernel: &Kernel<'_>) -> Result<SmallVec<[u8; 128]>> {
        let mut packed = SmallVec::from_elem(0, kernel.argument_bytes as usize);
        match self {
            Self::Pointers(pointers) => {
                for (argument, &pointer) in kernel.arguments.iter().zip(pointers.slice(kernel.arguments.len())?) {
                    // SAFETY: the caller's list holds the address of a value for each of the kernel's arguments.
                    let value = unsafe { In::new(pointer.cast::<u8>()) }.slice(argument.size as usize)?;
                    packed[argument.offset as usize..][..value.len()].copy_from_slice(value);
                }
            }
            Self::Packed(bytes) => {
                let needed = kernel.arguments.last().map_or(0, |last| (last.offset + last.size) as usize);
                ensure!(bytes.len() >= needed, "the buffer is smaller than the kernel's arguments");
                packed[..needed].copy_from_slice(&bytes[..needed]);
            }
        }
        Ok(packed)
    }
}

/// The work-groups that run a launch.
#[derive(Clone, Copy)]
pub(crate) enum Groups {
    AtOnce([u32; 3]),
    /// See [`Header::batches`]. The launch may leave its counters for the stream to clear.
    InBatches {
        most_blocks: u32,
        clears_counters: bool,
    },
}

#[derive(Clone)]
pub struct Launch {
    pub(crate) function: Arc<Function>,
    pub(crate) device: &'static Device,
    pub(crate) code: Code,
    /// It prints, asserts or traps.
    pub(crate) reports: bool,
    pub(crate) addresses: Addresses,
    /// It has a loop that something outside the launch may have to end.
    pub(crate) may_wait: bool,
    /// It may wait, and tells the host meanwhile.
    pub(crate) is_watched: bool,
    /// The code takes the address of its parameter.
    pub(crate) by_address: bool,
    /// The code reads its arguments from device memory.
    pub(crate) spills_arguments: bool,
    /// Complete but for the memory that a stream lends.
    pub(crate) header: Header,
    pub(crate) groups: Groups,
    pub(crate) group_size: [u32; 3],
    pub(crate) local_bytes: Option<usize>,
    pub(crate) bindings: Bindings,
    pub(crate) arguments: SmallVec<[u8; 128]>,
    pub(crate) cooperative: bool,
    pub(crate) checks: Checks,
    /// As the program asked for it.
    shape: Shape,
}

impl Launch {
    /// The blocks of a `cooperative` launch all run at the same time.
    pub fn new(
        function: Arc<Function>,
        device: &'static Device,
        shape: Shape,
        arguments: Arguments<'_>,
        cooperative: bool,
    ) -> Result<Self> {
        let kernel = function.kernel()?;
        check(kernel, &shape)?;
        let properties = device.properties();
        let threads = shape.threads() as u32;
        let resident = || {
            properties.compute_units
                * occupancy::blocks_per_unit(properties, kernel, threads, shape.shared_bytes as u32)
        };
        let fits = !cooperative || product(shape.grid) <= resident().into();
        ensure!(fits, hipErrorCooperativeLaunchTooLarge, "there are more blocks than the device holds at once");
        let arguments = arguments.pack(kernel)?;
        if properties.lends_memory && waits_for_host(kernel, &arguments) {
            let reason = "it waits for a change to pinned or managed memory, which on this device the host cannot make \
                          while a kernel runs";
            return Err(function.refusal(hipErrorNotSupported, reason));
        }
        let (form, code, bindings) = function.choose(device, &shape, &arguments, cooperative)?;
        let checks =
            if checks::are_on() { checks::of(device, matches!(form, Form::Block(_)))? } else { Checks::empty() };
        let mut header = Header {
            arena: function.arena(device)? as u64,
            heap: if kernel.needs.heap { heap::address(device)? as u64 } else { 0 },
            grid: shape.grid,
            block: shape.block,
            dynamic_shared_bytes: with_shadow(shape.shared_bytes as u64, checks) as u32,
            identity: [function.name_address(), 0],
            flags: if cooperative { COOPERATIVE } else { 0 },
            ..Header::default()
        };
        let groups = match form {
            Form::Native(_) => Groups::AtOnce(shape.grid),
            Form::Block(worker) => {
                let slot_bytes = worker.slot_bytes(threads, header.dynamic_shared_bytes);
                let room = || occupancy::resident_in_block_form(properties, resident(), threads, slot_bytes);
                header.share_out(&worker, properties.workers(), if worker.waits_for_blocks { room() } else { 1 });
                if header.blocks() / header.blocks_per_ticket >= MAX_TICKETS {
                    let reason = "a kernel with a loop that may wait can have fewer than 2^31 blocks";
                    return Err(function.refusal(hipErrorInvalidConfiguration, reason));
                }
                Groups::AtOnce([header.workers, 1, 1])
            }
            Form::Portable(portable) => {
                let least = if portable.draws_tickets { resident() } else { 1 };
                let most_blocks = header.limit_batches(&portable, occupancy::portable_scratch_bytes(properties), least);
                Groups::InBatches { most_blocks, clears_counters: portable.may_end_waits }
            }
        };
        Ok(Self {
            code: code.clone(),
            reports: kernel.needs.report,
            addresses: kernel.needs.addresses,
            may_wait: kernel.needs.resident_blocks || matches!(form, Form::Block(worker) if worker.waits),
            is_watched: matches!(form, Form::Block(worker) if worker.waits) && device.host_sees_running_kernels(),
            by_address: form.is_by_address(),
            spills_arguments: !arguments_are_inline(kernel.argument_bytes)
                || kernel.needs.indexes_arguments && !matches!(form, Form::Block(_)),
            function,
            device,
            header,
            groups,
            group_size: form.group_size(shape.block),
            local_bytes: form.takes_local_memory().then_some(shape.shared_bytes.max(1).next_multiple_of(4)),
            bindings,
            arguments,
            cooperative,
            checks,
            shape,
        })
    }

    /// The same kernel, shape and arguments.
    pub(crate) fn again(&self, device: &'static Device, cooperative: bool) -> Result<Self> {
        Self::new(self.function.clone(), device, self.shape(), Arguments::Packed(&self.arguments), cooperative)
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }
}

/// The size of dynamic shared memory, and of its shadow if it has one.
fn with_shadow(bytes: u64, checks: Checks) -> u64 {
    let covered = bytes.next_multiple_of(SHADOW_UNIT);
    Some(shadow_bytes(checks, covered)).filter(|&shadow| shadow > 0).map_or(bytes, |shadow| covered + shadow)
}

/// Whether the kernel has a loop that only a write to the host's memory, from outside the launch, could end.
fn waits_for_host(kernel: &Kernel<'_>, arguments: &[u8]) -> bool {
    let words = arguments.as_chunks().0;
    kernel.needs.awaited_arguments.iter().any(|&offset| {
        let index = (offset as usize).checked_sub(size_of::<Header>()).map(|offset| offset / size_of::<usize>());
        let Some(&pointer) = index.and_then(|index| words.get(index)) else { return false };
        let is_only_way = words.iter().filter(|&&word| word == pointer).count() == 1;
        let allocation = Allocation::find(usize::from_ne_bytes(pointer));
        is_only_way && allocation.is_some_and(|found| matches!(found.kind, Kind::Pinned | Kind::Managed))
    })
}

fn check(kernel: &Kernel<'_>, shape: &Shape) -> Result {
    let (blocks, threads) = (product(shape.grid), shape.threads());
    ensure!(blocks > 0 && threads > 0, hipErrorInvalidConfiguration, "the grid or the block is empty");
    ensure!(threads <= MAX_THREADS.into(), hipErrorInvalidConfiguration, "a block has at most 1,024 threads");
    let fits = (0..3).all(|axis| shape.grid[axis].checked_mul(shape.block[axis]).is_some()) && blocks < 1 << 62;
    ensure!(fits, hipErrorInvalidConfiguration, "the grid has more than 2^32 threads in one dimension");
    let shared = shape.shared_bytes.saturating_add(kernel.shared_bytes as usize);
    ensure!(shared <= MAX_SHARED_BYTES as usize, "a block has at most 64 KiB of shared memory");
    ensure!(
        threads <= kernel.max_threads.into(),
        hipErrorLaunchFailure,
        "the block exceeds the kernel's launch bounds"
    );
    Ok(())
}
