//! A built module and its one kernel.

use crate::call::{Owned, call, check, structure, text};
use crate::device::Site;
use crate::image::Image;
use level_zero_sys::*;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Dispatch, Error, Result, own};
use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// The first keeps 32-bit offsets out of a kernel's addresses. Intel's compiler honours the second even on a device that
/// does not claim to round, where lowering has corrected each division already.
pub fn build_options(rounds_division: bool) -> &'static CStr {
    match rounds_division {
        true => c"-ze-opt-greater-than-4GB-buffer-required -cl-fp32-correctly-rounded-divide-sqrt",
        false => c"-ze-opt-greater-than-4GB-buffer-required",
    }
}

/// What a kernel object was last told, since it keeps that.
struct Object {
    kernel: Owned<_ze_kernel_handle_t>,
    group_size: [u32; 3],
    indirect_access: ze_kernel_indirect_access_flags_t,
}

/// Queues share the code, because a driver lets a kernel be destroyed while it runs.
pub struct Kernel(pub Arc<Code>);

pub struct Code {
    /// The kernel object keeps its arguments, so one thread at a time may set them and append it.
    kernel: Mutex<Object>,
    module: Owned<_ze_module_handle_t>,
    largest_group: usize,
    sub_group_width: Option<u32>,
    site: Site,
}

impl Kernel {
    /// # Safety
    /// If `format` is the native one, this driver made `bytes` for such a device.
    pub unsafe fn new(site: &Site, format: ze_module_format_t, bytes: &[u8], entry_point: &str) -> Result<Self> {
        let loader = site.loader();
        // SAFETY: the caller vouches for the bytes.
        let module = unsafe { create_module(site, format, bytes) }?;
        let name = CString::new(entry_point).map_err(|error| Error::Build(error.to_string()))?;
        let wanted = structure!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: name.as_ptr());
        let mut found = structure!(ze_kernel_properties_t, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
        // SAFETY: the module is live, no other thread has the kernel, and each structure is of the type that it names.
        let kernel = unsafe {
            let create = |out: &mut _| call!(loader, zeKernelCreate(module.get(), &wanted, out));
            let kernel = Owned::new(loader.zeKernelDestroy, create)?;
            call!(loader, zeKernelGetProperties(kernel.get(), &mut found))?;
            kernel
        };
        // A kernel that has narrow sub-groups, or many registers, fits fewer work-items than the device allows.
        let largest_group = match found.maxSubgroupSize.saturating_mul(found.maxNumSubgroups) {
            0 => site.facts.properties.largest_group,
            own => site.facts.properties.largest_group.min(own as usize),
        };
        let sub_group_width = Some(found.maxSubgroupSize).filter(|&width| width > 0);
        let kernel = Mutex::new(Object { kernel, group_size: [0; 3], indirect_access: 0 });
        Ok(Self(Arc::new(Code { kernel, module, largest_group, sub_group_width, site: site.clone() })))
    }
}

/// # Safety
/// As for [`Kernel::new`].
unsafe fn create_module(site: &Site, format: ze_module_format_t, bytes: &[u8]) -> Result<Owned<_ze_module_handle_t>> {
    let loader = site.loader();
    let wanted = structure!(
        ze_module_desc_t,
        ZE_STRUCTURE_TYPE_MODULE_DESC,
        format: format,
        inputSize: bytes.len(),
        pInputModule: bytes.as_ptr(),
        pBuildFlags: site.facts.build_options.as_ptr()
    );
    let mut log = null_mut();
    // SAFETY: the context and the device are live, and all that `wanted` points to outlives the call.
    let module = unsafe {
        Owned::new(loader.zeModuleDestroy, |out| {
            call!(loader, zeModuleCreate(site.context(), site.device(), &wanted, out, &mut log))
        })
    };
    let mut messages = Vec::new();
    if !log.is_null() {
        // SAFETY: the log is live until it is destroyed here, and the second call has the room that the first asks for.
        unsafe {
            let mut size = 0;
            if module.is_err() && call!(loader, zeModuleBuildLogGetString(log, &mut size, null_mut())).is_ok() {
                messages.resize(size + 1, 0);
                _ = loader.zeModuleBuildLogGetString(log, &mut size, messages.as_mut_ptr());
            }
            call!(loader, zeModuleBuildLogDestroy(log))?;
        }
    }
    module.map_err(|error| Error::Build(format!("{error}\n{}", text(&messages))))
}

impl Code {
    /// # Safety
    /// No other thread is using `list`, and this and all that the kernel reaches stay alive until it completes.
    pub unsafe fn append(&self, list: ze_command_list_handle_t, dispatch: Dispatch<'_>) -> Result<()> {
        let Dispatch { parameter, groups, .. } = dispatch;
        let most = self.site.facts.most_groups;
        if groups.iter().zip(most).any(|(&count, most)| count > most) {
            return Err(Error::Unsupported(format!("a launch has {groups:?} groups, and the device allows {most:?}")));
        }
        let loader = self.site.loader();
        // Pointers travel as plain numbers, so the driver must keep every allocation within the kernel's reach. But it moves
        // all managed memory to the device for a kernel that may reach any.
        let mut access = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
        if dispatch.may_reach(&self.site.facts.driver.managed.read()) {
            access |= ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
        }
        let Object { kernel, group_size, indirect_access } = &mut *self.kernel.lock();
        let (kernel, [x, y, z]) = (kernel.get(), dispatch.group_size);
        let [across, down, deep] = groups;
        let groups = ze_group_count_t { groupCountX: across, groupCountY: down, groupCountZ: deep };
        // SAFETY: the lock keeps other threads from the kernel, whose arguments the driver copies as it appends it.
        unsafe {
            if *indirect_access != access {
                *indirect_access = 0;
                call!(loader, zeKernelSetIndirectAccess(kernel, access))?;
                *indirect_access = access;
            }
            // Intel's driver works out every work-item's index again each time that this is set.
            if *group_size != dispatch.group_size {
                *group_size = [0; 3];
                call!(loader, zeKernelSetGroupSize(kernel, x, y, z))?;
                *group_size = dispatch.group_size;
            }
            call!(loader, zeKernelSetArgumentValue(kernel, 0, parameter.len(), parameter.as_ptr().cast()))?;
            if let Some(bytes) = dispatch.local_bytes {
                call!(loader, zeKernelSetArgumentValue(kernel, 1, bytes, null()))?;
            }
            for (index, sampled) in (dispatch.first_image()..).zip(dispatch.images) {
                let image = own::<Image>(&*sampled.image)?.raw.get();
                call!(loader, zeKernelSetArgumentValue(kernel, index, size_of_val(&image), (&raw const image).cast()))?;
            }
            call!(loader, zeCommandListAppendLaunchKernel(list, kernel, &groups, null_mut(), 0, null_mut()))
        }
    }
}

impl backend::Kernel for Kernel {
    fn share(&self) -> Box<dyn backend::Kernel> {
        Box::new(Self(self.0.clone()))
    }

    fn binary(&self) -> Result<Vec<u8>> {
        let (loader, module, mut size) = (self.0.site.loader(), self.0.module.get(), 0);
        // SAFETY: the module is live, and a buffer, if there is one, has the size that is passed with it.
        let get = |size: &mut usize, out| unsafe { loader.zeModuleGetNativeBinary(module, size, out) };
        check(get(&mut size, null_mut()), "zeModuleGetNativeBinary")?;
        if size == 0 {
            return Err(Error::Unsupported("the driver gives no binary".into()));
        }
        let mut binary = vec![0; size];
        check(get(&mut size, binary.as_mut_ptr()), "zeModuleGetNativeBinary")?;
        Ok(binary)
    }

    fn is_worth_saving(&self) -> bool {
        true
    }

    fn largest_group(&self) -> usize {
        self.0.largest_group
    }

    fn sub_group_width(&self) -> Option<u32> {
        self.0.sub_group_width
    }
}
