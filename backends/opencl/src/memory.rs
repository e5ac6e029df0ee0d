//! Memory with real addresses: Intel's unified shared memory (USM) where the driver has it, or else shared virtual
//! memory (SVM).

use crate::During;
use crate::adapter::Adapter;
use crate::coarse::Coarse;
use cl3::OpenClRuntime;
use cl3::ext::{
    CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
    CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
    CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL,
};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_SVM_ATOMICS, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, Device};
use opencl3::kernel::{CL_KERNEL_EXEC_INFO_SVM_PTRS, Kernel};
use opencl3::memory::{CL_MEM_READ_WRITE, CL_MEM_SVM_ATOMICS, CL_MEM_SVM_FINE_GRAIN_BUFFER};
use opencl3::types::{cl_command_queue, cl_context, cl_device_id, cl_event};
use parking_lot::Mutex;
use rosehip_backend::{Error, MemoryKind, Pattern, Result};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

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

type Address = *mut c_void;
type HostAllocator = unsafe extern "C" fn(cl_context, *const u64, usize, u32, *mut i32) -> Address;
type Allocator = unsafe extern "C" fn(cl_context, cl_device_id, *const u64, usize, u32, *mut i32) -> Address;
type Freer = unsafe extern "C" fn(cl_context, Address) -> i32;
type Copier =
    unsafe extern "C" fn(cl_command_queue, u32, Address, Address, usize, u32, *const cl_event, *mut cl_event) -> i32;
type Filler = unsafe extern "C" fn(
    cl_command_queue,
    Address,
    *const u32,
    usize,
    usize,
    u32,
    *const cl_event,
    *mut cl_event,
) -> i32;

/// The extension's functions belong to one platform, so the loader cannot dispatch them.
struct Usm {
    host: HostAllocator,
    device: Allocator,
    shared: Allocator,
    free: Freer,
    copy: Copier,
    fill: Filler,
}

/// # Safety
/// `F` is the type of the function called `name`.
unsafe fn extension<F: Copy>(adapter: &Adapter, name: &CStr) -> Result<F> {
    let address = adapter.loader.clGetExtensionFunctionAddressForPlatform(adapter.platform.id(), name.as_ptr());
    let address = address.filter(|address| !address.is_null());
    let address = address.ok_or_else(|| Error::Unsupported(format!("the driver has no {name:?}")))?;
    // SAFETY: the caller gives the function's type, which is as large as an address.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}

/// Drivers align only to their largest type, so the address that we give out may lie a little into theirs.
#[derive(Default)]
struct Live {
    /// The driver's own address for each of ours, but for those that [`Coarse`] keeps.
    starts: BTreeMap<usize, usize>,
    /// Counts the changes to `starts`.
    version: u64,
}

pub struct Memory {
    loader: &'static OpenClRuntime,
    usm: Option<Usm>,
    fine_flags: u64,
    pub coarse: Option<Coarse>,
    live: Mutex<Live>,
}

impl Memory {
    pub fn new(adapter: &Adapter, context: &Context) -> Result<Self> {
        let usm = match adapter.mechanism {
            Mechanism::Svm => None,
            // SAFETY: each field has the type that cl_intel_unified_shared_memory gives its function.
            Mechanism::Usm => Some(unsafe {
                Usm {
                    host: extension(adapter, c"clHostMemAllocINTEL")?,
                    device: extension(adapter, c"clDeviceMemAllocINTEL")?,
                    shared: extension(adapter, c"clSharedMemAllocINTEL")?,
                    free: extension(adapter, c"clMemFreeINTEL")?,
                    copy: extension(adapter, c"clEnqueueMemcpyINTEL")?,
                    fill: extension(adapter, c"clEnqueueMemFillINTEL")?,
                }
            }),
        };
        let atomics = adapter.device.svm_mem_capability() & CL_DEVICE_SVM_ATOMICS != 0;
        let fine_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | if atomics { CL_MEM_SVM_ATOMICS } else { 0 };
        let coarse = adapter.properties.lends_memory.then(|| Coarse::new(adapter.loader, context)).transpose()?;
        let memory = Self { loader: adapter.loader, usm, fine_flags, coarse, live: Mutex::default() };
        // OpenCL has no way to empty a kernel's list of SVM, so there is always something to put on it.
        if memory.usm.is_none() {
            memory.allocate(context, MemoryKind::Device, 1)?;
        }
        Ok(memory)
    }

    pub fn allocate(&self, context: &Context, kind: MemoryKind, size: usize) -> Result<usize> {
        let size = size.checked_add(kind.alignment()).ok_or(Error::OutOfMemory)?;
        let (device, context, status) = (context.default_device(), context.get(), &mut 0);
        let coarse = self.coarse.as_ref().filter(|_| kind != MemoryKind::Device);
        let start = match (&self.usm, kind) {
            // SAFETY: the context and its device are alive, and the list of properties may be null.
            (Some(usm), _) => unsafe {
                match kind {
                    MemoryKind::Device => (usm.device)(context, device, null(), size, 0, status),
                    MemoryKind::Host => (usm.host)(context, null(), size, 0, status),
                    MemoryKind::Shared => (usm.shared)(context, device, null(), size, 0, status),
                }
            },
            (None, _) => {
                let grain = if kind == MemoryKind::Device || coarse.is_some() { 0 } else { self.fine_flags };
                self.loader.clSVMAlloc(context, CL_MEM_READ_WRITE | grain, size, 0).unwrap_or(null_mut())
            }
        };
        if start.is_null() {
            return Err(Error::OutOfMemory);
        }
        let address = (start as usize).next_multiple_of(kind.alignment());
        if let Some(coarse) = coarse {
            coarse.adopt(start as usize, size).inspect_err(|_| _ = self.loader.clSVMFree(context, start))?;
        } else {
            let mut live = self.live.lock();
            live.starts.insert(address, start as usize);
            live.version += 1;
        }
        Ok(address)
    }

    /// # Safety
    /// No work still uses the memory.
    pub unsafe fn free(&self, context: &Context, address: usize) {
        let mut live = self.live.lock();
        let own = live.starts.remove(&address).inspect(|_| live.version += 1);
        drop(live);
        let coarse = || self.coarse.as_ref()?.disown(address);
        let Some((start, disowned)) = own.map(|start| (start, Ok(()))).or_else(coarse) else { return };
        let status = match &self.usm {
            // SAFETY: `start` came from this context, and the caller has finished with it.
            Some(usm) => Some(unsafe { (usm.free)(context.get(), start as Address) }),
            None => self.loader.clSVMFree(context.get(), start as Address).map(|()| 0),
        };
        if let Err(error) = disowned.and(status.during("freeing memory")) {
            log::warn!("{error}");
        }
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
        match &self.usm {
            // SAFETY: the caller vouches for the ranges, and no events are passed.
            Some(usm) => Some(unsafe { (usm.copy)(queue, wait, dst, src, size, 0, null(), null_mut()) }),
            None => self.loader.clEnqueueSVMMemcpy(queue, wait, dst, src, size, 0, null(), null_mut()),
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
    /// `told` is the version of the list that it was last given.
    pub fn expose(
        &self,
        kernel: &Kernel,
        told: &mut Option<u64>,
        lent: &[usize],
        launch: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let set = |name, size, value: *const c_void| {
            self.loader.clSetKernelExecInfo(kernel.get(), name, size, value).during("clSetKernelExecInfo")
        };
        if self.usm.is_some() {
            if told.is_none() {
                for access in [
                    CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                    CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                    CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
                ] {
                    set(access, size_of::<u32>(), std::ptr::from_ref(&1u32).cast())?;
                }
                *told = Some(0);
            }
            return launch();
        }
        // Nothing on the list may be freed until the launch has taken it.
        let live = self.live.lock();
        if *told != Some(live.version) || !lent.is_empty() {
            let starts: Vec<usize> = live.starts.values().chain(lent).copied().collect();
            set(CL_KERNEL_EXEC_INFO_SVM_PTRS, size_of_val(&starts[..]), starts.as_ptr().cast())?;
            *told = lent.is_empty().then_some(live.version);
        }
        launch()
    }
}
