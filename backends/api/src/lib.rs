//! What the runtime asks of a driver: memory, kernels, queues and fences. Nothing here knows of HIP.

mod clock;
mod holding;
pub mod host;
mod images;
mod latch;
mod pages;
mod ranges;
mod rows;

pub use clock::Clock;
pub use holding::Holding;
pub use images::{Image, ImageLayout, Patch, Sampled};
pub use pages::{Access, AddressSpace, Pages};
pub use ranges::Ranges;
pub use rosehip_image::{Addresses, Dialect, Features, Shuffles, SubGroups, Workarounds, sampling};
pub use rows::{Copy, Extent, Fill, Pattern, Rows};

use std::any::Any;
use std::os::fd::OwnedFd;
use std::sync::Arc;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the device is out of memory")]
    OutOfMemory,
    #[error("{0}")]
    Unsupported(String),
    #[error("the driver could not build the kernel: {0}")]
    Build(String),
    /// The device has stopped running its work, as after a fault or a hang.
    #[error("{0}")]
    Lost(String),
    /// A launch asks for more of the device than it has.
    #[error("{0}")]
    TooLarge(String),
    /// A wait could never have ended, and was not begun. The work goes on.
    #[error("{0}")]
    Deadlock(String),
    #[error("{0}")]
    Driver(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::OutOfMemory {
            Self::OutOfMemory
        } else {
            Self::Driver(error.to_string())
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Everything that a backend found on this machine.
#[derive(Default)]
pub struct Discovery {
    pub usable: Vec<Box<dyn Adapter>>,
    pub unusable: Vec<Unusable>,
    /// What a user should do if nothing is usable.
    pub advice: &'static str,
}

/// A device, or a whole backend, that cannot run kernels.
#[derive(Clone, Debug)]
pub struct Unusable {
    pub name: String,
    /// A clause such as "its driver does not take SPIR-V".
    pub reason: String,
}

/// Kinds of device, the most preferred first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    DiscreteGpu,
    IntegratedGpu,
    Accelerator,
    Cpu,
}

#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Differs whenever one device's [`Kernel::binary`] might not suit another.
    pub binary_identity: String,
    pub kind: DeviceKind,
    pub dialect: Dialect,
    pub uuid: Option<[u8; 16]>,
    /// Domain, bus and device.
    pub pci: Option<[u32; 3]>,
    /// Each has its own local memory, and runs whole work-groups.
    pub compute_units: u32,
    /// The processors that the program may use, if the units are threads that the driver has made with no regard to that.
    pub processors: Option<u32>,
    pub clock_mhz: u32,
    pub memory_bytes: usize,
    pub cache_bytes: usize,
    /// The size of a CPU's vector registers. A GPU has zero.
    pub register_bytes: u32,
    pub local_bytes: usize,
    /// The most work-items in a group of any shape. A kernel may allow fewer.
    pub largest_group: usize,
    pub features: Features,
    /// It can allocate [`MemoryKind::Host`].
    pub host_memory: bool,
    /// Its kernels can use atomics on that memory, which those of Intel's discrete GPUs cannot.
    pub host_atomics: bool,
    /// It can allocate [`MemoryKind::Shared`].
    pub shared_memory: bool,
    /// Those two kinds belong to the host except while a kernel may reach them, and [`Queue::submit`] then waits
    /// for the kernel. The host must leave the whole allocation alone until it returns.
    pub lends_memory: bool,
    /// [`Device::export`] and [`Device::import`] work.
    pub shares_memory: bool,
    /// Its memory is this process's memory, and its kernels can reach any of that.
    pub in_process: bool,
    /// The faults that its kernels must be lowered round.
    pub workarounds: Workarounds,
    /// The sub-groups that kernels may use, the best first. Those of one work-group may go different ways.
    pub sub_groups: Vec<SubGroups>,
    /// How many a compute unit is sure to hold at once, if the driver says. Otherwise it is only sure to hold a work-group.
    pub sub_groups_per_unit: Option<u32>,
}

impl Properties {
    /// How many workers the block form has. More would take turns, and one would spin while it waited for the other.
    pub fn workers(&self) -> u32 {
        self.compute_units.min(self.processors.unwrap_or(u32::MAX))
    }

    /// Whether it runs the block form unless told otherwise. Any other device is treated as a GPU.
    pub fn prefers_block_form(&self) -> bool {
        self.kind == DeviceKind::Cpu && self.dialect == Dialect::OpenCl
    }
}

/// The order of [`Properties::sub_groups`] where a kernel may ask for any of `widths`, as on Intel's devices.
pub fn required_sub_groups(widths: impl IntoIterator<Item = u32>) -> Vec<SubGroups> {
    let offered: Vec<_> = widths.into_iter().collect();
    let widths = [32, 16, 8].into_iter().filter(|width| offered.contains(width));
    widths.map(|width| SubGroups { width, shuffles: Shuffles::Intel, is_required: true }).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// Only the device may touch it.
    Device,
    /// It stays on the host, and the device can reach it.
    Host,
    /// It moves to whichever of them uses it.
    Shared,
}

impl MemoryKind {
    /// Programs give what the host can touch to calls that work on whole pages.
    pub fn alignment(self) -> usize {
        if self == Self::Device { ALIGNMENT } else { PAGE }
    }
}

/// A device that has been found. Opening it costs more, so that waits until it is used.
pub trait Adapter: Send + Sync {
    fn properties(&self) -> &Properties;
    fn open(&self) -> Result<Box<dyn Device>>;
}

/// The least alignment of any allocation.
pub const ALIGNMENT: usize = 256;
pub const PAGE: usize = 4096;

pub trait Device: Send + Sync {
    /// Returns the address of new memory, which every kernel may reach through any pointer.
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize>;
    /// # Safety
    /// `address` came from [`Device::allocate`], and no work still uses the memory.
    unsafe fn free(&self, address: usize);
    /// A file through which other processes can reach a whole allocation of [`MemoryKind::Device`].
    ///
    /// # Safety
    /// The range is one whole allocation. If the device is in this process, nothing writes to it during the call.
    unsafe fn export(&self, address: usize, size: usize) -> Result<Arc<OwnedFd>>;
    /// Returns the address of memory that another process exported. [`Device::free`] ends this one's use of it.
    fn import(&self, file: OwnedFd, size: usize) -> Result<usize>;
    /// The driver's own virtual memory, if it has any.
    fn address_space(&self) -> Option<&dyn AddressSpace> {
        None
    }
    /// Fails if the device has no such format, or no image so large.
    fn image(&self, layout: ImageLayout) -> Result<Arc<dyn Image>>;
    /// A `priority` below zero is urgent, and one above is not.
    fn queue(&self, priority: i32) -> Result<Box<dyn Queue>>;
    fn build(&self, spirv: &[u8], entry_point: &str) -> Result<Box<dyn Kernel>>;
    /// # Safety
    /// `binary` came from [`Kernel::binary`] on a device of the same [`Properties::binary_identity`].
    unsafe fn load(&self, binary: &[u8], entry_point: &str) -> Result<Box<dyn Kernel>>;
}

pub trait Kernel: Any + Send + Sync {
    /// Another owner of the same kernel.
    fn share(&self) -> Box<dyn Kernel>;
    fn binary(&self) -> Result<Vec<u8>>;
    /// Whether getting the binary costs less than loading it later saves.
    fn is_worth_saving(&self) -> bool;
    /// The most work-items in a group.
    fn largest_group(&self) -> usize;
    /// The work-items in each of its sub-groups, if the driver says.
    fn sub_group_width(&self) -> Option<u32>;
}

#[derive(Clone, Copy)]
pub struct Dispatch<'a> {
    pub kernel: &'a dyn Kernel,
    /// The first argument, passed by value.
    pub parameter: &'a [u8],
    /// The size of the second argument, which is local memory, if there is one.
    pub local_bytes: Option<usize>,
    /// The remaining arguments.
    pub images: &'a [Sampled],
    pub addresses: Addresses,
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
}

impl Dispatch<'_> {
    /// Its number among the arguments.
    pub fn first_image(&self) -> u32 {
        1 + u32::from(self.local_bytes.is_some())
    }

    /// Whether the kernel could get to any of these allocations.
    pub fn may_reach<T>(&self, allocations: &Ranges<T>) -> bool {
        !allocations.is_empty() && self.addresses.are_loaded
            || allocations.pointed_to(self.parameter, 1).next().is_some()
    }
}

#[derive(Clone, Copy)]
pub enum Op<'a> {
    /// Either side may be any memory of the host.
    Copy(&'a Copy),
    /// The memory is this device's.
    Fill(&'a Fill),
    /// The patches' sources lie in one allocation of [`MemoryKind::Device`].
    Upload(&'a Arc<dyn Image>, &'a [Patch]),
    Dispatch(Dispatch<'a>),
}

/// Runs work in order. Submitted work starts without any further call.
pub trait Queue: Send + Sync {
    /// # Safety
    /// Everything that `op` can reach stays alive until it completes.
    unsafe fn submit(&self, op: Op<'_>) -> Result<()>;
    /// Submits a copy and waits for it, which some drivers do faster as one step.
    ///
    /// # Safety
    /// Both sides are valid for the whole extent.
    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()>;
    /// [`Queue::copy_and_wait`] for a copy that need not follow any of the queue's work.
    ///
    /// # Safety
    /// Both sides are valid for the whole extent.
    unsafe fn copy_now(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.copy_and_wait(copy) }
    }
    /// A fence that completes after all the work submitted so far.
    fn signal(&self) -> Result<Arc<dyn Fence>>;
    /// Holds back later work until `fence`, which is from the same device, completes. The host does not block.
    fn wait_for(&self, fence: &dyn Fence) -> Result<()>;
    /// Holds back later work until the returned gate is dropped. [`Holding`] adds this to a queue that lacks it.
    fn gate(&self) -> Result<Gate> {
        Err(Error::Unsupported("the queue cannot wait for the host".into()))
    }
    /// Says that `count` operations follow at once. If the driver takes them faster so, they wait behind the gate.
    fn batch(&self, _count: usize) -> Result<Option<Gate>> {
        Ok(None)
    }
    /// Waits for all the work submitted so far.
    fn finish(&self) -> Result<()>;
}

pub type Gate = Box<dyn Send>;

pub trait Fence: Any + Send + Sync {
    fn is_complete(&self) -> Result<bool>;
    fn wait(&self) -> Result<()>;
    /// When the fence completed, in nanoseconds of its device's clock.
    fn time(&self) -> Result<u64>;
}

/// A backend's own type behind a [`Kernel`], an [`Image`] or a [`Fence`].
pub fn own<T: Any>(object: &dyn Any) -> Result<&T> {
    object.downcast_ref().ok_or_else(|| Error::Driver("the object belongs to another backend".into()))
}
