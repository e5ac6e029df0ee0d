//! What `malloc` in device code draws on. A device gets one at the first launch that needs it.

use crate::Result;
use crate::device::Device;
use crate::lock::{self, Mutex};
use crate::memory::Region;
use crate::runtime::PerDevice;
use rosehip_image::heap::{Heap, LEAST_HEAP_BYTES};

static HEAPS: PerDevice<Mutex<Option<Region>, { lock::KERNEL_HEAP }>> = PerDevice::new();

pub fn address(device: &'static Device) -> Result<usize> {
    if let Some(heap) = &*HEAPS.of(device).lock() {
        return Ok(heap.address());
    }
    let size = device.settings.lock().heap_bytes.max(LEAST_HEAP_BYTES);
    let heap = Region::new(device, size)?;
    device.clear(heap.address(), size)?;
    device.write(heap.address(), bytemuck::bytes_of(&Heap { bytes: size as u64, ..Heap::default() }))?;
    Ok(HEAPS.of(device).lock().get_or_insert(heap).address())
}

pub fn is_in_use(device: &Device) -> bool {
    HEAPS.of(device).lock().is_some()
}

pub fn reset(device: &Device) {
    *HEAPS.of(device).lock() = None;
}
