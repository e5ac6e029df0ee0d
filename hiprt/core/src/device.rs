//! One device: its driver and its settings.

use crate::lock::{self, Mutex, RwLock};
use crate::{Error, Result, ensure, handles, lazily, process};
use rosehip_abi::*;
use rosehip_backend::{self as backend, Adapter, Copy, Fill, Op, Properties, Queue};
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// It is shared over each write to device memory that is not one of a stream's steps, so that `stream::pause` can stop those.
pub(crate) static DIRECT_WRITES: RwLock<(), { lock::DIRECT_WRITES }> = RwLock::new(());

pub struct Device {
    pub index: usize,
    pub settings: Mutex<Settings, { lock::LEAF }>,
    context: usize,
    adapter: Box<dyn Adapter>,
    driver: OnceLock<Box<dyn backend::Device>>,
    /// For the runtime's own transfers, which must not wait behind a program's work.
    own_queue: OnceLock<Box<dyn Queue>>,
}

#[derive(Clone)]
pub struct Settings {
    pub flags: c_uint,
    pub cache: hipFuncCache_t,
    pub shared_banks: hipSharedMemConfig,
    pub(crate) stack_bytes: usize,
    pub(crate) report_bytes: usize,
    pub(crate) heap_bytes: usize,
    peers: BTreeSet<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            flags: hipDeviceScheduleAuto,
            cache: hipFuncCachePreferNone,
            shared_banks: hipSharedMemBankSizeFourByte,
            stack_bytes: 1024,
            report_bytes: 16 << 20,
            heap_bytes: 8 << 20,
            peers: BTreeSet::new(),
        }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Device {
    pub(crate) fn new(index: usize, adapter: Box<dyn Adapter>) -> Self {
        Self {
            index,
            settings: Mutex::default(),
            context: handles::fresh(),
            adapter,
            driver: OnceLock::new(),
            own_queue: OnceLock::new(),
        }
    }

    pub fn ordinal(&self) -> c_int {
        self.index as c_int
    }

    pub fn context(&self) -> hipCtx_t {
        self.context as hipCtx_t
    }

    pub fn properties(&self) -> &Properties {
        self.adapter.properties()
    }

    /// Whether kernels and the host can use pinned memory at the same time.
    pub(crate) fn host_sees_running_kernels(&self) -> bool {
        self.properties().host_memory && !self.properties().lends_memory
    }

    pub fn is_open(&self) -> bool {
        self.driver.get().is_some()
    }

    pub(crate) fn driver(&self) -> Result<&dyn backend::Device> {
        process::require_drivers()?;
        let opened = lazily(&self.driver, || {
            log::info!("opening device {}: {} ({})", self.index, self.properties().name, self.properties().driver);
            self.adapter.open().map_err(Error::from)
        });
        Ok(&**opened?)
    }

    fn own_queue(&self) -> Result<&dyn Queue> {
        let driver = self.driver()?;
        Ok(&**lazily(&self.own_queue, || Ok(driver.queue(0)?))?)
    }

    pub(crate) fn write(&self, address: usize, bytes: &[u8]) -> Result {
        let copy = Copy::linear(address, bytes.as_ptr() as usize, bytes.len());
        let _writing = DIRECT_WRITES.read();
        // SAFETY: callers pass a range within this device's memory, and `bytes` outlives the copy.
        Ok(unsafe { self.own_queue()?.copy_now(&copy) }?)
    }

    pub(crate) fn read(&self, address: usize, bytes: &mut [u8]) -> Result {
        let copy = Copy::linear(bytes.as_mut_ptr() as usize, address, bytes.len());
        // SAFETY: callers pass a range within this device's memory, and `bytes` outlives the copy.
        Ok(unsafe { self.own_queue()?.copy_now(&copy) }?)
    }

    pub(crate) fn clear(&self, address: usize, size: usize) -> Result {
        let (queue, _writing) = (self.own_queue()?, DIRECT_WRITES.read());
        // SAFETY: callers pass a range within this device's memory, which outlives the wait below.
        unsafe { queue.submit(Op::Fill(&Fill::zeros(address, size))) }?;
        Ok(queue.finish()?)
    }

    pub fn limit(&self, limit: hipLimit_t) -> Result<usize> {
        Ok(*self.settings.lock().limit(limit)?)
    }

    /// Whether this device's kernels and copies can use `other`'s memory.
    pub fn reaches(&self, other: &Device) -> bool {
        self == other || (self.properties().in_process && other.properties().in_process)
    }

    pub fn enable_peer(&self, peer: &Device) -> Result {
        ensure!(self != peer && self.reaches(peer), hipErrorInvalidDevice, "the device cannot be a peer of this one");
        let added = self.settings.lock().peers.insert(peer.index);
        ensure!(added, hipErrorPeerAccessAlreadyEnabled, "the device is already a peer");
        Ok(())
    }

    pub fn disable_peer(&self, peer: &Device) -> Result {
        let removed = self.settings.lock().peers.remove(&peer.index);
        ensure!(removed, hipErrorPeerAccessNotEnabled, "the device is not a peer");
        Ok(())
    }
}

impl Settings {
    pub(crate) fn limit(&mut self, limit: hipLimit_t) -> Result<&mut usize> {
        match limit {
            hipLimitStackSize => Ok(&mut self.stack_bytes),
            hipLimitPrintfFifoSize => Ok(&mut self.report_bytes),
            hipLimitMallocHeapSize => Ok(&mut self.heap_bytes),
            hipExtLimitScratchMin | hipExtLimitScratchMax | hipExtLimitScratchCurrent => {
                Err(Error::new(hipErrorUnsupportedLimit, "scratch memory is sized by each launch"))
            }
            // AMD's runtime compares the limit as a signed number, and programs test for both codes.
            _ if (limit.0 as c_int) < 0 => Err(Error::new(hipErrorUnsupportedLimit, "there is no such limit")),
            _ => Err(Error::invalid("there is no such limit")),
        }
    }
}
