//! Programs, kernels and launches, within the G52's limits.

use crate::identity::{LARGEST_GROUP, LOCAL_BYTES, PARAMETER_BYTES, SUB_GROUP_SIZE, has_shuffles, largest_sides};
use crate::memory::{Allocation, Events, enqueue};
use crate::{answer, below, first_failure, is_variant, list, residency, violation};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use parking_lot::Mutex;
use rosehip_image::spirv::{has_capability, instructions, version};
use spirv::{Capability, ExecutionMode, Op, SamplerFilterMode};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

#[derive(Default)]
struct Kernel {
    arguments: BTreeMap<cl_uint, Vec<u8>>,
    /// The addresses of the SVM that it has been told of.
    listed: Vec<usize>,
}

static KERNELS: Mutex<BTreeMap<usize, Kernel>> = Mutex::new(BTreeMap::new());

/// For each program that has yet to be built.
static HAS_SUB_GROUPS: Mutex<BTreeMap<usize, bool>> = Mutex::new(BTreeMap::new());

type Notify = Option<unsafe extern "C" fn(cl_program, *mut c_void)>;

pub fn replace(table: &mut cl_icd_dispatch) {
    table.clCreateProgramWithIL = Some(create_program);
    table.clBuildProgram = Some(build);
    table.clLinkProgram = Some(link);
    table.clCreateKernel = Some(create_kernel);
    table.clGetKernelWorkGroupInfo = Some(group_info);
    table.clSetKernelArg = Some(set_argument);
    table.clSetKernelExecInfo = Some(set_reach);
    table.clEnqueueNDRangeKernel = Some(launch);
    table.clEnqueueNativeKernel = Some(no_native_kernel);
}

/// Leaves the driver as it is, but for how many work-groups it runs at once.
pub fn replace_only_residency(table: &mut cl_icd_dispatch) {
    table.clSetKernelArg = Some(set_argument);
    table.clEnqueueNDRangeKernel = Some(launch_resident);
}

unsafe fn refuse_program(status: *mut cl_int, error: cl_int) -> cl_program {
    // SAFETY: the pointer is null or the caller's.
    unsafe { status.as_mut() }.into_iter().for_each(|status| *status = error);
    null_mut()
}

/// Whether a module has no extension, no `double` and no required size of sub-group. It must be SPIR-V 1.0, but for one
/// that has shuffles.
fn is_acceptable(module: &[u8]) -> bool {
    let has = |capability| has_capability(module, capability as u32);
    let is_recent = has(Capability::GroupNonUniformShuffle) && has_shuffles();
    version(module) == Some((1, if is_recent { 3 } else { 0 }))
        && ![Capability::Float64, Capability::SubgroupDispatch].into_iter().any(has)
        && instructions(module).all(|instruction| instruction.opcode != Op::Extension as u16)
}

/// Makes a module that uses sub-groups ask the driver below for the G52's, which that would not choose.
fn with_sub_groups_of_eight(module: &[u8]) -> Vec<u8> {
    if !has_capability(module, Capability::Groups as u32) {
        return module.to_vec();
    }
    let mut words: Vec<_> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let mut starts = std::iter::successors(Some(5), |&at| words.get(at).map(|word| at + (word >> 16) as usize));
    let mode = starts.find(|&at| words[at] as u16 == Op::ExecutionMode as u16).expect("a kernel has a mode");
    let size = [
        4 << 16 | Op::ExecutionMode as u32,
        words[mode + 1],
        ExecutionMode::SubgroupSize as u32,
        SUB_GROUP_SIZE as u32,
    ];
    words.splice(mode..mode, size);
    words.splice(5..5, [2 << 16 | Op::Capability as u32, Capability::SubgroupDispatch as u32]);
    words[1] = words[1].max(1 << 16 | 1 << 8);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Makes each sampler take the nearest texel. The filter is its last operand.
fn spoil_filters(module: &mut [u8]) {
    let samplers = instructions(module).filter(|instruction| instruction.opcode == Op::ConstantSampler as u16);
    let ends: Vec<_> =
        samplers.map(|found| found.operands.as_ptr_range().end.addr() - module.as_ptr().addr()).collect();
    ends.into_iter().for_each(|end| module[end - 4] = SamplerFilterMode::Nearest as u8);
}

unsafe extern "C" fn create_program(
    context: cl_context,
    module: *const c_void,
    size: usize,
    status: *mut cl_int,
) -> cl_program {
    // SAFETY: the module is the caller's.
    let module = unsafe { list(module.cast(), size) };
    if !is_acceptable(module) {
        // SAFETY: the status is the caller's.
        return unsafe { refuse_program(status, CL_INVALID_VALUE) };
    }
    let mut changed = with_sub_groups_of_eight(module);
    if is_variant("unfiltered") {
        spoil_filters(&mut changed);
    }
    let program = below!(clCreateProgramWithIL(context, changed.as_ptr().cast(), changed.len(), status));
    HAS_SUB_GROUPS.lock().insert(program as usize, changed.len() > module.len());
    program
}

unsafe extern "C" fn build(
    program: cl_program,
    count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    notify: Notify,
    data: *mut c_void,
) -> cl_int {
    // SAFETY: the options are the caller's text.
    if !options.is_null() && unsafe { CStr::from_ptr(options) }.to_string_lossy().contains("correctly-rounded") {
        return CL_INVALID_BUILD_OPTIONS;
    }
    let status = below!(clBuildProgram(program, count, devices, options, notify, data));
    let has_sub_groups = HAS_SUB_GROUPS.lock().remove(&(program as usize)) == Some(true);
    // SAFETY: the devices are the caller's.
    let lacks_them =
        || unsafe { list(devices, count as usize) }.iter().any(|&device| is_not_vectorised(program, device));
    if has_sub_groups && lacks_them() { CL_BUILD_PROGRAM_FAILURE } else { status }
}

/// The driver below makes sub-groups by vectorising. Where it cannot, only its log says so.
fn is_not_vectorised(program: cl_program, device: cl_device_id) -> bool {
    let mut size = 0;
    below!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, null_mut(), &mut size));
    let mut log = vec![0u8; size];
    below!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.as_mut_ptr().cast(), null_mut()));
    String::from_utf8_lossy(&log).contains("was not vectorized")
}

unsafe extern "C" fn link(
    _: cl_context,
    _: cl_uint,
    _: *const cl_device_id,
    _: *const c_char,
    _: cl_uint,
    _: *const cl_program,
    _: Notify,
    _: *mut c_void,
    status: *mut cl_int,
) -> cl_program {
    // SAFETY: the status is the caller's.
    unsafe { refuse_program(status, CL_INVALID_OPERATION) }
}

unsafe extern "C" fn create_kernel(program: cl_program, name: *const c_char, status: *mut cl_int) -> cl_kernel {
    let kernel = below!(clCreateKernel(program, name, status));
    KERNELS.lock().insert(kernel as usize, Kernel::default());
    kernel
}

unsafe extern "C" fn group_info(
    kernel: cl_kernel,
    device: cl_device_id,
    name: cl_kernel_work_group_info,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    match name {
        // SAFETY: the pointers are the caller's.
        CL_KERNEL_WORK_GROUP_SIZE => unsafe { answer(&LARGEST_GROUP.to_ne_bytes(), room, value, size) },
        _ => below!(clGetKernelWorkGroupInfo(kernel, device, name, room, value, size)),
    }
}

unsafe extern "C" fn set_argument(kernel: cl_kernel, index: cl_uint, size: usize, value: *const c_void) -> cl_int {
    let bytes = match value.is_null() {
        true => vec![0; size_of::<usize>()],
        // SAFETY: the value is the caller's.
        false => unsafe { list(value.cast(), size) }.to_vec(),
    };
    KERNELS.lock().entry(kernel as usize).or_default().arguments.insert(index, bytes);
    below!(clSetKernelArg(kernel, index, size, value))
}

unsafe extern "C" fn set_reach(
    kernel: cl_kernel,
    name: cl_kernel_exec_info,
    size: usize,
    value: *const c_void,
) -> cl_int {
    if name != CL_KERNEL_EXEC_INFO_SVM_PTRS || size == 0 {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the list is the caller's.
    let listed = unsafe { list(value.cast(), size / size_of::<usize>()) }.to_vec();
    KERNELS.lock().entry(kernel as usize).or_default().listed = listed;
    CL_SUCCESS
}

unsafe extern "C" fn launch(
    queue: cl_command_queue,
    kernel: cl_kernel,
    axes: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let (name, mut local_bytes) = (CL_KERNEL_LOCAL_MEM_SIZE, 0u64);
    below!(clGetKernelWorkGroupInfo(kernel, null_mut(), name, 8, (&raw mut local_bytes).cast(), null_mut()));
    let (arguments, listed) = {
        let mut kernels = KERNELS.lock();
        let Kernel { arguments, listed } = kernels.entry(kernel as usize).or_default();
        (arguments.values().flatten().copied().collect::<Vec<_>>(), listed.clone())
    };
    // SAFETY: the sizes are the caller's.
    let sides = unsafe { list(local, if local.is_null() { 0 } else { axes as usize }) };
    if sides.iter().product::<usize>() > LARGEST_GROUP {
        return CL_INVALID_WORK_GROUP_SIZE;
    } else if sides.iter().zip(largest_sides()).any(|(&side, largest)| side > largest) {
        return CL_INVALID_WORK_ITEM_SIZE;
    } else if local_bytes > LOCAL_BYTES || arguments.len() > PARAMETER_BYTES {
        return CL_OUT_OF_RESOURCES;
    } else if is_variant("faulting") {
        // SAFETY: the pointer is null or the caller's.
        unsafe { event.as_mut() }.into_iter().for_each(|event| *event = failed_event(queue));
        return CL_SUCCESS;
    }
    let Some(used) = listed.into_iter().map(Allocation::holding).collect::<Option<Arc<[_]>>>() else {
        violation("a kernel's list of SVM holds freed memory");
    };
    let words = arguments.as_chunks().0.iter();
    let passed: Vec<_> = words.filter_map(|&word| Allocation::holding(usize::from_ne_bytes(word))).collect();
    used.iter().for_each(|allocation| allocation.begin_launch());
    let in_use = used.clone();
    let begin = move || {
        if passed.iter().any(|allocation| allocation.is_mapped()) {
            violation("a kernel is given SVM that is mapped");
        }
        in_use.iter().for_each(|allocation| allocation.begin_use());
    };
    let end = move || used.iter().for_each(|allocation| allocation.end_launch());
    // SAFETY: the events are the caller's.
    first_failure(unsafe {
        [
            enqueue(queue, false, Events(count, after, null_mut()), begin),
            residency::launch(queue, kernel, &arguments, sides, Events(0, null(), null_mut())).unwrap_or_else(|| {
                below!(clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, 0, null(), null_mut()))
            }),
            enqueue(queue, false, Events(0, null(), event), end),
        ]
    })
}

unsafe extern "C" fn launch_resident(
    queue: cl_command_queue,
    kernel: cl_kernel,
    axes: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let parameter = KERNELS.lock().entry(kernel as usize).or_default().arguments.get(&0).cloned().unwrap_or_default();
    // SAFETY: the sizes and the events are the caller's.
    let status = unsafe { residency::launch(queue, kernel, &parameter, list(local, 1), Events(count, after, event)) };
    status.unwrap_or_else(|| {
        below!(clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, count, after, event))
    })
}

fn failed_event(queue: cl_command_queue) -> cl_event {
    let mut context: cl_context = null_mut();
    let out = (&raw mut context).cast();
    below!(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, size_of::<cl_context>(), out, null_mut()));
    let event = below!(clCreateUserEvent(context, null_mut()));
    below!(clSetUserEventStatus(event, CL_OUT_OF_RESOURCES));
    event
}

extern "C" fn no_native_kernel(
    _: cl_command_queue,
    _: Option<unsafe extern "C" fn(*mut c_void)>,
    _: *mut c_void,
    _: usize,
    _: cl_uint,
    _: *const cl_mem,
    _: *mut *const c_void,
    _: cl_uint,
    _: *const cl_event,
    _: *mut cl_event,
) -> cl_int {
    CL_INVALID_OPERATION
}
