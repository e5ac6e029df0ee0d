//! An immediate command list that runs its commands in order, and keeps alive what they use.
//!
//! A driver counts no references. An event must outlive the command that signals it and every command that waits for
//! it, and a kernel its launches, so the list keeps each until one of its own later events is seen to be signalled.

use crate::call::{Owned, call, structure};
use crate::device::Site;
use crate::events::Events;
use crate::fence::Point;
use crate::kernel::{Code, Shape};
use level_zero_sys::*;
use rosehip_backend::{Copy, Extent, Fill, Pattern, Result, Rows};
use std::collections::VecDeque;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

/// The most bytes that one command spans. A region's sizes have 32 bits, as do some of the offsets in drivers' kernels.
const PIECE_BYTES: usize = 1 << 30;

type Used = Vec<Arc<dyn Send + Sync>>;

pub struct List {
    raw: Owned<_ze_command_list_handle_t>,
    /// What the commands since the last signal use.
    used: Used,
    /// Each signal that has not been seen complete, with what the commands before it use.
    in_flight: VecDeque<(Arc<Point>, Used)>,
    /// There are commands after the last signal.
    has_tail: bool,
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
            // The loader's check of lifetimes, if a user turns it on, takes a list that was never reset to be closed.
            call!(loader, zeCommandListReset(raw.get()))?;
            raw
        };
        Ok(Self { raw, used: Vec::new(), in_flight: VecDeque::new(), has_tail: false, events })
    }

    /// Runs `append`, and holds later commands back until those that it added complete.
    fn in_order(&mut self, append: impl FnOnce(&Site, ze_command_list_handle_t) -> Result<()>) -> Result<()> {
        let (site, list) = (&self.events.site, self.raw.get());
        self.has_tail = true;
        let result = append(site, list);
        if !site.facts.driver.orders_lists {
            // SAFETY: no other thread has the list, and no events are passed.
            unsafe { call!(site.loader(), zeCommandListAppendBarrier(list, null_mut(), 0, null_mut())) }?;
        }
        result
    }

    /// # Safety
    /// Both sides stay valid until the copy completes.
    pub unsafe fn copy(&mut self, copy: &Copy) -> Result<()> {
        self.in_order(|site, list| {
            if suits_regions(site, copy) {
                // SAFETY: the caller vouches for the box.
                return (0..copy.extent.depth).try_for_each(|slice| unsafe { copy_slice(site, list, copy, slice) });
            }
            for (dst, src, size) in copy.runs() {
                for (offset, size) in pieces(size) {
                    let (dst, src, none) = ((dst + offset) as *mut _, (src + offset) as *const _, null_mut());
                    // SAFETY: the piece lies within the box that the caller vouches for.
                    unsafe {
                        call!(site.loader(), zeCommandListAppendMemoryCopy(list, dst, src, size, none, 0, null_mut()))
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
    /// All that the kernel reaches stays alive until it completes.
    pub unsafe fn dispatch(&mut self, code: &Arc<Code>, parameter: &[u8], shape: Shape) -> Result<()> {
        if !self.used.last().is_some_and(|last| std::ptr::addr_eq(Arc::as_ptr(last), Arc::as_ptr(code))) {
            self.used.push(code.clone());
        }
        // SAFETY: no other thread has the list, which keeps the code, and the caller keeps the rest.
        self.in_order(|_, list| unsafe { code.append(list, parameter, shape) })
    }

    /// Has the device note the time and signal `point`, after all earlier commands.
    pub fn signal(&mut self, point: &Arc<Point>) -> Result<()> {
        self.retire();
        let (loader, list) = (self.events.site.loader(), self.raw.get());
        let (timestamp, event) = (point.event.timestamp_address(), point.event.handle());
        point.note_pending();
        // SAFETY: no other thread has the list, which keeps the event and its timestamp until it is signalled.
        unsafe { call!(loader, zeCommandListAppendWriteGlobalTimestamp(list, timestamp, event, 0, null_mut())) }?;
        self.in_flight.push_back((point.clone(), std::mem::take(&mut self.used)));
        let result = self.in_order(|_, _| Ok(()));
        self.has_tail = false;
        result
    }

    /// Holds later commands back until the device reaches `point`, which has been submitted.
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
    }

    fn drain(&mut self) -> Result<()> {
        if self.has_tail {
            self.signal(&Arc::new(Point::new(self.events.take()?)))?;
        }
        self.in_flight.iter().try_for_each(|(point, _)| point.reach())
    }
}

impl Drop for List {
    fn drop(&mut self) {
        if let Err(error) = self.drain() {
            log::warn!("a queue's last work may not have completed: {error}");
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
unsafe fn copy_slice(site: &Site, list: ze_command_list_handle_t, copy: &Copy, slice: usize) -> Result<()> {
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
                0,
                null_mut()
            )
        )
    }
}
