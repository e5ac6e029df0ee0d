//! Coarse-grained SVM, which belongs to the host while it is mapped and to the device otherwise.
//!
//! The pages of an allocation are accessible only while it is mapped or a command uses it. So the host faults on
//! unmapped memory, and a kernel on memory that it was not told of.

use crate::events::{check_flushed, enqueued, finish};
use crate::{below, first_failure, list, violation};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

static ALLOCATIONS: Mutex<BTreeMap<usize, Arc<Allocation>>> = Mutex::new(BTreeMap::new());

pub struct Allocation {
    start: usize,
    size: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    mappings: usize,
    /// The running commands that may reach it.
    commands: usize,
    /// The launches that were told of it and have not ended.
    launches: usize,
}

pub fn replace(table: &mut cl_icd_dispatch) {
    table.clSVMAlloc = Some(allocate);
    table.clSVMFree = Some(free);
    table.clEnqueueSVMMap = Some(map);
    table.clEnqueueSVMUnmap = Some(unmap);
    table.clEnqueueSVMMemcpy = Some(copy);
    table.clEnqueueSVMMemFill = Some(fill);
    table.clEnqueueCopyBufferToImage = Some(copy_to_image);
}

impl Allocation {
    pub fn holding(address: usize) -> Option<Arc<Self>> {
        let all = ALLOCATIONS.lock();
        all.range(..=address)
            .next_back()
            .filter(|(start, found)| address - *start < found.size)
            .map(|(_, found)| found.clone())
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        let was_open = state.mappings + state.commands > 0;
        change(&mut state);
        if state.mappings > 0 && state.commands > 0 {
            violation("the device uses SVM that is mapped");
        }
        if was_open != (state.mappings + state.commands > 0) {
            let access = if was_open { libc::PROT_NONE } else { libc::PROT_READ | libc::PROT_WRITE };
            // SAFETY: the pages are this allocation's own.
            unsafe { libc::mprotect(self.start as *mut c_void, self.size, access) };
        }
    }

    pub fn is_mapped(&self) -> bool {
        self.state.lock().mappings > 0
    }

    pub fn begin_use(&self) {
        self.change(|state| state.commands += 1);
    }

    fn end_use(&self) {
        self.change(|state| state.commands -= 1);
    }

    pub fn begin_launch(&self) {
        self.state.lock().launches += 1;
    }

    pub fn end_launch(&self) {
        self.end_use();
        self.state.lock().launches -= 1;
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the pages are this allocation's own, and no command holds it.
        unsafe { libc::munmap(self.start as *mut c_void, self.size) };
    }
}

type Task = Box<dyn FnOnce() + Send>;

/// The caller's wait list, and where it wants the command's event.
pub struct Events(pub cl_uint, pub *const cl_event, pub *mut cl_event);

/// Runs `task` in the queue's order.
pub unsafe fn enqueue(
    queue: cl_command_queue,
    blocks: bool,
    events: Events,
    task: impl FnOnce() + Send + 'static,
) -> cl_int {
    unsafe extern "C" fn run(argument: *mut c_void) {
        // SAFETY: the argument is the driver's copy of the pointer below, and a command runs once.
        (unsafe { Box::from_raw(argument.cast::<*mut Task>().read_unaligned()) })();
    }
    let (Events(count, after, event), mut task) = (events, Box::into_raw(Box::<Task>::new(Box::new(task))));
    let (argument, size) = ((&raw mut task).cast(), size_of::<*mut Task>());
    // SAFETY: the list is the caller's.
    check_flushed(queue, unsafe { list(after, count as usize) });
    let status =
        below!(clEnqueueNativeKernel(queue, Some(run), argument, size, 0, null(), null_mut(), count, after, event));
    // SAFETY: the event is the caller's.
    match unsafe { enqueued(status, queue, event) } {
        CL_SUCCESS if blocks => finish(queue),
        status => status,
    }
}

/// Runs `work`, which touches `size` bytes at each address, in the queue's order.
unsafe fn enqueue_access(
    queue: cl_command_queue,
    blocks: bool,
    events: Events,
    (addresses, size): (&[usize], usize),
    work: impl FnOnce() + Send + 'static,
) -> cl_int {
    let used: Vec<_> = addresses.iter().filter_map(|&address| Some((address, Allocation::holding(address)?))).collect();
    if addresses.contains(&0) || used.iter().any(|(address, found)| address + size > found.start + found.size) {
        return CL_INVALID_VALUE;
    }
    let task = move || {
        used.iter().for_each(|(_, allocation)| allocation.begin_use());
        work();
        used.iter().for_each(|(_, allocation)| allocation.end_use());
    };
    // SAFETY: the events are the caller's.
    unsafe { enqueue(queue, blocks, events, task) }
}

extern "C" fn allocate(_: cl_context, flags: cl_svm_mem_flags, size: usize, _: cl_uint) -> *mut c_void {
    if flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS) != 0 {
        return null_mut();
    }
    // SAFETY: this makes new pages, wherever the system likes.
    let start =
        unsafe { libc::mmap(null_mut(), size, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0) };
    if start == libc::MAP_FAILED {
        return null_mut();
    }
    // Each launch changes their protection twice. With small pages, that takes longer than most kernels do.
    // SAFETY: the pages are new.
    unsafe { libc::madvise(start, size, libc::MADV_HUGEPAGE) };
    ALLOCATIONS
        .lock()
        .insert(start as usize, Arc::new(Allocation { start: start as usize, size, state: Mutex::default() }));
    start
}

extern "C" fn free(_: cl_context, start: *mut c_void) {
    match ALLOCATIONS.lock().remove(&(start as usize)) {
        None if !start.is_null() => violation("that is not an SVM allocation to free"),
        Some(freed) if freed.state.lock().launches > 0 => violation("SVM was freed that a launch has been told of"),
        _ => {}
    }
}

/// Only whole allocations are modelled.
unsafe extern "C" fn map(
    queue: cl_command_queue,
    blocks: cl_bool,
    _: cl_map_flags,
    start: *mut c_void,
    size: usize,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let Some(found) =
        Allocation::holding(start as usize).filter(|found| (found.start, found.size) == (start as usize, size))
    else {
        return CL_INVALID_VALUE;
    };
    // SAFETY: the events are the caller's.
    unsafe {
        enqueue(queue, blocks != 0, Events(count, after, event), move || found.change(|state| state.mappings += 1))
    }
}

unsafe extern "C" fn unmap(
    queue: cl_command_queue,
    start: *mut c_void,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let Some(found) = Allocation::holding(start as usize) else { return CL_INVALID_VALUE };
    let lower = |state: &mut State| {
        state.mappings = state.mappings.checked_sub(1).unwrap_or_else(|| violation("that SVM is not mapped"));
    };
    // SAFETY: the events are the caller's.
    unsafe { enqueue(queue, false, Events(count, after, event), move || found.change(lower)) }
}

unsafe extern "C" fn copy(
    queue: cl_command_queue,
    blocks: cl_bool,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let (dst, src) = (dst as usize, src as usize);
    if dst.abs_diff(src) < size {
        return CL_MEM_COPY_OVERLAP;
    }
    // SAFETY: the caller keeps both ranges until the copy completes, and the events are its own.
    unsafe {
        let work = move || std::ptr::copy_nonoverlapping(src as *const u8, dst as *mut u8, size);
        enqueue_access(queue, blocks != 0, Events(count, after, event), (&[dst, src], size), work)
    }
}

/// Only a buffer over a whole allocation is modelled.
unsafe extern "C" fn copy_to_image(
    queue: cl_command_queue,
    buffer: cl_mem,
    image: cl_mem,
    offset: usize,
    origin: *const usize,
    extent: *const usize,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let mut start = 0usize;
    below!(clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, size_of::<usize>(), (&raw mut start).cast(), null_mut()));
    let Some(found) = Allocation::holding(start).filter(|found| found.start == start) else {
        violation("a buffer is not over the start of some SVM");
    };
    let again = found.clone();
    // SAFETY: the events are the caller's.
    first_failure(unsafe {
        [
            enqueue(queue, false, Events(count, after, null_mut()), move || found.begin_use()),
            below!(clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, extent, 0, null(), null_mut())),
            enqueue(queue, false, Events(0, null(), event), move || again.end_use()),
        ]
    })
}

unsafe extern "C" fn fill(
    queue: cl_command_queue,
    dst: *mut c_void,
    pattern: *const c_void,
    pattern_size: usize,
    size: usize,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let dst = dst as usize;
    if !pattern_size.is_power_of_two()
        || !(dst | size).is_multiple_of(pattern_size)
        || Allocation::holding(dst).is_none()
    {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the pattern and the events are the caller's, and it keeps the range until the fill completes.
    unsafe {
        let run = list(pattern.cast::<u8>(), pattern_size).repeat(1024);
        let work = move || {
            let bytes = std::slice::from_raw_parts_mut(dst as *mut u8, size);
            bytes.chunks_mut(run.len()).for_each(|chunk| chunk.copy_from_slice(&run[..chunk.len()]));
        };
        enqueue_access(queue, false, Events(count, after, event), (&[dst], size), work)
    }
}
