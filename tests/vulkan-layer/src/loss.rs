//! A device that is lost at its first dispatch, as after a kernel's fault.

use crate::device;
use ash::vk;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

static IS_LOST: AtomicBool = AtomicBool::new(false);
static HAS_SAID: AtomicBool = AtomicBool::new(false);

/// What a question gets in place of the driver's answer.
fn silence(otherwise: vk::Result) -> Option<vk::Result> {
    IS_LOST.load(SeqCst).then(|| if HAS_SAID.swap(true, SeqCst) { otherwise } else { vk::Result::ERROR_DEVICE_LOST })
}

pub extern "system" fn dispatch(_: vk::CommandBuffer, _: u32, _: u32, _: u32) {
    IS_LOST.store(true, SeqCst);
}

pub unsafe extern "system" fn wait(
    handle: vk::Device,
    request: *const vk::SemaphoreWaitInfo,
    nanoseconds: u64,
) -> vk::Result {
    let silence = silence(vk::Result::TIMEOUT).inspect(|_| std::thread::sleep(Duration::from_nanos(nanoseconds)));
    // SAFETY: see the crate's comment.
    silence.unwrap_or_else(|| unsafe { (device().fp_v1_2().wait_semaphores)(handle, request, nanoseconds) })
}

pub unsafe extern "system" fn look(handle: vk::Device, semaphore: vk::Semaphore, out: &mut u64) -> vk::Result {
    *out = 0;
    // SAFETY: see the crate's comment.
    silence(vk::Result::SUCCESS)
        .unwrap_or_else(|| unsafe { (device().fp_v1_2().get_semaphore_counter_value)(handle, semaphore, out) })
}
