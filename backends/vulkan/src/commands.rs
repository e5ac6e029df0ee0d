//! Copies, fills and dispatches, as commands on a line.

use crate::image::{Image, LAYOUT};
use crate::kernel::Kernel;
use crate::line::{Kept, Line};
use crate::memory::Site;
use crate::slots::{SLOT_BYTES, Slot};
use ash::vk;
use rosehip_backend::{Dispatch, Fill, Patch, Result, own};
use rosehip_image::launch::Preamble;

/// The most runs of a copy or a fill in one submission.
const MOST_RUNS: usize = 4096;

/// The destination, source and size of some adjacent bytes.
pub type Run = (usize, usize, usize);

/// Shows `each` the items in sets that one submission can take.
fn in_sets<T>(mut items: impl Iterator<Item = T>, mut each: impl FnMut(&[T]) -> Result<u64>) -> Result<()> {
    let sets = std::iter::repeat_with(|| Vec::from_iter(items.by_ref().take(MOST_RUNS)));
    sets.take_while(|set| !set.is_empty()).try_for_each(|set| each(&set).map(drop))
}

impl Line {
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
            self.submit(Kept::default(), |slot| {
                self.gpu.cmd_copy_buffer(slot.commands, src.buffer, dst.buffer, regions)
            })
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
                    let (start, end) = (dst.offset(pointer), dst.offset(pointer + size));
                    let first = start.next_multiple_of(4).min(end);
                    let last = (end / 4 * 4).max(first);
                    if first < last {
                        self.gpu.cmd_fill_buffer(slot.commands, dst.buffer, first, last - first, word);
                    }
                    for (from, to) in [(start, first), (last, end)].into_iter().filter(|(from, to)| from < to) {
                        let ragged = vk::BufferCopy {
                            src_offset: u64::from(slot.offset) + from % 4,
                            dst_offset: from,
                            size: to - from,
                        };
                        self.gpu.cmd_copy_buffer(slot.commands, slot.buffer, dst.buffer, &[ragged]);
                    }
                }
            }
        };
        // SAFETY: as above.
        in_sets(fill.runs(), |runs| unsafe { self.submit(Kept::default(), |slot| record(slot, runs)) })
    }

    /// # Safety
    /// The patches' sources lie in this buffer. It and the image stay alive until the copy completes.
    pub unsafe fn upload(&self, image: &Image, src: Site, patches: &[Patch]) -> Result<()> {
        image.prepare(self);
        let regions = patches.iter().map(|patch| image.region(patch, src.offset(patch.src)));
        // SAFETY: the caller vouches for the regions.
        in_sets(regions, |regions| unsafe {
            self.submit(Kept::default(), |slot| {
                self.gpu.cmd_copy_buffer_to_image(slot.commands, src.buffer, image.handle, LAYOUT, regions)
            })
        })
    }

    /// A grid beyond the driver's limits is dispatched in parts, in the order of its blocks.
    ///
    /// # Safety
    /// All that the kernel can reach stays alive until it completes.
    pub unsafe fn dispatch(&self, dispatch: Dispatch<'_>, bias: usize) -> Result<()> {
        let Dispatch { parameter, groups, .. } = dispatch;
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
            let compute = vk::PipelineBindPoint::COMPUTE;
            // SAFETY: the slot's room is this submission's and is large enough, and the caller vouches for the kernel.
            unsafe {
                self.submit(Kept::of(kernel), |Slot { commands, set, offset, data, .. }| {
                    (data as *mut Preamble).write(preamble);
                    ((data + size_of::<Preamble>()) as *mut u8).copy_from(parameter.as_ptr(), parameter.len());
                    gpu.cmd_bind_pipeline(commands, compute, kernel.pipeline());
                    gpu.cmd_bind_descriptor_sets(commands, compute, gpu.pipeline_layout, 0, &[set], &[offset]);
                    gpu.samplers.iter().for_each(|samplers| samplers.push(commands, gpu.pipeline_layout, &images));
                    gpu.cmd_dispatch(commands, width, height, depth);
                })
            }?;
        }
        Ok(())
    }
}
