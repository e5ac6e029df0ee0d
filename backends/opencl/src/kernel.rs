//! A built program and its one kernel.

use crate::During;
use crate::adapter::Adapter;
use crate::device::Shared;
use opencl3::program::Program;
use opencl3::types::cl_command_queue;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Dispatch, Error, Result};
use std::ptr::{null, null_mut};

/// OpenCL keeps arguments in the kernel object, so one thread at a time may set them and enqueue it.
struct Arguments {
    kernel: opencl3::kernel::Kernel,
    exposed: Option<u64>,
    /// What the first argument was last set to. Setting it again would make the driver allocate.
    parameter: Vec<u8>,
}

pub struct Kernel {
    arguments: Mutex<Arguments>,
    program: Program,
    largest_group: usize,
    pub is_worth_saving: bool,
}

impl Kernel {
    pub fn build(adapter: &Adapter, mut program: Program, entry_point: &str) -> Result<Self> {
        let device = adapter.device.id();
        if let Err(error) = program.build(&[device], &adapter.quirks.build_options) {
            let log = program.get_build_log(device).unwrap_or_default();
            return Err(Error::Build(format!("{error}\n{}", log.trim())));
        }
        let kernel = opencl3::kernel::Kernel::create(&program, entry_point).during("clCreateKernel")?;
        let largest_group = kernel.get_work_group_size(device).during("clGetKernelWorkGroupInfo")?;
        Ok(Self {
            arguments: Mutex::new(Arguments { kernel, exposed: None, parameter: Vec::new() }),
            program,
            largest_group,
            is_worth_saving: true,
        })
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
        let Arguments { kernel: object, exposed, parameter } = &mut *self.arguments.lock();
        let (kernel, wanted) = (object.get(), dispatch.parameter);
        if parameter != wanted {
            parameter.clear();
            loader.clSetKernelArg(kernel, 0, wanted.len(), wanted.as_ptr().cast()).during("clSetKernelArg")?;
            parameter.extend_from_slice(wanted);
        }
        if let Some(bytes) = dispatch.local_bytes {
            loader.clSetKernelArg(kernel, 1, bytes, null()).during("clSetKernelArg")?;
        }
        let launch = || {
            loader
                .clEnqueueNDRangeKernel(
                    queue,
                    kernel,
                    3,
                    null(),
                    global.as_ptr(),
                    local.as_ptr(),
                    0,
                    null(),
                    null_mut(),
                )
                .during("clEnqueueNDRangeKernel")
        };
        if device.adapter.quirks.in_process { launch() } else { device.memory.expose(object, exposed, lent, launch) }
    }
}

impl backend::Kernel for Kernel {
    fn binary(&self) -> Result<Vec<u8>> {
        let binary = self.program.get_binaries().during("clGetProgramInfo")?.pop();
        binary.filter(|bytes| !bytes.is_empty()).ok_or_else(|| Error::Unsupported("the driver gives no binary".into()))
    }

    fn is_worth_saving(&self) -> bool {
        self.is_worth_saving
    }

    fn largest_group(&self) -> usize {
        self.largest_group
    }
}
