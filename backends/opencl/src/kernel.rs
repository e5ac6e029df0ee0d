//! A built program and its one kernel.

use crate::During;
use crate::adapter::Adapter;
use crate::device::Shared;
use crate::first_runs;
use crate::image::Image;
use crate::objects::{Event, Owned};
use cl3::error_codes::ClError;
use cl3::ext::CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL;
use cl3::kernel::{
    CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, CL_KERNEL_WORK_GROUP_SIZE, create_kernel, get_kernel_sub_group_info,
    get_kernel_work_group_info, release_kernel,
};
use cl3::program::{
    CL_PROGRAM_BINARIES, CL_PROGRAM_BUILD_LOG, build_program, get_program_build_info, get_program_info,
};
use opencl3::types::{cl_command_queue, cl_device_id};
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Dispatch, Error, Result, own};
use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// OpenCL keeps arguments in the kernel object, so one thread at a time may set them and enqueue it.
struct Arguments {
    kernel: Owned,
    exposed: Option<u64>,
    /// What the first argument was last set to. Setting it again would make the driver allocate.
    parameter: Vec<u8>,
    has_run: bool,
}

pub struct Kernel(Arc<Code>);

struct Code {
    arguments: Mutex<Arguments>,
    program: Owned,
    largest_group: usize,
    sub_group_width: Option<u32>,
    is_worth_saving: bool,
}

impl Kernel {
    pub fn build(adapter: &Adapter, program: Owned, entry_point: &str, is_worth_saving: bool) -> Result<Self> {
        let device = adapter.device.id();
        let text = |text: &str| CString::new(text).map_err(|error| Error::Build(error.to_string()));
        let options = text(&adapter.quirks.build_options)?;
        let log = || get_program_build_info(program.get(), device, CL_PROGRAM_BUILD_LOG).map(String::from);
        if let Err(status) = build_program(program.get(), &[device], &options, None, null_mut()) {
            return Err(Error::Build(format!("{}\n{}", ClError(status), log().unwrap_or_default().trim())));
        }
        let kernel = create_kernel(program.get(), &text(entry_point)?).during("clCreateKernel")?;
        let kernel = Owned::new(kernel, release_kernel);
        if adapter.quirks.intel_cpu_compiler
            && requires_sub_groups(&kernel, device)?
            && log().during("clGetProgramBuildInfo")?.contains("was not vectorized")
        {
            return Err(Error::Build("it could not make the sub-groups that the kernel requires".into()));
        }
        let own_limit = get_kernel_work_group_info(kernel.get(), device, CL_KERNEL_WORK_GROUP_SIZE);
        let largest_group = adapter.properties.largest_group.min(own_limit.during("clGetKernelWorkGroupInfo")?.into());
        let sub_group_width =
            adapter.properties.sub_groups.first().and_then(|_| sub_group_width(&kernel, device, largest_group));
        let arguments = Mutex::new(Arguments { kernel, exposed: None, parameter: Vec::new(), has_run: false });
        Ok(Self(Arc::new(Code { arguments, program, largest_group, sub_group_width, is_worth_saving })))
    }

    /// # Safety
    /// Everything that the kernel reaches stays alive until it completes.
    pub unsafe fn enqueue(
        &self,
        device: &Shared,
        queue: cl_command_queue,
        dispatch: Dispatch<'_>,
        lent: &[usize],
    ) -> Result<()> {
        let local = dispatch.group_size.map(|size| size as usize);
        let global: [usize; 3] = std::array::from_fn(|axis| local[axis] * dispatch.groups[axis] as usize);
        let loader = device.adapter.loader;
        let Arguments { kernel: object, exposed, parameter, has_run } = &mut *self.0.arguments.lock();
        let (kernel, wanted) = (object.get(), dispatch.parameter);
        if parameter != wanted {
            parameter.clear();
            loader.clSetKernelArg(kernel, 0, wanted.len(), wanted.as_ptr().cast()).during("clSetKernelArg")?;
            parameter.extend_from_slice(wanted);
        }
        if let Some(bytes) = dispatch.local_bytes {
            loader.clSetKernelArg(kernel, 1, bytes, null()).during("clSetKernelArg")?;
        }
        for (index, sampled) in (dispatch.first_image()..).zip(dispatch.images) {
            let image = own::<Image>(&*sampled.image)?.0.get();
            loader
                .clSetKernelArg(kernel, index, size_of_val(&image), (&raw const image).cast())
                .during("clSetKernelArg")?;
        }
        let launch = |event| {
            loader
                .clEnqueueNDRangeKernel(queue, kernel, 3, null(), global.as_ptr(), local.as_ptr(), 0, null(), event)
                .during("clEnqueueNDRangeKernel")
        };
        if device.adapter.quirks.opens_kernels_late && !std::mem::replace(has_run, true) {
            return Event::of(launch).map(first_runs::add);
        }
        let Some(launches) = &device.launches else { return launch(null_mut()) };
        device.memory.expose(kernel, exposed, &dispatch, lent, || {
            let event = Event::of(launch)?;
            // Other threads will ask about the event.
            let flushed = loader.clFlush(queue).during("clFlush");
            launches.add(queue, event);
            flushed
        })
    }
}

fn sub_group_width(kernel: &Owned, device: cl_device_id, group_size: usize) -> Option<u32> {
    let name = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE;
    let width =
        get_kernel_sub_group_info(kernel.get(), device, name, size_of::<usize>(), (&raw const group_size).cast());
    width.ok().map(|width| usize::from(width) as u32)
}

/// Intel's CPU driver makes sub-groups by vectorising. Where that fails, as for a loop that may never end, it still
/// accepts the kernel, and gives every work-item lane 0.
fn requires_sub_groups(kernel: &Owned, device: cl_device_id) -> Result<bool> {
    let size = get_kernel_sub_group_info(kernel.get(), device, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, null());
    Ok(Vec::<u8>::from(size.during("clGetKernelSubGroupInfo")?).iter().any(|&byte| byte != 0))
}

impl backend::Kernel for Kernel {
    fn share(&self) -> Box<dyn backend::Kernel> {
        Box::new(Self(self.0.clone()))
    }

    fn binary(&self) -> Result<Vec<u8>> {
        let binaries = get_program_info(self.0.program.get(), CL_PROGRAM_BINARIES).during("clGetProgramInfo")?;
        let binary = Vec::<Vec<u8>>::from(binaries).pop();
        binary.filter(|bytes| !bytes.is_empty()).ok_or_else(|| Error::Unsupported("the driver gives no binary".into()))
    }

    fn is_worth_saving(&self) -> bool {
        self.0.is_worth_saving
    }

    fn largest_group(&self) -> usize {
        self.0.largest_group
    }

    fn sub_group_width(&self) -> Option<u32> {
        self.0.sub_group_width
    }
}
