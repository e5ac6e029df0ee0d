//! The streams of each device.

use super::scratch::IdleScratch;
use super::{Role, Stream};
use crate::device::Device;
use crate::lock::{self, RwLock};
use crate::runtime::{PerDevice, Runtime};
use crate::{Drained, Result};
use rosehip_abi::hipStreamDefault;
use smallvec::SmallVec;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

static ROSTERS: PerDevice<Roster> = PerDevice::new();

/// A device's streams, and what they share.
#[derive(Default)]
pub(super) struct Roster {
    pub all: RwLock<Vec<Arc<Stream>>, { lock::LEAF }>,
    /// How many of them are ordered with the null stream.
    blocking: AtomicUsize,
    pub null: OnceLock<Arc<Stream>>,
    pub idle_scratch: IdleScratch,
}

impl Roster {
    pub fn of(device: &Device) -> &'static Self {
        ROSTERS.of(device)
    }

    pub fn add(&self, stream: &Arc<Stream>) {
        self.all.write().push(stream.clone());
        self.blocking.fetch_add(stream.is_blocking().into(), Relaxed);
    }

    pub fn remove(&self, stream: &Stream) {
        let listed = self.all.write().extract_if(.., |other| other.handle == stream.handle).count();
        self.blocking.fetch_sub(if stream.is_blocking() { listed } else { 0 }, Relaxed);
    }

    pub fn has_blocking(&self) -> bool {
        self.blocking.load(Relaxed) > 0
    }
}

pub(super) fn null_stream(device: &'static Device) -> Result<&'static Arc<Stream>> {
    let null = &Roster::of(device).null;
    if let Some(stream) = null.get() {
        return Ok(stream);
    }
    let made = Stream::new(device, Role::Null, hipStreamDefault, 0)?;
    let stream = null.get_or_init(|| made.clone());
    if !Arc::ptr_eq(stream, &made) {
        made.destroy()?;
    }
    Ok(stream)
}

/// `wanted` takes no lock.
pub(crate) fn on_device(device: &Device, wanted: impl Fn(&Stream) -> bool) -> SmallVec<[Arc<Stream>; 4]> {
    Roster::of(device).all.read().iter().filter(|stream| wanted(stream)).cloned().collect()
}

pub(crate) fn on_any_device(wanted: fn(&Stream) -> bool) -> impl Iterator<Item = Arc<Stream>> {
    Runtime::get().devices.iter().flat_map(move |device| on_device(device, wanted))
}

/// Waits for all the work on a device.
pub(crate) fn drain_device(device: &Device) -> Drained {
    drain_each(on_device(device, Stream::is_unsettled))
}

/// Waits for all the work on every device.
pub fn drain_all() -> Drained {
    drain_each(on_any_device(Stream::is_unsettled))
}

fn drain_each(streams: impl IntoIterator<Item = Arc<Stream>>) -> Drained {
    let each = streams.into_iter().map(|stream| stream.try_drain());
    // One that never ends does not keep the others' text from being printed.
    each.reduce(|earlier, later| Ok(earlier?.and(later?))).unwrap_or(Ok(Ok(())))
}

/// Ends the captures of an idle device, and destroys the streams that the program made on it.
pub(crate) fn reset(device: &Device) {
    for stream in on_device(device, |_| true) {
        stream.abandon_capture();
    }
    for stream in on_device(device, |stream| stream.role == Role::User) {
        _ = stream.destroy();
    }
    Roster::of(device).idle_scratch.clear();
}
