//! How many of a kernel's blocks a device holds at once.

use super::Function;
use crate::device::Device;
use crate::{Result, ensure};
use rosehip_abi::*;
use rosehip_backend::Properties;
use rosehip_image::Kernel;
use rosehip_image::launch::{MAX_SHARED_BYTES, MAX_THREADS, RESIDENT_BLOCKS};

/// The most blocks on a GPU's unit, as on AMD's. Intel's have at least as many barriers.
const GPU_BLOCKS_PER_UNIT: u32 = 32;
/// The narrowest warp. In the portable form, a warp of any size is one sub-group.
const WARP_SIZE: u32 = 32;
/// The local memory that the portable form may take for itself, beside a word for each thread.
pub(super) const PORTABLE_LOCAL_BYTES: u32 = 512;

/// A CPU's resident blocks take up no more than one part in this many of its memory.
const RESIDENT_SHARE: u64 = 8;
/// What a suspended thread is reckoned to save, since occupancy is asked for before a kernel is lowered.
const SAVED_BYTES: u64 = 256;
/// Small blocks may be resident beyond the promised number, within this much memory.
const UNPROMISED_BYTES: u64 = 32 << 20;
/// The portable form's slots take up no more than one part in this many of the device's memory, unless one must.
const PORTABLE_SHARE: u64 = 128;

pub(crate) fn most_blocks_per_unit(device: &Properties) -> u32 {
    if device.prefers_block_form() { RESIDENT_BLOCKS.div_ceil(device.compute_units) } else { GPU_BLOCKS_PER_UNIT }
}

pub(crate) fn most_threads_per_unit(device: &Properties) -> u32 {
    match device.prefers_block_form() {
        true => most_blocks_per_unit(device) * MAX_THREADS,
        false => (device.sub_groups_per_unit.unwrap_or(0) * WARP_SIZE).max(MAX_THREADS),
    }
}

/// For a block that the kernel allows.
pub(super) fn blocks_per_unit(device: &Properties, kernel: &Kernel<'_>, threads: u32, dynamic_shared: u32) -> u32 {
    let most = most_blocks_per_unit(device);
    if device.prefers_block_form() {
        let each_thread = u64::from(kernel.private_bytes) + SAVED_BYTES;
        let block_bytes = u64::from(kernel.shared_bytes + dynamic_shared) + u64::from(threads) * each_thread;
        let slot_bytes = if kernel.needs.resident_blocks { block_bytes } else { 1 };
        let bytes_per_unit = device.memory_bytes as u64 / RESIDENT_SHARE / u64::from(device.compute_units);
        (bytes_per_unit / slot_bytes).clamp(1, most.into()) as u32
    } else {
        blocks_on_a_gpu_unit(device, kernel, threads, dynamic_shared)
    }
}

/// A kernel that may wait for other blocks would hang on too high a figure, so it gets one that holds however the driver
/// builds it: with twice the registers for each sub-group, and its local memory rounded up to a power of two.
fn blocks_on_a_gpu_unit(device: &Properties, kernel: &Kernel<'_>, threads: u32, dynamic_shared: u32) -> u32 {
    let mut warps = most_threads_per_unit(device) / WARP_SIZE;
    let mut local_bytes = kernel.shared_bytes + dynamic_shared;
    if kernel.needs.resident_blocks {
        warps = device.sub_groups_per_unit.unwrap_or(0) / 2;
        local_bytes = (local_bytes + PORTABLE_LOCAL_BYTES + 4 * MAX_THREADS).next_power_of_two();
    }
    let by_memory = device.local_bytes / local_bytes.max(1) as usize;
    (warps / threads.div_ceil(WARP_SIZE)).min(by_memory as u32).clamp(1, GPU_BLOCKS_PER_UNIT)
}

/// The blocks that the block form makes room for. Some programs size a grid by the device's threads, and not by its
/// occupancy, so there is room for that many where it costs little.
pub(super) fn resident_in_block_form(device: &Properties, promised: u32, threads: u32, slot_bytes: u64) -> u32 {
    let by_threads = most_threads_per_unit(device) / threads * device.compute_units;
    promised.max((UNPROMISED_BYTES / slot_bytes).min(by_threads.into()) as u32)
}

/// The room for a batch of the portable form.
pub(super) fn portable_scratch_bytes(device: &Properties) -> u64 {
    device.memory_bytes as u64 / PORTABLE_SHARE
}

impl Function {
    /// How many blocks a compute unit holds at a time.
    pub fn resident_blocks(&self, device: &Device, threads: c_int, dynamic_shared: usize) -> Result<c_int> {
        ensure!(threads > 0, "the block has no threads");
        let kernel = self.kernel()?;
        let shared = dynamic_shared.saturating_add(kernel.shared_bytes as usize);
        if threads as u32 > kernel.max_threads.min(MAX_THREADS) || shared > MAX_SHARED_BYTES as usize {
            return Ok(0);
        }
        Ok(blocks_per_unit(device.properties(), kernel, threads as u32, dynamic_shared as u32) as c_int)
    }

    /// The most dynamic shared memory with which a compute unit holds `blocks` blocks, or as many as it ever can.
    pub fn available_shared(&self, device: &Device, blocks: c_int, threads: c_int) -> Result<usize> {
        ensure!(blocks > 0, "there are no blocks");
        let blocks = blocks.min(self.resident_blocks(device, threads, 0)?);
        ensure!(blocks > 0, "the kernel cannot have so many threads");
        let mut bytes = 0;
        for bit in (0..=MAX_SHARED_BYTES.ilog2()).rev() {
            if self.resident_blocks(device, threads, bytes | 1 << bit)? >= blocks {
                bytes |= 1 << bit;
            }
        }
        Ok(bytes)
    }

    /// The grid and block sizes that fill the device.
    pub fn best_shape(&self, device: &Device, dynamic_shared: usize, limit: c_int) -> Result<(c_int, c_int)> {
        let largest = self.attributes()?.maxThreadsPerBlock;
        let threads = if limit > 0 { largest.min(limit) } else { largest };
        let blocks = self.resident_blocks(device, threads, dynamic_shared)?;
        Ok((blocks * device.properties().compute_units as c_int, threads))
    }
}
