//! Makes one pointer serve both the host and kernels.
//!
//! A driver chooses each buffer's address on the device, and may map it anywhere on the host. Its addresses can be
//! those of the host's own variables, or of another device's buffers, or beyond what a process can map. So a program's
//! pointer is the device's address plus a *bias*, which kernels take off again. The bias carries the device's addresses
//! into a *window* that this process has reserved. No other memory can then have such a pointer, and the host's view of
//! pinned memory can be put just there.

use crate::During;
use crate::buffer::{Buffer, Use};
use crate::gpu::Gpu;
use crate::offer::Offer;
use ash::vk;
use rosehip_backend::host::{blank_file, map, page};
use rosehip_backend::{Error, Result};
use std::fs::File;
use std::ops::Range;

/// The window is about so many times the size of all the device's memory, or as large as can be had. Some of Arm's kernels
/// give a process only 39 bits.
const WINDOW_SHARE: u64 = 4;
const LEAST_WINDOW_BITS: u32 = 30;
const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

/// How the host comes to see memory at its pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    /// The driver maps all memory at its own address, and there is no bias.
    Same,
    /// The driver maps it where it is told to.
    Placed,
    /// The memory is a file. The driver imports one view of it, and the program has another.
    Imported,
    /// The host sees it elsewhere, so kernels cannot use it.
    Apart,
}

impl Placement {
    /// Those that an extension allows, the best first.
    pub fn offered(offer: &Offer) -> impl Iterator<Item = Self> {
        let suits = |alignment: u64| (1..=page() as u64).contains(&alignment);
        let placing = offer.switches.placing;
        let places = [placing.memory_map_placed, placing.memory_unmap_reserve] == [vk::TRUE; 2]
            && suits(offer.figures.placing.min_placed_memory_map_alignment);
        let imports = suits(offer.figures.importing.min_imported_host_pointer_alignment);
        [(Self::Placed, places), (Self::Imported, imports)].into_iter().filter_map(|(way, has)| has.then_some(way))
    }
}

/// Addresses that this process has mapped, until this is dropped.
struct Pages(Range<usize>);

impl Pages {
    fn anywhere(size: usize, protection: i32, file: Option<&File>) -> Result<Self> {
        // SAFETY: nothing is replaced.
        let start = unsafe { map(0, size, protection, 0, file) }?;
        Ok(Self(start..start + size))
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the range is this object's own.
        unsafe { libc::munmap(self.0.start as _, self.0.len()) };
    }
}

pub struct Window {
    gpu: &'static Gpu,
    pub placement: Placement,
    pub bias: usize,
    reserved: Option<Pages>,
}

/// A buffer, and the part of it that a program knows.
pub struct Allocation {
    pub buffer: Buffer,
    /// The pointer to the buffer's first byte, and that to the first whole page.
    pub origin: usize,
    pub start: usize,
    /// The host may touch it.
    pub is_mapped: bool,
    view: Option<Placement>,
    /// The driver's view of imported memory, and the pointers if they lie outside the window. They outlast the buffer.
    pages: [Option<Pages>; 2],
}

impl Window {
    /// Finds by trial what the driver does.
    pub fn open(gpu: &'static Gpu) -> Result<Self> {
        let probe = Buffer::new(gpu, page(), Use::Both)?;
        let mut window = Self { gpu, placement: Placement::Same, bias: 0, reserved: None };
        if probe.map()? != probe.address || gpu.offer.basics.device_type == vk::PhysicalDeviceType::DISCRETE_GPU {
            let memory: u64 = gpu.offer.memory.memory_heaps_as_slice().iter().map(|heap| heap.size).sum();
            let sizes = LEAST_WINDOW_BITS..=(WINDOW_SHARE * memory).ilog2().max(LEAST_WINDOW_BITS);
            let reserved = sizes.rev().find_map(|bits| Pages::anywhere(1 << bits, libc::PROT_NONE, None).ok());
            let Range { start, end } = reserved.as_ref().ok_or(Error::OutOfMemory)?.0;
            // Drivers count addresses up or down from their first. The bias keeps any alignment that a program asks for.
            window.bias = start.midpoint(end).wrapping_sub(probe.address) & !((1 << (LEAST_WINDOW_BITS - 2)) - 1);
            window.reserved = reserved;
            for placement in Placement::offered(&gpu.offer).chain([Placement::Apart]) {
                window.placement = placement;
                match window.allocate(page(), true) {
                    Ok(trial) => {
                        window.free(trial);
                        break;
                    }
                    Err(error) => log::info!("pinned memory cannot be {placement:?}: {error}"),
                }
            }
        }
        log::info!("pinned memory is {:?}, and pointers have a bias of {:#x}", window.placement, window.bias);
        Ok(window)
    }

    pub fn allocate(&self, size: usize, is_for_host: bool) -> Result<Allocation> {
        let size = size.max(1).checked_next_multiple_of(page()).ok_or(Error::OutOfMemory)?;
        let view = (is_for_host || self.placement == Placement::Same).then_some(self.placement);
        let file = (view == Some(Placement::Imported)).then(|| blank_file(size)).transpose()?;
        let imported = file.as_ref().map(|file| Pages::anywhere(size, READ_WRITE, Some(file))).transpose()?;
        let usage =
            imported.as_ref().map_or(view.map_or(Use::Device, |_| Use::Both), |pages| Use::Imported(pages.0.start));
        let mut buffer = Buffer::new(self.gpu, size, usage)?;
        if !buffer.address.is_multiple_of(page()) {
            if matches!(view, Some(Placement::Placed | Placement::Imported)) {
                return Err(Error::Unsupported("the driver's address for pinned memory is not that of a page".into()));
            }
            drop(buffer);
            buffer = Buffer::new(self.gpu, size + page(), usage)?;
        }
        let origin = match view {
            Some(Placement::Same | Placement::Apart) => buffer.map()?,
            _ => buffer.address.wrapping_add(self.bias),
        };
        let start = origin.next_multiple_of(page());
        let is_mapped = view.is_some();
        let mut allocation = Allocation { buffer, origin, start, is_mapped, view, pages: [imported, None] };
        match view {
            Some(Placement::Same) if origin == allocation.buffer.address => {}
            Some(Placement::Apart) if start - origin + size <= allocation.buffer.size => {}
            Some(Placement::Same | Placement::Apart) => {
                return Err(Error::Driver("the driver has mapped memory out of place".into()));
            }
            _ => allocation.pages[1] = self.claim(start, size)?,
        }
        // SAFETY: the range has been claimed for this memory, which is not yet mapped.
        unsafe {
            if let Some(file) = &file {
                map(start, size, READ_WRITE, libc::MAP_FIXED, Some(file))?;
            } else if view == Some(Placement::Placed) {
                let mut place = vk::MemoryMapPlacedInfoEXT::default().placed_address(start as *mut _);
                let request =
                    vk::MemoryMapInfoKHR::default().flags(vk::MemoryMapFlags::PLACED_EXT).size(vk::WHOLE_SIZE);
                let request = request.memory(allocation.buffer.memory).push_next(&mut place);
                let call = self.mapping().fp().map_memory2_khr;
                call(self.gpu.handle(), &request, &mut std::ptr::null_mut()).result().during("placing memory")?;
            }
        }
        Ok(allocation)
    }

    fn mapping(&self) -> ash::khr::map_memory2::Device {
        ash::khr::map_memory2::Device::new(self.gpu.offer.instance, self.gpu)
    }

    /// Makes sure that nothing else has these addresses. Gives those that had to be reserved for that.
    fn claim(&self, start: usize, size: usize) -> Result<Option<Pages>> {
        let window = self.reserved.as_ref().map_or(0..0, |pages| pages.0.clone());
        if window.contains(&start) && size <= window.end - start {
            return Ok(None);
        }
        // SAFETY: nothing is replaced.
        let mapped = unsafe { map(start, size, libc::PROT_NONE, libc::MAP_FIXED_NOREPLACE, None) };
        let pages = mapped.ok().map(|at| Pages(at..at + size)).filter(|pages| pages.0.start == start);
        let clash = "the driver has put memory at an address that could be taken for the host's";
        pages.map(Some).ok_or_else(|| Error::Unsupported(clash.into()))
    }

    /// Leaves its pointers reserved, and inaccessible.
    pub fn free(&self, allocation: Allocation) {
        let Allocation { ref buffer, start, view, .. } = allocation;
        // SAFETY: the range is this allocation's, which nothing uses now.
        unsafe {
            if view == Some(Placement::Imported) {
                _ = map(start, buffer.size, libc::PROT_NONE, libc::MAP_FIXED, None);
            } else if view == Some(Placement::Placed) {
                let request =
                    vk::MemoryUnmapInfoKHR::default().flags(vk::MemoryUnmapFlagsKHR::RESERVE_EXT).memory(buffer.memory);
                _ = (self.mapping().fp().unmap_memory2_khr)(self.gpu.handle(), &request);
            }
        }
    }
}
