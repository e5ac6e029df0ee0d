//! Events and their pools. A timestamp is written only when the host sees its event, so reading one early shows.

use crate::devices::{Context, TICKS_PER_SECOND, TIMESTAMP_BITS};
use crate::faults::may_fail;
use crate::lists::{Position, Uses};
use crate::{forward, handles, misuse, require};
use level_zero_sys::*;
use parking_lot::Mutex;
use rosehip_backend::Fence;
use std::collections::BTreeSet;
use std::sync::Arc;

struct Pool {
    count: u32,
    taken: Mutex<BTreeSet<u32>>,
    _context: Arc<Context>,
}

pub struct Event {
    pool: Arc<Pool>,
    index: u32,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub signal: Option<Signal>,
    pub signalled_by_host: bool,
    pub uses: Uses,
}

#[derive(Clone)]
pub struct Signal {
    pub fence: Arc<dyn Fence>,
    pub position: Position,
    pub timestamp: usize,
}

pub unsafe extern "C" fn create_pool(
    context: ze_context_handle_t,
    wanted: *const ze_event_pool_desc_t,
    _: u32,
    _: *mut ze_device_handle_t,
    out: *mut ze_event_pool_handle_t,
) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointers are the caller's.
    unsafe {
        require((*wanted).flags == ZE_EVENT_POOL_FLAG_HOST_VISIBLE, "a pool's events are not for the host to see");
        *out = handles::add(Pool { count: (*wanted).count, taken: Mutex::default(), _context: handles::get(context) });
    }
    ZE_RESULT_SUCCESS
}

pub extern "C" fn destroy_pool(pool: ze_event_pool_handle_t) -> ze_result_t {
    handles::remove::<Pool>(pool);
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn create(
    pool: ze_event_pool_handle_t,
    wanted: *const ze_event_desc_t,
    out: *mut ze_event_handle_t,
) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointer is the caller's.
    let (pool, &ze_event_desc_t { index, signal, .. }) = (handles::get::<Pool>(pool), unsafe { &*wanted });
    require(index < pool.count && pool.taken.lock().insert(index), "an event's place in its pool is not free");
    require(signal & ZE_EVENT_SCOPE_FLAG_HOST != 0, "an event would not make earlier writes visible to the host");
    // SAFETY: the pointer is the caller's.
    unsafe { *out = handles::add(Event { pool, index, state: Mutex::default() }) };
    ZE_RESULT_SUCCESS
}

pub extern "C" fn destroy(event: ze_event_handle_t) -> ze_result_t {
    clear(event);
    let event = handles::remove::<Event>(event);
    event.pool.taken.lock().remove(&event.index);
    ZE_RESULT_SUCCESS
}

fn clear(event: ze_event_handle_t) {
    let earlier = std::mem::take(&mut *handles::get::<Event>(event).state.lock());
    require(earlier.uses.are_over(), "an event was reset or destroyed that a command may still use");
}

pub extern "C" fn reset(event: ze_event_handle_t) -> ze_result_t {
    may_fail!();
    clear(event);
    ZE_RESULT_SUCCESS
}

pub extern "C" fn signal(event: ze_event_handle_t) -> ze_result_t {
    may_fail!();
    handles::get::<Event>(event).state.lock().signalled_by_host = true;
    ZE_RESULT_SUCCESS
}

pub extern "C" fn query(event: ze_event_handle_t) -> ze_result_t {
    synchronize(event, 0)
}

/// OpenCL's waits have no limit, so any `timeout` but zero waits to the end.
pub extern "C" fn synchronize(event: ze_event_handle_t, timeout: u64) -> ze_result_t {
    let signal = handles::get::<Event>(event).state.lock().signal.clone();
    let signal = signal.unwrap_or_else(|| misuse("the host looked for a signal that was never submitted"));
    if crate::is_variant("hanging") {
        // Intel's driver looks for a hang after each half second of a wait.
        return if timeout < 500_000_000 { ZE_RESULT_NOT_READY } else { ZE_RESULT_ERROR_DEVICE_LOST };
    } else if timeout == 0 && signal.fence.is_complete().is_ok_and(|complete| !complete) {
        return ZE_RESULT_NOT_READY;
    }
    forward(|| {
        signal.fence.wait()?;
        let ticks = (u128::from(signal.fence.time()?) * u128::from(TICKS_PER_SECOND) / 1_000_000_000) as u64;
        // The bits that are not valid differ from one timestamp to the next.
        let noisy = ticks ^ signal.position.number << TIMESTAMP_BITS;
        // SAFETY: the address was checked when the timestamp was appended.
        unsafe { (signal.timestamp as *mut u64).write_volatile(noisy) };
        signal.position.note_complete();
        Ok(())
    })
}
