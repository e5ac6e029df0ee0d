//! A backend in the process's memory, for unit tests. It runs no kernels.
//!
//! A queue does nothing until something waits for it, and then no more than it must. So work is incomplete until a test
//! asks for it, and a missing order between streams always shows.

use crate::context;
use crate::device::Device;
use crate::memory::{self, Kind};
use crate::stream::{Command, Stream};
use crate::transfer::{Copy, Fill};
use parking_lot::Mutex;
use rosehip_abi::*;
use rosehip_backend::{self as backend, Discovery, Gate, Kernel, MemoryKind, Op, Properties, Result, own};
use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

/// A device that no other test has.
pub fn device() -> &'static Device {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let adapters = (0..64).map(|_| Box::new(Adapter(properties())) as _);
    let runtime = context::start(|| Discovery { usable: adapters.collect(), ..Discovery::default() });
    &runtime.devices[NEXT.fetch_add(1, SeqCst)]
}

/// A stream that is not ordered with the null stream.
pub fn stream(device: &'static Device) -> Arc<Stream> {
    Stream::create(device, hipStreamNonBlocking, 0).unwrap()
}

/// A byte of pinned memory, which starts as zero.
#[derive(Clone, Copy)]
pub struct Byte(*mut c_void);

impl Byte {
    pub fn new(device: &'static Device) -> Self {
        Self(memory::allocate(device, Kind::Pinned, 1, 0).unwrap() as _)
    }

    pub fn get(self) -> u8 {
        // SAFETY: the memory is never freed.
        unsafe { self.0.cast::<u8>().read_volatile() }
    }

    pub fn set(self, value: u8) -> Command {
        Command::Fill(Fill::linear(self.0, value.into(), 1, 1).unwrap())
    }

    pub fn copy_from(self, other: Self) -> Command {
        Command::Copy(Copy::linear(self.0, other.0, 1, hipMemcpyDefault).unwrap())
    }
}

fn properties() -> Properties {
    Properties {
        name: "memory".into(),
        driver: "tests".into(),
        binary_identity: String::new(),
        kind: backend::DeviceKind::Accelerator,
        dialect: backend::Dialect::OpenCl,
        uuid: None,
        pci: None,
        compute_units: 1,
        processors: None,
        clock_mhz: 1000,
        memory_bytes: 1 << 30,
        cache_bytes: 0,
        register_bytes: 0,
        local_bytes: 0,
        largest_group: 1,
        features: backend::Features::empty(),
        host_memory: true,
        host_atomics: true,
        shared_memory: true,
        lends_memory: false,
        shares_memory: false,
        in_process: false,
        workarounds: backend::Workarounds::empty(),
        sub_groups: Vec::new(),
        sub_groups_per_unit: None,
    }
}

fn unsupported<T>() -> Result<T> {
    Err(backend::Error::Unsupported("the device has only memory".into()))
}

struct Adapter(Properties);

impl backend::Adapter for Adapter {
    fn properties(&self) -> &Properties {
        &self.0
    }

    fn open(&self) -> Result<Box<dyn backend::Device>> {
        Ok(Box::new(Driver))
    }
}

struct Driver;

impl backend::Device for Driver {
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        // SAFETY: the call only returns an address.
        Ok(unsafe { libc::memalign(kind.alignment(), size) } as usize)
    }

    unsafe fn free(&self, address: usize) {
        // SAFETY: the address came from `allocate`.
        unsafe { libc::free(address as _) }
    }

    unsafe fn export(&self, _: usize, _: usize) -> Result<Arc<OwnedFd>> {
        unsupported()
    }

    fn import(&self, _: OwnedFd, _: usize) -> Result<usize> {
        unsupported()
    }

    fn image(&self, _: backend::ImageLayout) -> Result<Arc<dyn backend::Image>> {
        unsupported()
    }

    fn queue(&self, _: i32) -> Result<Box<dyn backend::Queue>> {
        Ok(Box::new(Queue::default()))
    }

    fn build(&self, _: &[u8], _: &str) -> Result<Box<dyn Kernel>> {
        unsupported()
    }

    unsafe fn load(&self, _: &[u8], _: &str) -> Result<Box<dyn Kernel>> {
        unsupported()
    }
}

#[derive(Clone, Default)]
struct Queue(Arc<Work>);

#[derive(Default)]
struct Work {
    /// The thread that runs a task holds this meanwhile.
    turn: Mutex<()>,
    tasks: Mutex<VecDeque<Box<dyn FnOnce() + Send>>>,
    submitted: AtomicUsize,
    completed: AtomicUsize,
}

impl Queue {
    fn push(&self, task: impl FnOnce() + Send + 'static) {
        self.0.tasks.lock().push_back(Box::new(task));
        self.0.submitted.fetch_add(1, SeqCst);
    }

    fn run_until(&self, count: usize) {
        let is_short = || self.0.completed.load(SeqCst) < count;
        while is_short() {
            // The thread whose turn it is may be at a gate that this one is to open.
            match self.0.turn.try_lock() {
                Some(_turn) if is_short() => {
                    let task = self.0.tasks.lock().pop_front().unwrap();
                    task();
                    self.0.completed.fetch_add(1, SeqCst);
                }
                _ => std::thread::yield_now(),
            }
        }
    }
}

impl backend::Queue for Queue {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        match op {
            // SAFETY: the caller keeps the memory until the operation completes.
            Op::Copy(&copy) => self.push(move || unsafe { copy.run_here() }),
            // SAFETY: as above.
            Op::Fill(&fill) => self.push(move || unsafe { fill.run_here() }),
            Op::Upload(..) | Op::Dispatch(_) => return unsupported(),
        }
        Ok(())
    }

    unsafe fn copy_and_wait(&self, copy: &backend::Copy) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.submit(Op::Copy(copy)) }.and(self.finish())
    }

    fn signal(&self) -> Result<Arc<dyn backend::Fence>> {
        Ok(Arc::new(Fence(self.clone(), self.0.submitted.load(SeqCst))))
    }

    fn wait_for(&self, fence: &dyn backend::Fence) -> Result<()> {
        let Fence(queue, count) = own::<Fence>(fence)?.clone();
        self.push(move || queue.run_until(count));
        Ok(())
    }

    fn gate(&self) -> Result<Gate> {
        let (gate, opened) = mpsc::channel::<()>();
        self.push(move || _ = opened.recv());
        Ok(Box::new(gate))
    }

    fn finish(&self) -> Result<()> {
        self.run_until(self.0.submitted.load(SeqCst));
        Ok(())
    }
}

/// It follows so many of a queue's tasks.
#[derive(Clone)]
struct Fence(Queue, usize);

impl backend::Fence for Fence {
    fn is_complete(&self) -> Result<bool> {
        Ok(self.0.0.completed.load(SeqCst) >= self.1)
    }

    fn wait(&self) -> Result<()> {
        self.0.run_until(self.1);
        Ok(())
    }

    fn time(&self) -> Result<u64> {
        unsupported()
    }
}
