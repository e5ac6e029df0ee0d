//! What `malloc` in device code draws on. A device gets one at the first launch that needs it.

use crate::Result;
use crate::checks::{self, What};
use crate::device::Device;
use crate::lock::{self, Mutex};
use crate::memory::{Kind, Region};
use crate::runtime::PerDevice;
use rosehip_image::checks::{Checks, HEAP_GRANULE, heap_shadow_bytes};
use rosehip_image::heap::{Heap, LEAST_HEAP_BYTES};

static HEAPS: PerDevice<Mutex<Option<(Region, usize)>, { lock::KERNEL_HEAP }>> = PerDevice::new();

pub fn address(device: &'static Device) -> Result<usize> {
    if let Some((address, _)) = extent(device) {
        return Ok(address);
    }
    let mut size = device.settings.lock().heap_bytes.max(LEAST_HEAP_BYTES);
    let mut shadow_bytes = 0;
    if checks::wanted().contains(Checks::MEMORY) {
        // Red zones and the quarantine take their share.
        size = (2 * size).next_multiple_of(HEAP_GRANULE as usize);
        shadow_bytes = heap_shadow_bytes(size as u64) as usize;
    }
    let heap = Region::of_kind(device, Kind::Device, size + shadow_bytes, |_| What::Heap)?;
    device.clear(heap.address(), size + shadow_bytes)?;
    device.write(heap.address(), bytemuck::bytes_of(&Heap { bytes: size as u64, ..Heap::default() }))?;
    Ok(HEAPS.of(device).lock().get_or_insert((heap, size)).0.address())
}

/// Its address and size, if there is one.
pub fn extent(device: &Device) -> Option<(usize, usize)> {
    HEAPS.of(device).lock().as_ref().map(|(heap, size)| (heap.address(), *size))
}

pub fn is_in_use(device: &Device) -> bool {
    HEAPS.of(device).lock().is_some()
}

pub fn reset(device: &Device) {
    *HEAPS.of(device).lock() = None;
}
