//! An immediate command list that runs its commands in order, and keeps alive what they use.
//!
//! A driver counts no references. An event must outlive the command that signals it and every command that waits for
//! it, and a kernel its launches, so the list keeps each until one of its own later events is seen to be signalled.

use crate::call::{Owned, call, structure};
use crate::device::Site;
use crate::events::Events;
use crate::fence::Point;
use crate::image::Image;
use crate::kernel::Kernel;
use level_zero_sys::*;
use rosehip_backend::{self as backend, Copy, Dispatch, Extent, Fill, Patch, Pattern, Result, Rows, own};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

/// The most bytes that one command spans. A region's sizes have 32 bits, as do some of the offsets in drivers' kernels.
const PIECE_BYTES: usize = 1 << 30;

type Used = Vec<Arc<dyn Send + Sync>>;

pub struct List {
    raw: ManuallyDrop<Owned<_ze_command_list_handle_t>>,
    /// What the commands since the last signal use.
    used: Used,
    /// Each signal that has not been seen complete, with what the commands before it use.
    in_flight: VecDeque<(Arc<Point>, Used)>,
    /// There are commands after the last signal.
    has_tail: bool,
    /// The list is not in order, and has commands after its last barrier.
    needs_barrier: bool,
    /// The driver may still hold the pattern of a fill.
    has_patterns: bool,
    events: Arc<Events>,
}

impl List {
    pub fn new(events: Arc<Events>, priority: i32) -> Result<Self> {
        let (site, loader) = (&events.site, events.site.loader());
        let wanted = structure!(
            ze_command_queue_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
            ordinal: site.facts.engine_group,
            flags: if site.facts.driver.orders_lists { ZE_COMMAND_QUEUE_FLAG_IN_ORDER } else { 0 },
            mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            priority: match priority {
                ..0 => ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH,
                0 => ZE_COMMAND_QUEUE_PRIORITY_NORMAL,
                1.. => ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW,
            }
        );
        // SAFETY: the context and the device are live, and no other thread has the new list.
        let raw = unsafe {
            let raw = Owned::new(loader.zeCommandListDestroy, |out| {
                call!(loader, zeCommandListCreateImmediate(site.context(), site.device(), &wanted, out))
            })?;
            // The loader's check of lifetimes takes a list that was never reset to be closed.
            if std::env::var_os("ZE_ENABLE_HANDLE_LIFETIME").is_some() {
                call!(loader, zeCommandListReset(raw.get()))?;
            }
            ManuallyDrop::new(raw)
        };
        let (used, in_flight) = Default::default();
        Ok(Self { raw, used, in_flight, has_tail: false, needs_barrier: false, has_patterns: false, events })
    }

    /// Runs `append`, whose commands start after all earlier ones complete.
    fn in_order(&mut self, append: impl FnOnce(&Site, ze_command_list_handle_t) -> Result<()>) -> Result<()> {
        let (site, list) = (&self.events.site, self.raw.get());
        self.has_tail = true;
        if self.needs_barrier {
            // SAFETY: no other thread has the list, and no events are passed.
            unsafe { call!(site.loader(), zeCommandListAppendBarrier(list, null_mut(), 0, null_mut())) }?;
        }
        self.needs_barrier = !site.facts.driver.orders_lists;
        append(site, list)
    }

    fn is_idle(&self) -> bool {
        !self.has_tail && self.in_flight.is_empty()
    }

    /// # Safety
    /// Both sides stay valid until the copy completes.
    pub unsafe fn copy(&mut self, copy: &Copy) -> Result<()> {
        // Intel's driver may read ordinary host memory as it appends a copy that waits for no event, though earlier
        // commands have yet to write that memory.
        let may_be_early = !self.is_idle() && !self.events.site.knows(copy.src.address);
        let mut event = may_be_early.then(|| self.events.always_signalled()).transpose()?;
        let waits = event.as_mut().map_or((0, null_mut()), |event| (1, std::ptr::from_mut(event)));
        self.in_order(|site, list| {
            if suits_regions(site, copy) {
                // SAFETY: the caller vouches for the box.
                let append = |slice| unsafe { copy_slice(site, list, copy, slice, waits) };
                return (0..copy.extent.depth).try_for_each(append);
            }
            for (dst, src, size) in copy.runs() {
                for (offset, size) in pieces(size) {
                    let (dst, src, none) = ((dst + offset) as *mut _, (src + offset) as *const _, null_mut());
                    // SAFETY: the piece lies within the box that the caller vouches for.
                    unsafe {
                        call!(
                            site.loader(),
                            zeCommandListAppendMemoryCopy(list, dst, src, size, none, waits.0, waits.1)
                        )
                    }?;
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// The box stays valid until the fill completes.
    pub unsafe fn fill(&mut self, fill: &Fill) -> Result<()> {
        let bytes = fill.pattern.value.to_le_bytes();
        let (pattern, width) = (bytes.as_ptr().cast(), shortest_period(fill.pattern));
        self.has_patterns |= width > 1;
        self.in_order(|site, list| {
            for (dst, size) in fill.runs() {
                for (offset, size) in pieces(size) {
                    let (loader, dst, none) = (site.loader(), (dst + offset) as *mut _, null_mut());
                    // SAFETY: the caller vouches for the box, and the driver copies the pattern before it returns.
                    unsafe {
                        call!(
                            loader,
                            zeCommandListAppendMemoryFill(list, dst, pattern, width, size, none, 0, null_mut())
                        )
                    }?;
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// The image and the sources stay valid until the copies complete.
    pub unsafe fn upload(&mut self, image: &dyn backend::Image, patches: &[Patch]) -> Result<()> {
        let image = own::<Image>(image)?;
        // SAFETY: no other thread has the list, and the caller vouches for the rest.
        self.in_order(|_, list| patches.iter().try_for_each(|patch| unsafe { image.append(list, patch) }))
    }

    /// # Safety
    /// All that the kernel reaches stays alive until it completes.
    pub unsafe fn dispatch(&mut self, dispatch: Dispatch<'_>) -> Result<()> {
        let code = &own::<Kernel>(dispatch.kernel)?.0;
        if !self.used.last().is_some_and(|last| std::ptr::addr_eq(Arc::as_ptr(last), Arc::as_ptr(code))) {
            self.used.push(code.clone());
        }
        // SAFETY: no other thread has the list, which keeps the code, and the caller keeps the rest.
        self.in_order(|_, list| unsafe { code.append(list, dispatch) })
    }

    /// Has the device note the time and signal a point, after all earlier commands.
    pub fn signal(&mut self) -> Result<Arc<Point>> {
        self.retire();
        let point = Arc::new(Point::new(self.events.take()?));
        let (timestamp, event) = (point.event.timestamp_address(), point.event.handle());
        // SAFETY: no other thread has the list, which keeps the event and its timestamp until it is signalled.
        self.in_order(|site, list| unsafe {
            call!(site.loader(), zeCommandListAppendWriteGlobalTimestamp(list, timestamp, event, 0, null_mut()))
        })?;
        self.in_flight.push_back((point.clone(), std::mem::take(&mut self.used)));
        self.has_tail = false;
        Ok(point)
    }

    /// A point after all the commands so far, unless they are known to be complete.
    pub fn end(&mut self) -> Result<Option<Arc<Point>>> {
        if self.has_tail {
            // Callers free what a command uses even if the wait for it fails, so one refusal must not end the wait.
            self.signal().or_else(|_| self.signal())?;
        }
        Ok(self.in_flight.back().map(|(point, _)| point.clone()))
    }

    /// Holds later commands back until the device reaches `point`.
    pub fn wait_for(&mut self, point: &Arc<Point>) -> Result<()> {
        if point.is_reached(Duration::ZERO)? {
            return Ok(());
        }
        self.used.push(point.clone());
        let mut event = point.event.handle();
        // SAFETY: no other thread has the list, which keeps the event until it has passed this command.
        self.in_order(|site, list| unsafe {
            call!(site.loader(), zeCommandListAppendWaitOnEvents(list, 1, &mut event))
        })
    }

    /// Lets go of all that completed commands used.
    pub fn retire(&mut self) {
        while self.in_flight.pop_front_if(|(point, _)| point.is_reached(Duration::ZERO).unwrap_or(false)).is_some() {}
        // Intel's driver keeps the pattern of each fill until the host waits for the list itself.
        if self.has_patterns
            && self.is_idle()
            && let Some(synchronize) = self.events.site.facts.driver.synchronize_list
        {
            // SAFETY: the list is live and immediate, and this only looks at it.
            self.has_patterns = unsafe { synchronize(self.raw.get(), 0) } == ZE_RESULT_NOT_READY;
        }
    }
}

impl Drop for List {
    fn drop(&mut self) {
        match self.end().and_then(|end| end.map_or(Ok(()), |point| point.reach())) {
            // SAFETY: the device has finished with the list, and nothing uses the field after this.
            Ok(()) => unsafe { ManuallyDrop::drop(&mut self.raw) },
            Err(error) => {
                log::warn!("a queue is left behind, as its last work may not have completed: {error}");
                std::mem::forget((std::mem::take(&mut self.used), std::mem::take(&mut self.in_flight)));
            }
        }
    }
}

/// The offset and size of each command that covers `size` bytes.
fn pieces(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).step_by(PIECE_BYTES).map(move |offset| (offset, PIECE_BYTES.min(size - offset)))
}

/// Intel's driver allocates memory for each fill with a pattern of several bytes.
fn shortest_period(pattern: Pattern) -> usize {
    let bytes = pattern.value.to_le_bytes();
    if bytes[..pattern.bytes].iter().all(|&byte| byte == bytes[0]) { 1 } else { pattern.bytes }
}

/// Whether a command for each slice can replace one for each row. Intel's driver of 2022 pins too little of ordinary
/// host memory whose rows have gaps, so that goes row by row.
fn suits_regions(site: &Site, copy: &Copy) -> bool {
    let slice = Extent { depth: 1, ..copy.extent };
    let suits = |side: Rows| {
        side.pitch >= slice.width
            && side.span(slice).is_some_and(|span| span <= PIECE_BYTES)
            && (side.pitch == slice.width || site.knows(side.address))
    };
    copy.runs().len() > copy.extent.depth && suits(copy.dst) && suits(copy.src)
}

/// # Safety
/// No other thread is using `list`, `copy` suits regions, and both its sides stay valid until it completes.
unsafe fn copy_slice(
    site: &Site,
    list: ze_command_list_handle_t,
    copy: &Copy,
    slice: usize,
    (count, events): (u32, *mut ze_event_handle_t),
) -> Result<()> {
    // A depth of zero means two dimensions.
    let (width, height) = (copy.extent.width as u32, copy.extent.height as u32);
    let region = &ze_copy_region_t { width, height, ..Default::default() };
    let [dst, src] = [copy.dst, copy.src].map(|side| (side.address + slice * side.slice_pitch) as *mut _);
    let [to, from] = [copy.dst, copy.src].map(|side| side.pitch as u32);
    // SAFETY: the slice lies within the box that the caller vouches for.
    unsafe {
        call!(
            site.loader(),
            zeCommandListAppendMemoryCopyRegion(
                list,
                dst,
                region,
                to,
                0,
                src,
                region,
                from,
                0,
                null_mut(),
                count,
                events
            )
        )
    }
}
