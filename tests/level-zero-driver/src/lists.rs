//! Immediate command lists, each over an in-order OpenCL queue.
//!
//! Order and lifetimes are judged by what the caller asked for and has seen, and not by what happened to run first, so
//! a misuse is found on every run.

use crate::devices::{COMPUTE_GROUP, Context, Device};
use crate::events::{Event, Signal};
use crate::faults::{Counted, may_fail};
use crate::images::Image;
use crate::modules::Kernel;
use crate::{forward, handles, is_old, memory, misuse, require};
use level_zero_sys::*;
use parking_lot::Mutex;
use rosehip_backend::sampling::Sampler;
use rosehip_backend::{Copy, Dispatch, Extent, Fill, Op, Patch, Pattern, Queue, Result, Rows, Sampled};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

const EVERYTHING: Range<usize> = 0..usize::MAX;

/// A command's place in its list.
#[derive(Clone, Default)]
pub struct Position {
    /// The highest number in the list that the host has seen complete.
    seen: Arc<AtomicU64>,
    pub number: u64,
}

impl Position {
    pub fn note_complete(&self) {
        self.seen.fetch_max(self.number, SeqCst);
    }

    fn is_over(&self) -> bool {
        self.seen.load(SeqCst) >= self.number
    }
}

/// The last command of each list that uses some object.
#[derive(Default)]
pub struct Uses(Vec<Position>);

impl Uses {
    fn add(&mut self, position: &Position) {
        self.0.retain(|other| !other.is_over() && !Arc::ptr_eq(&other.seen, &position.seen));
        self.0.push(position.clone());
    }

    pub fn are_over(&self) -> bool {
        self.0.iter().all(Position::is_over)
    }
}

struct List {
    queue: Box<dyn Queue>,
    device: Arc<Device>,
    last: Position,
    /// What each command since the last barrier reads and writes, unless the list is in order.
    unordered: Option<Vec<[Range<usize>; 2]>>,
    /// The last command that may write ordinary host memory, or that waits for one that may.
    writes_host: Position,
    /// As in Intel's driver, a fill's pattern of several bytes is kept until the host waits for the list itself.
    patterns: Vec<Counted>,
    _context: Arc<Context>,
    _counted: Counted,
}

impl List {
    fn note(&mut self, reads: Range<usize>, writes: Range<usize>) {
        self.last.number += 1;
        let Some(earlier) = &mut self.unordered else { return };
        let meet = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start) < a.end.min(b.end);
        let depends = |[read, written]: &[_; 2]| meet(written, &reads) || meet(written, &writes) || meet(read, &writes);
        require(!earlier.iter().any(depends), "nothing orders a command after one that it depends on");
        earlier.push([reads, writes]);
    }

    fn span(&self, rows: Rows, extent: Extent) -> (Range<usize>, bool) {
        require(!extent.is_empty(), "a command covers no memory");
        let range = rows.address..rows.address + rows.span(extent).unwrap_or_else(|| misuse("a box is too large"));
        let is_allocated = memory::check(&self.device, &range);
        (range, is_allocated)
    }

    unsafe fn wait(&mut self, count: u32, events: *mut ze_event_handle_t) -> Result<()> {
        self.note(0..0, 0..0);
        (0..count as usize).try_for_each(|index| {
            // SAFETY: the caller of the driver gives the events and their number.
            let event = handles::get::<Event>(unsafe { *events.add(index) });
            let mut state = event.state.lock();
            state.uses.add(&self.last);
            if state.signalled_by_host {
                return Ok(());
            }
            self.writes_host = self.last.clone();
            let signal = state.signal.as_ref().unwrap_or_else(|| misuse("a list waits for a signal not yet submitted"));
            self.queue.wait_for(&*signal.fence)
        })
    }

    unsafe fn copy(&mut self, copy: Copy, waits: u32, events: *mut ze_event_handle_t) -> Result<()> {
        // SAFETY: the events are those of the driver's caller.
        unsafe { self.wait(waits, events) }?;
        let [(reads, from_own), (writes, to_own)] = [copy.src, copy.dst].map(|side| self.span(side, copy.extent));
        let is_read_at_once = to_own && !from_own && waits == 0;
        require(!is_read_at_once || self.writes_host.is_over(), "a copy could read ordinary memory too early");
        self.note(reads, writes);
        if !to_own {
            self.writes_host = self.last.clone();
        }
        // SAFETY: the caller of the driver keeps both sides.
        unsafe { self.queue.submit(Op::Copy(&copy)) }
    }
}

/// `events` are a command's own signal and the number of its waits, which the driver has no need to support.
fn append(
    list: ze_command_list_handle_t,
    events: (ze_event_handle_t, u32),
    add: impl FnOnce(&mut List) -> Result<()>,
) -> ze_result_t {
    may_fail!();
    if events != (std::ptr::null_mut(), 0) {
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    }
    let list = handles::get::<Mutex<List>>(list);
    let mut list = list.try_lock().unwrap_or_else(|| misuse("two threads are using one list"));
    forward(|| add(&mut list))
}

pub unsafe extern "C" fn create(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    wanted: *const ze_command_queue_desc_t,
    out: *mut ze_command_list_handle_t,
) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointer is the caller's.
    let (wanted, device) = (unsafe { &*wanted }, handles::get::<Device>(device));
    require((wanted.ordinal, wanted.index) == (COMPUTE_GROUP, 0), "a list's engine cannot run kernels");
    // An old driver ignores flags that it does not know.
    let in_order = wanted.flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER != 0 && !is_old();
    forward(|| {
        let (queue, unordered) = (device.opencl()?.queue(0)?, (!in_order).then(Vec::new));
        let (last, writes_host, patterns) = Default::default();
        let (_context, _counted) = (handles::get(context), Counted::new());
        let list = List { queue, device, last, unordered, writes_host, patterns, _context, _counted };
        // SAFETY: the pointer is the caller's.
        unsafe { *out = handles::add(Mutex::new(list)) };
        Ok(())
    })
}

pub extern "C" fn reset(list: ze_command_list_handle_t) -> ze_result_t {
    let is_idle = handles::get::<Mutex<List>>(list).lock().last.is_over();
    require(is_idle, "a list was reset or destroyed that may still be running");
    ZE_RESULT_SUCCESS
}

pub extern "C" fn destroy(list: ze_command_list_handle_t) -> ze_result_t {
    reset(list);
    handles::remove::<Mutex<List>>(list);
    ZE_RESULT_SUCCESS
}

/// Only a look at the list is supported.
pub extern "C" fn synchronize(list: ze_command_list_handle_t, timeout: u64) -> ze_result_t {
    require(!is_old() && timeout == 0, "that wait for a list is not supported");
    let list = handles::get::<Mutex<List>>(list);
    let mut list = list.lock();
    if !list.last.is_over() {
        return ZE_RESULT_NOT_READY;
    }
    list.patterns.clear();
    ZE_RESULT_SUCCESS
}

pub extern "C" fn barrier(
    list: ze_command_list_handle_t,
    signal: ze_event_handle_t,
    waits: u32,
    _: *mut ze_event_handle_t,
) -> ze_result_t {
    append(list, (signal, waits), |list| {
        list.note(0..0, 0..0);
        list.unordered.iter_mut().for_each(Vec::clear);
        Ok(())
    })
}

pub unsafe extern "C" fn copy(
    list: ze_command_list_handle_t,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    signal: ze_event_handle_t,
    waits: u32,
    events: *mut ze_event_handle_t,
) -> ze_result_t {
    let copy = Copy::linear(dst as usize, src as usize, size);
    // SAFETY: the caller keeps both sides, and gives the events.
    append(list, (signal, 0), |list| unsafe { list.copy(copy, waits, events) })
}

pub unsafe extern "C" fn copy_region(
    list: ze_command_list_handle_t,
    dst: *mut c_void,
    dst_region: *const ze_copy_region_t,
    dst_pitch: u32,
    dst_slice_pitch: u32,
    src: *const c_void,
    src_region: *const ze_copy_region_t,
    src_pitch: u32,
    src_slice_pitch: u32,
    signal: ze_event_handle_t,
    waits: u32,
    events: *mut ze_event_handle_t,
) -> ze_result_t {
    let side = |start: usize, region: &ze_copy_region_t, pitches: [u32; 2]| {
        let [pitch, slice_pitch] = pitches.map(|bytes| bytes as usize);
        let [x, y, z] = [region.originX, region.originY, region.originZ].map(|origin| origin as usize);
        let [width, height, depth] = [region.width, region.height, region.depth.max(1)].map(|size| size as usize);
        (Rows { address: start + x + y * pitch + z * slice_pitch, pitch, slice_pitch }, Extent { width, height, depth })
    };
    // SAFETY: the pointers are the caller's, who keeps both sides.
    unsafe {
        let (dst, extent) = side(dst as usize, &*dst_region, [dst_pitch, dst_slice_pitch]);
        let (src, other) = side(src as usize, &*src_region, [src_pitch, src_slice_pitch]);
        require(extent == other, "a copy's regions differ in size");
        append(list, (signal, 0), |list| list.copy(Copy { dst, src, extent, is_from_pageable: false }, waits, events))
    }
}

pub unsafe extern "C" fn fill(
    list: ze_command_list_handle_t,
    dst: *mut c_void,
    pattern: *const c_void,
    bytes: usize,
    size: usize,
    signal: ze_event_handle_t,
    waits: u32,
    _: *mut ze_event_handle_t,
) -> ze_result_t {
    require([1, 2, 4].contains(&bytes) && size.is_multiple_of(bytes), "a fill's pattern does not suit it");
    let mut value = [0; 4];
    // SAFETY: the caller gives the pattern and its size.
    unsafe { value.as_mut_ptr().copy_from(pattern.cast::<u8>(), bytes) };
    let fill = Fill { pattern: Pattern { value: u32::from_le_bytes(value), bytes }, ..Fill::zeros(dst as usize, size) };
    append(list, (signal, waits), |list| {
        let (writes, is_allocated) = list.span(fill.dst, fill.extent);
        require(is_allocated, "a fill is of memory that the driver did not allocate");
        list.note(0..0, writes);
        list.patterns.extend((bytes > 1).then(Counted::new));
        // SAFETY: the caller keeps the memory.
        unsafe { list.queue.submit(Op::Fill(&fill)) }
    })
}

pub unsafe extern "C" fn upload(
    list: ze_command_list_handle_t,
    image: ze_image_handle_t,
    src: *const c_void,
    region: *const ze_image_region_t,
    signal: ze_event_handle_t,
    waits: u32,
    _: *mut ze_event_handle_t,
) -> ze_result_t {
    // SAFETY: the pointer is the caller's.
    let (image, ze_image_region_t { originX, originY, originZ, width, height, depth }) =
        (handles::get::<Image>(image), unsafe { *region });
    let [origin, extent] = [[originX, originY, originZ], [width, height, depth]].map(|all| all.map(|one| one as usize));
    require((0..3).all(|axis| origin[axis] + extent[axis] <= image.layout.extent[axis]), "a copy runs past its image");
    let bytes = Extent::linear(extent.iter().product::<usize>() * image.layout.ty.texel_bytes());
    append(list, (signal, waits), |list| {
        let (reads, is_allocated) = list.span(Rows::dense(src as usize, bytes), bytes);
        require(is_allocated, "a copy to an image from ordinary memory is not supported");
        list.note(reads, 0..0);
        image.uses.lock().add(&list.last);
        // SAFETY: the caller keeps the image and the source.
        unsafe { list.queue.submit(Op::Upload(&image.opencl, &[Patch { src: src as usize, origin, extent }])) }
    })
}

pub unsafe extern "C" fn launch(
    list: ze_command_list_handle_t,
    kernel: ze_kernel_handle_t,
    groups: *const ze_group_count_t,
    signal: ze_event_handle_t,
    waits: u32,
    _: *mut ze_event_handle_t,
) -> ze_result_t {
    // SAFETY: the pointer is the caller's.
    let ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z } = unsafe { *groups };
    let kernel = handles::get::<Kernel>(kernel);
    let mut settings = kernel.settings();
    let unmoved = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
    require(settings.indirect_access & unmoved == unmoved, "a kernel may not reach all kinds of memory");
    memory::migrate(&settings.parameter, settings.indirect_access & ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED != 0);
    append(list, (signal, waits), |list| {
        list.note(EVERYTHING, EVERYTHING);
        settings.launches.add(&list.last);
        let used = |&handle: &usize| {
            let image = handles::get::<Image>(handle as ze_image_handle_t);
            image.uses.lock().add(&list.last);
            // OpenCL finds the sampler in the kernel.
            Sampled { image: image.opencl.clone(), sampler: Sampler { is_linear: false, repeats: false } }
        };
        let images: Vec<_> = settings.images.values().map(used).collect();
        let dispatch = Dispatch {
            kernel: &*kernel.module.code,
            parameter: &settings.parameter,
            local_bytes: settings.local_bytes,
            images: &images,
            addresses: rosehip_backend::Addresses { are_loaded: true, are_stored: true },
            groups: [x, y, z],
            group_size: settings.group_size,
        };
        // SAFETY: the caller keeps all that the kernel reaches.
        unsafe { list.queue.submit(Op::Dispatch(dispatch)) }
    })
}

pub extern "C" fn timestamp(
    list: ze_command_list_handle_t,
    dst: *mut u64,
    event: ze_event_handle_t,
    waits: u32,
    _: *mut ze_event_handle_t,
) -> ze_result_t {
    let (event, timestamp) = (handles::get::<Event>(event), dst as usize);
    append(list, (std::ptr::null_mut(), waits), |list| {
        let is_allocated = memory::check(&list.device, &(timestamp..timestamp + size_of::<u64>()));
        require(is_allocated && dst.is_aligned(), "a timestamp's place is not aligned memory of the driver's");
        list.note(EVERYTHING, EVERYTHING);
        let mut state = event.state.lock();
        require(state.signal.is_none(), "an event was signalled again without a reset");
        state.signal = Some(Signal { fence: list.queue.signal()?, position: list.last.clone(), timestamp });
        state.uses.add(&list.last);
        Ok(())
    })
}

pub unsafe extern "C" fn wait(
    list: ze_command_list_handle_t,
    count: u32,
    events: *mut ze_event_handle_t,
) -> ze_result_t {
    // SAFETY: the caller gives the events and their number.
    append(list, (std::ptr::null_mut(), 0), |list| unsafe { list.wait(count, events) })
}
