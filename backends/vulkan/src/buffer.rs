//! A buffer with memory of its own.

use crate::During;
use crate::gpu::Gpu;
use ash::vk::{self, MemoryPropertyFlags as Flags};
use rosehip_backend::{Error, Result};

const IMPORTED: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

pub struct Buffer {
    gpu: &'static Gpu,
    pub handle: vk::Buffer,
    pub memory: vk::DeviceMemory,
    /// The device's address of its first byte.
    pub address: usize,
    pub size: usize,
}

/// Who uses a buffer, which decides its type of memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Device,
    /// The host reads and writes it.
    Both,
    /// The host only writes it, and every work-group reads it.
    Parameters,
    /// It is the host's own memory, at this address.
    Imported(usize),
}

impl Use {
    /// What a type of memory must have, and what it should, the most important first.
    fn flags(self, is_discrete: bool) -> (Flags, Vec<(Flags, bool)>) {
        let mapped = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        match self {
            Self::Device => (Flags::DEVICE_LOCAL, vec![(Flags::HOST_VISIBLE, false)]),
            Self::Parameters => (mapped, vec![(Flags::DEVICE_LOCAL, true)]),
            Self::Both | Self::Imported(_) => {
                (mapped, vec![(Flags::HOST_CACHED, true), (Flags::DEVICE_LOCAL, !is_discrete)])
            }
        }
    }
}

impl Buffer {
    pub fn new(gpu: &'static Gpu, size: usize, usage: Use) -> Result<Self> {
        let figures = &gpu.offer.figures;
        let limits = [figures.v11.max_memory_allocation_size, figures.buffers.max_buffer_size];
        if let Some(limit) = limits.into_iter().find(|&limit| limit > 0 && size as u64 > limit) {
            log::error!("cannot allocate {size} bytes: this driver's allocations have at most {limit}");
            return Err(Error::OutOfMemory);
        }
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(IMPORTED);
        let mut request = vk::BufferCreateInfo::default().size(size as u64).usage(
            match usage {
                Use::Parameters => vk::BufferUsageFlags::UNIFORM_BUFFER,
                _ => vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST,
            } | vk::BufferUsageFlags::TRANSFER_SRC
                | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS,
        );
        if let Use::Imported(_) = usage {
            request = request.push_next(&mut external);
        }
        // SAFETY: the description is complete, and the memory is of a type and size that the buffer asks for.
        unsafe {
            let handle = gpu.watch("making a buffer", || gpu.create_buffer(&request, None))?;
            let mut buffer = Self { gpu, handle, memory: vk::DeviceMemory::null(), address: 0, size };
            buffer.memory = allocate(gpu, gpu.get_buffer_memory_requirements(handle), usage)?;
            gpu.bind_buffer_memory(handle, buffer.memory, 0).during("making a buffer")?;
            buffer.address =
                gpu.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle)) as usize;
            Ok(buffer)
        }
    }

    /// Gives the host's address of the first byte. It may be called once, and not for [`Use::Device`].
    pub fn map(&self) -> Result<usize> {
        // SAFETY: the memory is live, and the host can see it.
        let mapped = unsafe { self.gpu.map_memory(self.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) };
        Ok(mapped.during("mapping memory")? as usize)
    }
}

/// # Safety
/// Imported memory is mapped for the whole size, and outlives the result.
pub unsafe fn allocate(gpu: &Gpu, mut needs: vk::MemoryRequirements, usage: Use) -> Result<vk::DeviceMemory> {
    let mut addressed = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
    let mut import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(IMPORTED);
    let mut request = vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut addressed);
    if let Use::Imported(address) = usage {
        import.p_host_pointer = address as *mut _;
        let mut found = vk::MemoryHostPointerPropertiesEXT::default();
        let ask = ash::ext::external_memory_host::Device::new(gpu.offer.instance, gpu)
            .fp()
            .get_memory_host_pointer_properties_ext;
        // SAFETY: the caller vouches for the address.
        unsafe { ask(gpu.handle(), IMPORTED, import.p_host_pointer, &mut found) }
            .result()
            .during("importing memory")?;
        needs.memory_type_bits &= found.memory_type_bits;
        request = request.push_next(&mut import);
    }
    let (must, should) = usage.flags(gpu.offer.basics.device_type == vk::PhysicalDeviceType::DISCRETE_GPU);
    let known = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
    let types = (0..).zip(gpu.offer.memory.memory_types_as_slice().iter().map(|own| own.property_flags));
    let mut types: Vec<_> = types
        .filter(|&(index, flags)| {
            needs.memory_type_bits >> index & 1 != 0 && flags.contains(must) && known.contains(flags)
        })
        .collect();
    types.sort_by_key(|(_, flags)| Vec::from_iter(should.iter().map(|&(flag, wanted)| flags.contains(flag) != wanted)));
    // A heap that the host can see may be small, so the next best type is tried too.
    let mut outcome = Err(Error::Unsupported("the driver has no such type of memory".into()));
    for (index, _) in types {
        // SAFETY: the description is complete, and the caller vouches for what it imports.
        outcome = unsafe { gpu.allocate_memory(&request.memory_type_index(index), None) }.during("allocating memory");
        if !matches!(outcome, Err(Error::OutOfMemory)) {
            break;
        }
    }
    outcome
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: an owner drops a buffer only once no work uses it.
        unsafe {
            self.gpu.destroy_buffer(self.handle, None);
            self.gpu.free_memory(self.memory, None);
        }
    }
}
