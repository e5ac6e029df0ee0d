//! Memory with real addresses: Intel's unified shared memory (USM) where the driver has it, or else shared virtual
//! memory (SVM).

use crate::During;
use crate::adapter::Adapter;
use crate::coarse::Coarse;
use crate::launches::Launches;
use crate::objects::{Event, Owned, wait_list};
use crate::usm::{Address, Usm};
use cl3::OpenClRuntime;
use cl3::ext::{
    CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
    CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
    CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL,
};
use cl3::memory::{create_buffer, release_mem_object};
use opencl3::device::{CL_DEVICE_SVM_ATOMICS, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, Device};
use opencl3::kernel::CL_KERNEL_EXEC_INFO_SVM_PTRS;
use opencl3::memory::{CL_MEM_READ_WRITE, CL_MEM_SVM_ATOMICS, CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_USE_HOST_PTR};
use opencl3::types::{cl_command_queue, cl_kernel, cl_mem};
use parking_lot::{Mutex, RwLock};
use rosehip_backend::{Dispatch, Error, MemoryKind, Pattern, Ranges, Result, host};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// `CL_MEM_FLAGS_INTEL`, with `CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL`.
const RELAXED_LIMITS: [u64; 3] = [0x1_0001, 1 << 23, 0];

#[derive(Clone, Copy, PartialEq)]
pub enum Mechanism {
    Usm,
    Svm,
}

/// The memory that a device can provide.
pub struct Offer {
    pub mechanism: Mechanism,
    /// `ROSEHIP_OPENCL_MEMORY` chose the mechanism.
    pub forced: bool,
    pub host: bool,
    pub host_atomics: bool,
    pub shared: bool,
    /// Those two kinds are [`Coarse`].
    pub coarse: bool,
}

impl Offer {
    pub fn of(device: &Device, has_usm: bool) -> Result<Self> {
        let wanted = std::env::var("ROSEHIP_OPENCL_MEMORY").unwrap_or_default();
        let forced = !wanted.is_empty();
        let svm = device.svm_mem_capability();
        let usm =
            |query| device.get_data(query).ok().and_then(|bits| bits.try_into().ok()).map_or(0, u64::from_ne_bytes);
        match wanted.as_str() {
            "" | "usm" if has_usm => Ok(Self {
                mechanism: Mechanism::Usm,
                forced,
                host: usm(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL) != 0,
                host_atomics: usm(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL) & CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
                    != 0,
                shared: usm(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) != 0,
                coarse: false,
            }),
            "" | "svm" if svm != 0 => {
                let coarse = svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER == 0;
                Ok(Self { mechanism: Mechanism::Svm, forced, host: true, host_atomics: true, shared: true, coarse })
            }
            "" => Err(Error::Unsupported("its driver has neither unified nor shared virtual memory".into())),
            other => Err(Error::Unsupported(format!("it does not offer ROSEHIP_OPENCL_MEMORY={other} (usm or svm)"))),
        }
    }
}

/// Drivers align only to their largest type, so the address that we give out may lie a little into theirs.
#[derive(Default)]
struct Live {
    /// The driver's own allocation for each of our addresses, but for those that [`Coarse`] keeps.
    allocations: BTreeMap<usize, Allocation>,
    /// Counts the changes to `allocations`.
    version: u64,
}

struct Allocation {
    start: usize,
    size: usize,
    /// OpenCL allows only one over the same memory.
    buffer: Option<Owned>,
}

/// Frees its SVM when it is dropped.
struct Svm {
    loader: &'static OpenClRuntime,
    context: Arc<Owned>,
    start: usize,
}

impl Drop for Svm {
    fn drop(&mut self) {
        self.loader.clSVMFree(self.context.get(), self.start as Address);
    }
}

pub struct Memory {
    loader: &'static OpenClRuntime,
    device: Device,
    usm: Option<Usm>,
    fine_flags: u64,
    /// An allocation that may be [shared](crate::sharing) has pages of its own.
    granularity: usize,
    relaxed_above: Option<u64>,
    /// A completed event, for a driver that keeps a copy in order only if it waits for one.
    before_copies: Option<Event>,
    pub coarse: Option<Arc<Coarse>>,
    /// The USM that moves between the host and the device.
    managed: RwLock<Ranges<()>>,
    live: Mutex<Live>,
    context: Arc<Owned>,
}

impl Memory {
    pub fn new(adapter: &Adapter, context: Arc<Owned>) -> Result<Self> {
        let Adapter { loader, device, ref quirks, .. } = *adapter;
        let atomics = device.svm_mem_capability() & CL_DEVICE_SVM_ATOMICS != 0;
        let completed = || Event::for_host(&context).and_then(|event| event.complete().map(|()| event));
        let coarse = || Owned::queue(&context, device.id(), &[]).map(|queue| Arc::new(Coarse::new(loader, queue)));
        let memory = Self {
            loader,
            device,
            usm: (adapter.mechanism == Mechanism::Usm).then(|| Usm::of(adapter)).transpose()?,
            fine_flags: CL_MEM_SVM_FINE_GRAIN_BUFFER | if atomics { CL_MEM_SVM_ATOMICS } else { 0 },
            granularity: if quirks.in_process { host::page() } else { 1 },
            relaxed_above: quirks.relaxed_above,
            before_copies: quirks.copies_early.then(completed).transpose()?,
            coarse: adapter.properties.lends_memory.then(coarse).transpose()?,
            managed: RwLock::default(),
            live: Mutex::default(),
            context,
        };
        // Older drivers refuse to empty a kernel's list of SVM, so there is always something to put on it.
        if memory.usm.is_none() {
            memory.allocate(MemoryKind::Device, 1)?;
        }
        Ok(memory)
    }

    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        let alignment = kind.alignment().max(self.granularity);
        let size = size.checked_next_multiple_of(self.granularity).and_then(|size| size.checked_add(alignment));
        let size = size.ok_or(Error::OutOfMemory)?;
        let (device, context, status) = (self.device.id(), self.context.get(), &mut 0);
        let is_large = self.relaxed_above.is_some_and(|limit| size as u64 > limit);
        let properties = if is_large { RELAXED_LIMITS.as_ptr() } else { null() };
        let start = match (&self.usm, kind) {
            // SAFETY: the context and its device are alive, and the list of properties is null or ends with a zero.
            (Some(usm), _) => unsafe {
                match kind {
                    MemoryKind::Device => (usm.device)(context, device, properties, size, 0, status),
                    MemoryKind::Host => (usm.host)(context, properties, size, 0, status),
                    MemoryKind::Shared => (usm.shared)(context, device, properties, size, 0, status),
                }
            },
            (None, _) => {
                let grain = if kind == MemoryKind::Device || self.coarse.is_some() { 0 } else { self.fine_flags };
                self.loader.clSVMAlloc(context, CL_MEM_READ_WRITE | grain, size, 0).unwrap_or(null_mut())
            }
        };
        if start.is_null() {
            return Err(Error::OutOfMemory);
        }
        let address = (start as usize).next_multiple_of(alignment);
        if let Some(coarse) = &self.coarse {
            coarse.adopt(kind, start as usize, size).inspect_err(|_| _ = self.loader.clSVMFree(context, start))?;
        } else if kind == MemoryKind::Shared {
            self.managed.write().insert(start as usize, size, ());
        }
        if self.coarse.is_none() || kind == MemoryKind::Device {
            let mut live = self.live.lock();
            live.allocations.insert(address, Allocation { start: start as usize, size, buffer: None });
            live.version += 1;
        }
        Ok(address)
    }

    /// # Safety
    /// No work still uses the memory.
    pub unsafe fn free(&self, address: usize, launches: Option<&Launches>) {
        let mut live = self.live.lock();
        let own = live.allocations.remove(&address).map(|own| own.start).inspect(|_| live.version += 1);
        drop(live);
        self.managed.write().remove(address);
        let coarse = self.coarse.as_ref().and_then(|coarse| coarse.disown(address));
        let Some((start, disowned)) = own.map(|start| (start, Ok(()))).or(coarse) else { return };
        let freed = match &self.usm {
            // SAFETY: `start` came from this context, and the caller has finished with it.
            Some(usm) => Some(unsafe { (usm.free)(self.context.get(), start as Address) }).during("freeing memory"),
            None => {
                let svm = Svm { loader: self.loader, context: self.context.clone(), start };
                // Every launch was told of the memory, so to the driver it is in use until they end.
                if let Some(launches) = launches {
                    launches.outlast(svm);
                }
                Ok(())
            }
        };
        if let Err(error) = disowned.and(freed) {
            log::warn!("{error}");
        }
    }

    /// A buffer over the allocation that holds an address of device memory, and the offset in it.
    pub fn as_buffer(&self, address: usize) -> Result<(cl_mem, usize)> {
        let mut live = self.live.lock();
        let found = live.allocations.range_mut(..=address).next_back();
        let (_, Allocation { start, size, buffer }) =
            found.ok_or_else(|| Error::Driver("the memory has been freed".into()))?;
        let buffer = match buffer {
            Some(known) => known,
            None => {
                let flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
                // SAFETY: that is one whole allocation of this context's, and the buffer is released before it is freed.
                let made = unsafe { create_buffer(self.context.get(), flags, *size, *start as Address) };
                buffer.insert(Owned::new(made.during("clCreateBuffer")?, release_mem_object))
            }
        };
        Ok((buffer.get(), address - *start))
    }

    /// # Safety
    /// Both ranges stay valid until the copy completes.
    pub unsafe fn copy(
        &self,
        queue: cl_command_queue,
        wait: bool,
        (dst, src, size): (usize, usize, usize),
    ) -> Result<()> {
        let (wait, dst, src) = (u32::from(wait), dst as Address, src as Address);
        let (count, list) = wait_list(self.before_copies.as_ref());
        match &self.usm {
            // SAFETY: the caller vouches for the ranges, and the list has that many events.
            Some(usm) => Some(unsafe { (usm.copy)(queue, wait, dst, src, size, count, list, null_mut()) }),
            None => self.loader.clEnqueueSVMMemcpy(queue, wait, dst, src, size, count, list, null_mut()),
        }
        .during("enqueuing a copy")
    }

    /// # Safety
    /// The range stays valid until the fill completes.
    pub unsafe fn fill(&self, queue: cl_command_queue, pattern: Pattern, (dst, size): (usize, usize)) -> Result<()> {
        let (dst, word) = (dst as Address, pattern.value.to_le());
        let value = &raw const word;
        match &self.usm {
            // SAFETY: the caller vouches for the range, and the driver copies the pattern before it returns.
            Some(usm) => Some(unsafe { (usm.fill)(queue, dst, value, pattern.bytes, size, 0, null(), null_mut()) }),
            None => {
                self.loader.clEnqueueSVMMemFill(queue, dst, value.cast(), pattern.bytes, size, 0, null(), null_mut())
            }
        }
        .during("enqueuing a fill")
    }

    /// Calls `launch` with `kernel` able to reach every allocation, though of coarse ones only those that are `lent`.
    /// `told` is the version of the list that it was last given, or with USM, whether it was told of managed memory.
    pub fn expose(
        &self,
        kernel: cl_kernel,
        told: &mut Option<u64>,
        dispatch: &Dispatch<'_>,
        lent: &[usize],
        launch: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let set = |name, size, value: *const c_void| {
            self.loader.clSetKernelExecInfo(kernel, name, size, value).during("clSetKernelExecInfo")
        };
        if self.usm.is_some() {
            // A GPU's driver moves all managed memory to the device for a kernel that may reach any.
            let reaches_managed = dispatch.may_reach(&self.managed.read());
            if *told != Some(reaches_managed.into()) {
                *told = None;
                for (access, is_allowed) in [
                    (CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, true),
                    (CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, true),
                    (CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, reaches_managed),
                ] {
                    set(access, size_of::<u32>(), std::ptr::from_ref(&u32::from(is_allowed)).cast())?;
                }
                *told = Some(reaches_managed.into());
            }
            return launch();
        }
        // Nothing on the list may be freed until the launch has taken it.
        let live = self.live.lock();
        if *told != Some(live.version) || !lent.is_empty() {
            let starts: Vec<usize> =
                live.allocations.values().map(|own| own.start).chain(lent.iter().copied()).collect();
            set(CL_KERNEL_EXEC_INFO_SVM_PTRS, size_of_val(&starts[..]), starts.as_ptr().cast())?;
            *told = lent.is_empty().then_some(live.version);
        }
        launch()
    }
}
