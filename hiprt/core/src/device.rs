//! One device: its driver, its streams and its settings.

use crate::memory::{self, Heap, Pools, Region};
use crate::stream::{IdleScratch, Role, Stream, writing_directly};
use crate::{Error, Result, ensure, handles, lazily, runtime};
use parking_lot::{Mutex, RwLock};
use rosehip_abi::*;
use rosehip_backend::{self as backend, Adapter, Copy, Fill, Op, Properties, Queue};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

pub struct Device {
    pub index: usize,
    pub settings: Mutex<Settings>,
    pub(crate) heap: Heap,
    pub(crate) pools: Pools,
    pub(crate) idle_scratch: IdleScratch,
    pub(crate) graph_memory: Mutex<crate::graph::MemoryUse>,
    pub(crate) streams: RwLock<Vec<Arc<Stream>>>,
    /// How many of `streams` are ordered with the null stream.
    pub(crate) blocking_streams: AtomicUsize,
    context: usize,
    adapter: Box<dyn Adapter>,
    driver: OnceLock<Box<dyn backend::Device>>,
    null_stream: OnceLock<Arc<Stream>>,
    /// For the runtime's own transfers, which must not wait behind a program's work.
    own_queue: OnceLock<Box<dyn Queue>>,
    /// What `malloc` in device code draws on.
    kernel_heap: Mutex<Option<Region>>,
}

#[derive(Clone)]
pub struct Settings {
    pub flags: c_uint,
    pub cache: hipFuncCache_t,
    pub shared_banks: hipSharedMemConfig,
    pub(crate) stack_bytes: usize,
    pub(crate) report_bytes: usize,
    heap_bytes: usize,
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
            heap: Heap::default(),
            pools: Pools::default(),
            idle_scratch: IdleScratch::default(),
            graph_memory: Mutex::default(),
            streams: RwLock::default(),
            blocking_streams: AtomicUsize::new(0),
            context: handles::fresh(),
            adapter,
            driver: OnceLock::new(),
            null_stream: OnceLock::new(),
            own_queue: OnceLock::new(),
            kernel_heap: Mutex::default(),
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
        runtime::require_drivers()?;
        let opened = lazily(&self.driver, || {
            log::info!("opening device {}: {} ({})", self.index, self.properties().name, self.properties().driver);
            self.adapter.open().map_err(Error::from)
        });
        Ok(&**opened?)
    }

    pub fn null_stream(&'static self) -> Result<&'static Arc<Stream>> {
        if let Some(stream) = self.null_stream.get() {
            return Ok(stream);
        }
        let made = Stream::new(self, Role::Null, hipStreamDefault, 0)?;
        let stream = self.null_stream.get_or_init(|| made.clone());
        if !Arc::ptr_eq(stream, &made) {
            made.destroy()?;
        }
        Ok(stream)
    }

    pub(crate) fn existing_null_stream(&self) -> Option<&Arc<Stream>> {
        self.null_stream.get()
    }

    pub(crate) fn streams_where(&self, wanted: impl Fn(&Stream) -> bool) -> SmallVec<[Arc<Stream>; 4]> {
        self.streams.read().iter().filter(|stream| wanted(stream)).cloned().collect()
    }

    /// Waits for all the work on the device.
    pub(crate) fn drain(&self) -> Result {
        self.streams_where(Stream::is_unsettled).iter().map(|stream| stream.drain()).fold(Ok(()), Result::and)
    }

    pub fn synchronize(&self) -> Result {
        if crate::graph::any_capture() {
            self.streams_where(|stream| stream.capture().is_some())
                .iter()
                .try_for_each(|stream| stream.refuse_capture())?;
            crate::graph::refuse_during_capture()?;
        }
        let result = self.drain();
        self.pools.release_unused();
        result
    }

    fn own_queue(&self) -> Result<&dyn Queue> {
        let driver = self.driver()?;
        Ok(&**lazily(&self.own_queue, || Ok(driver.queue(0)?))?)
    }

    pub(crate) fn write(&self, address: usize, bytes: &[u8]) -> Result {
        let copy = Copy::linear(address, bytes.as_ptr() as usize, bytes.len());
        let _writing = writing_directly();
        // SAFETY: callers pass a range within this device's memory, and `bytes` outlives the copy.
        Ok(unsafe { self.own_queue()?.copy_now(&copy) }?)
    }

    pub(crate) fn read(&self, address: usize, bytes: &mut [u8]) -> Result {
        let copy = Copy::linear(bytes.as_mut_ptr() as usize, address, bytes.len());
        // SAFETY: callers pass a range within this device's memory, and `bytes` outlives the copy.
        Ok(unsafe { self.own_queue()?.copy_now(&copy) }?)
    }

    pub(crate) fn clear(&self, address: usize, size: usize) -> Result {
        let (queue, _writing) = (self.own_queue()?, writing_directly());
        // SAFETY: callers pass a range within this device's memory, which outlives the wait below.
        unsafe { queue.submit(Op::Fill(&Fill::zeros(address, size))) }?;
        Ok(queue.finish()?)
    }

    /// The address of the heap for device code.
    pub(crate) fn kernel_heap(&'static self) -> Result<usize> {
        if let Some(heap) = &*self.kernel_heap.lock() {
            return Ok(heap.address());
        }
        let size = self.settings.lock().heap_bytes.max(rosehip_image::heap::LEAST_HEAP_BYTES);
        let heap = Region::new(self, size)?;
        self.clear(heap.address(), size)?;
        let header = rosehip_image::heap::Heap { bytes: size as u64, ..Default::default() };
        self.write(heap.address(), bytemuck::bytes_of(&header))?;
        Ok(self.kernel_heap.lock().get_or_insert(heap).address())
    }

    pub fn limit(&self, limit: hipLimit_t) -> Result<usize> {
        Ok(*self.settings.lock().limit(limit)?)
    }

    pub fn set_limit(&self, limit: hipLimit_t, value: usize) -> Result {
        match limit {
            hipLimitStackSize => ensure!(value <= 128 << 10, "a thread's stack is at most 128 KiB"),
            hipLimitPrintfFifoSize => {
                ensure!(value < 1 << 31, "the printf buffer must be under 2 GiB");
                // A stream changes its buffer only while no kernel writes to it.
                self.drain()?;
            }
            hipLimitMallocHeapSize if value != self.limit(limit)? => {
                ensure!(value <= self.properties().memory_bytes, "the heap is larger than the device's memory");
                ensure!(self.kernel_heap.lock().is_none(), "a kernel has already used the heap");
            }
            _ => {}
        }
        *self.settings.lock().limit(limit)? = value;
        Ok(())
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

    /// Frees everything that the program made on the device, and gives its variables their initial values.
    pub fn reset(&'static self) -> Result {
        // A fault in earlier work is one of the things that a reset clears.
        _ = self.drain();
        for stream in self.streams_where(|_| true) {
            stream.abandon_capture();
        }
        for stream in self.streams_where(|stream| stream.role == Role::User) {
            _ = stream.destroy();
        }
        crate::texture::destroy_all(self);
        crate::ipc::close_all(self);
        memory::free_all(self);
        self.idle_scratch.clear();
        *self.graph_memory.lock() = Default::default();
        *self.kernel_heap.lock() = None;
        *self.settings.lock() = Settings::default();
        // Static destructors often end with a reset, when no kernel can run again.
        if runtime::require_drivers().is_ok() { crate::code::reset_variables(self) } else { Ok(()) }
    }

    /// The bytes that are free, and those in all.
    pub fn memory_use(&self) -> (usize, usize) {
        let total = self.properties().memory_bytes;
        (total.saturating_sub(self.heap.used.load(Ordering::Relaxed)), total)
    }
}

impl Settings {
    fn limit(&mut self, limit: hipLimit_t) -> Result<&mut usize> {
        match limit {
            hipLimitStackSize => Ok(&mut self.stack_bytes),
            hipLimitPrintfFifoSize => Ok(&mut self.report_bytes),
            hipLimitMallocHeapSize => Ok(&mut self.heap_bytes),
            // AMD's runtime compares the limit as a signed number, and programs test for both codes.
            _ if (limit.0 as c_int) < 0 => Err(Error::new(hipErrorUnsupportedLimit, "there is no such limit")),
            _ => Err(Error::invalid("there is no such limit")),
        }
    }
}
