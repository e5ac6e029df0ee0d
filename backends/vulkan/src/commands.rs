//! Copies, fills and dispatches, as commands on a line.

use crate::image::{Image, LAYOUT};
use crate::kernel::Kernel;
use crate::line::{Line, Work};
use crate::memory::Site;
use crate::slots::{SLOT_BYTES, Slot};
use ash::vk;
use rosehip_backend::{Dispatch, Fill, Patch, Result, own};
use rosehip_image::launch::Preamble;
use std::ops::Range;

/// The most runs of a copy or a fill in one submission.
const MOST_RUNS: usize = 4096;
/// The most that Vulkan takes within a command.
pub const MOST_WRITTEN_BYTES: usize = 1 << 16;

/// The destination, source and size of some adjacent bytes.
pub type Run = (usize, usize, usize);

/// Shows `each` the items in sets that one submission can take.
fn in_sets<T>(mut items: impl Iterator<Item = T>, mut each: impl FnMut(&[T]) -> Result<u64>) -> Result<()> {
    let sets = std::iter::repeat_with(|| Vec::from_iter(items.by_ref().take(MOST_RUNS)));
    sets.take_while(|set| !set.is_empty()).try_for_each(|set| each(&set).map(drop))
}

/// Cuts a run into the offsets of its whole words, and those of the bytes before and after them. Any may be empty.
fn in_words(dst: Site, pointer: usize, size: usize) -> (Range<u64>, [Range<u64>; 2]) {
    let (start, end) = (dst.offset(pointer), dst.offset(pointer + size));
    let first = start.next_multiple_of(4).min(end);
    let last = (end / 4 * 4).max(first);
    (first..last, [start..first, last..end])
}

impl Line {
    /// Copies bytes from a place in the slot's room.
    ///
    /// # Safety
    /// The slot is being recorded, and the range lies in the buffer.
    unsafe fn copy_ragged(&self, slot: Slot, place: u64, dst: Site, Range { start, end }: Range<u64>) {
        if start < end {
            let region =
                vk::BufferCopy { src_offset: u64::from(slot.offset) + place, dst_offset: start, size: end - start };
            // SAFETY: the caller vouches for both.
            unsafe { self.gpu.cmd_copy_buffer(slot.commands, slot.buffer, dst.buffer, &[region]) };
        }
    }

    /// Puts at most [`MOST_WRITTEN_BYTES`] in the commands themselves, so that nothing waits for the host.
    ///
    /// # Safety
    /// They fit at `pointer` in this buffer, which stays alive until they have been written.
    pub unsafe fn write(&self, dst: Site, pointer: usize, bytes: &[u8]) -> Result<()> {
        let (words, ends) = in_words(dst, pointer, bytes.len());
        let part = |range: &Range<u64>| {
            &bytes[(range.start - dst.offset(pointer)) as usize..][..(range.end - range.start) as usize]
        };
        // SAFETY: the slot's room is this submission's, and the caller vouches for the run.
        let record = |slot: Slot| unsafe {
            if !words.is_empty() {
                self.gpu.cmd_update_buffer(slot.commands, dst.buffer, words.start, part(&words));
            }
            for (place, end) in [0, 4].into_iter().zip(ends) {
                ((slot.data + place) as *mut u8).copy_from(part(&end).as_ptr(), part(&end).len());
                self.copy_ragged(slot, place as u64, dst, end);
            }
        };
        // SAFETY: as above.
        unsafe { self.submit(Work::Transfer, record) }.map(drop)
    }

    /// # Safety
    /// The runs lie in these buffers, which stay alive until the copy completes.
    pub unsafe fn copy(&self, dst: Site, src: Site, runs: impl Iterator<Item = Run>) -> Result<()> {
        let regions = runs.map(|(to, from, size)| vk::BufferCopy {
            src_offset: src.offset(from),
            dst_offset: dst.offset(to),
            size: size as u64,
        });
        // SAFETY: the caller vouches for the regions.
        in_sets(regions, |regions| unsafe {
            self.submit(Work::Transfer, |slot| self.gpu.cmd_copy_buffer(slot.commands, src.buffer, dst.buffer, regions))
        })
    }

    /// Vulkan fills whole words. The bytes before and after those are copied from a word in the slot.
    ///
    /// # Safety
    /// The box lies in this buffer, which stays alive until the fill completes.
    pub unsafe fn fill(&self, dst: Site, fill: &Fill) -> Result<()> {
        let bytes = fill.pattern.value.to_le_bytes();
        let word = u32::from_le_bytes(std::array::from_fn(|at| bytes[at % fill.pattern.bytes]));
        let record = |slot: Slot, runs: &[(usize, usize)]| {
            // SAFETY: the slot's room is this submission's, and the caller vouches for the runs.
            unsafe {
                (slot.data as *mut u32).write(word);
                for &(pointer, size) in runs {
                    let (words, ends) = in_words(dst, pointer, size);
                    if !words.is_empty() {
                        self.gpu.cmd_fill_buffer(slot.commands, dst.buffer, words.start, words.end - words.start, word);
                    }
                    ends.into_iter().for_each(|end| self.copy_ragged(slot, end.start % 4, dst, end));
                }
            }
        };
        // SAFETY: as above.
        in_sets(fill.runs(), |runs| unsafe { self.submit(Work::Transfer, |slot| record(slot, runs)) })
    }

    /// # Safety
    /// The patches' sources lie in this buffer. It and the image stay alive until the copy completes.
    pub unsafe fn upload(&self, image: &Image, src: Site, patches: &[Patch]) -> Result<()> {
        image.prepare(self);
        let regions = patches.iter().map(|patch| image.region(patch, src.offset(patch.src)));
        // SAFETY: the caller vouches for the regions.
        in_sets(regions, |regions| unsafe {
            self.submit(Work::Transfer, |slot| {
                self.gpu.cmd_copy_buffer_to_image(slot.commands, src.buffer, image.handle, LAYOUT, regions)
            })
        })
    }

    /// A grid beyond the driver's limits is dispatched in parts, in the order of its blocks.
    ///
    /// # Safety
    /// All that the kernel can reach stays alive until it completes.
    pub unsafe fn dispatch(&self, dispatch: Dispatch<'_>, bias: usize) -> Result<()> {
        let Dispatch { parameter, groups, group_size, .. } = dispatch;
        assert!(size_of::<Preamble>() + parameter.len() <= SLOT_BYTES);
        let (gpu, kernel) = (self.gpu, own::<Kernel>(dispatch.kernel)?);
        let images = dispatch.images.iter().map(|sampled| Ok((own::<Image>(&*sampled.image)?, sampled.sampler)));
        let images = images.collect::<Result<Vec<_>>>()?;
        images.iter().for_each(|(image, _)| image.prepare(self));
        let most = gpu.offer.basics.limits.max_compute_work_group_count;
        let starts = |axis: usize| (0..groups[axis]).step_by(most[axis] as usize);
        for first_group in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
            let [width, height, depth] = [0, 1, 2].map(|axis| most[axis].min(groups[axis] - first_group[axis]));
            let preamble = Preamble { bias: bias as u64, first_group, ..Preamble::default() };
            let threads =
                [width, height, depth].into_iter().chain(group_size).map(u64::from).fold(1, u64::saturating_mul);
            let compute = vk::PipelineBindPoint::COMPUTE;
            // SAFETY: the slot's room is this submission's and is large enough, and the caller vouches for the kernel.
            unsafe {
                self.submit(
                    Work::Dispatch { _kernel: kernel.clone(), threads },
                    |Slot { commands, set, offset, data, .. }| {
                        (data as *mut Preamble).write(preamble);
                        ((data + size_of::<Preamble>()) as *mut u8).copy_from(parameter.as_ptr(), parameter.len());
                        gpu.cmd_bind_pipeline(commands, compute, kernel.pipeline());
                        gpu.cmd_bind_descriptor_sets(commands, compute, gpu.pipeline_layout, 0, &[set], &[offset]);
                        gpu.samplers.iter().for_each(|samplers| samplers.push(commands, gpu.pipeline_layout, &images));
                        gpu.cmd_dispatch(commands, width, height, depth);
                    },
                )
            }?;
        }
        Ok(())
    }
}
