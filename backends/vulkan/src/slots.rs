//! What one submission needs while it runs: a command buffer, room for a parameter, and a timestamp.

use crate::During;
use crate::buffer::{Buffer, Use};
use crate::gpu::Gpu;
use ash::vk;
use rosehip_backend::Result;

/// Room for the largest parameter and its preamble, at the widest alignment that a driver may ask for.
pub const SLOT_BYTES: usize = 1280;
/// The sizes of the first and the largest sets of slots.
const FEWEST: usize = 16;
const MOST: usize = 1024;

#[derive(Clone, Copy)]
pub struct Slot {
    pub commands: vk::CommandBuffer,
    /// The set shows [`SLOT_BYTES`] of the buffer, and `offset` chooses those that the host sees at `data`.
    pub set: vk::DescriptorSet,
    pub buffer: vk::Buffer,
    pub offset: u32,
    pub data: usize,
    pub queries: vk::QueryPool,
    pub query: u32,
}

/// Slots that were made together.
struct Chunk {
    buffer: Buffer,
    commands: vk::CommandPool,
    descriptors: vk::DescriptorPool,
    queries: vk::QueryPool,
}

/// Only one thread at a time may record into any of them.
pub struct Slots {
    gpu: &'static Gpu,
    pub free: Vec<Slot>,
    chunks: Vec<Chunk>,
}

impl Slots {
    pub fn new(gpu: &'static Gpu) -> Self {
        Self { gpu, free: Vec::new(), chunks: Vec::new() }
    }

    pub fn take(&mut self) -> Result<Slot> {
        if self.free.is_empty() {
            let count = self.chunks.last().map_or(FEWEST, |last| (4 * last.buffer.size / SLOT_BYTES).min(MOST));
            let buffer = Buffer::new(self.gpu, count * SLOT_BYTES, Use::Parameters)?;
            let data = buffer.map()?;
            let (commands, descriptors, queries) = Default::default();
            self.chunks.push(Chunk { buffer, commands, descriptors, queries });
            let chunk = self.chunks.last_mut().expect("one was just added");
            self.free = chunk.fill(self.gpu, count as u32, data).during("making room for commands")?;
        }
        Ok(self.free.pop().expect("there are new ones"))
    }
}

impl Chunk {
    fn fill(&mut self, gpu: &Gpu, count: u32, data: usize) -> ash::prelude::VkResult<Vec<Slot>> {
        let kind = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC;
        let buffer = self.buffer.handle;
        // SAFETY: each description is complete, and names only live objects.
        unsafe {
            let request = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.family);
            self.commands =
                gpu.create_command_pool(&request.flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER), None)?;
            let request = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
            self.queries = gpu.create_query_pool(&request, None)?;
            let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: 1 }];
            self.descriptors = gpu.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;

            let layouts = [gpu.set_layout];
            let request =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptors).set_layouts(&layouts);
            let set = gpu.allocate_descriptor_sets(&request)?[0];
            let shown = [vk::DescriptorBufferInfo { buffer, offset: 0, range: SLOT_BYTES as u64 }];
            gpu.update_descriptor_sets(
                &[vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kind).buffer_info(&shown)],
                &[],
            );

            let request =
                vk::CommandBufferAllocateInfo::default().command_pool(self.commands).command_buffer_count(count);
            let slot = |(query, commands): (u32, _)| {
                let offset = query * SLOT_BYTES as u32;
                Slot { commands, set, buffer, offset, data: data + offset as usize, queries: self.queries, query }
            };
            Ok((0..).zip(gpu.allocate_command_buffers(&request)?).map(slot).collect())
        }
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        for chunk in &self.chunks {
            // SAFETY: their line has waited for all its work.
            unsafe {
                self.gpu.destroy_command_pool(chunk.commands, None);
                self.gpu.destroy_descriptor_pool(chunk.descriptors, None);
                self.gpu.destroy_query_pool(chunk.queries, None);
            }
        }
    }
}
