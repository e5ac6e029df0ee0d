//! A device's events, each with a place for a timestamp. They are made in pools and used again.

use crate::call::{Handle, Owned, call, check, structure};
use crate::device::Site;
use level_zero_sys::*;
use parking_lot::Mutex;
use rosehip_backend::Clock;
use rosehip_backend::{Error, MemoryKind, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};

const POOL_SIZE: usize = 256;

pub struct Events {
    stock: Mutex<Stock>,
    clock: Mutex<Option<Clock>>,
    pub site: Site,
}

#[derive(Default)]
struct Stock {
    pools: Vec<Pool>,
    /// Events that have been used, with their timestamps' addresses.
    idle: Vec<(Handle<_ze_event_handle_t>, usize)>,
    always_signalled: Option<Handle<_ze_event_handle_t>>,
}

impl Stock {
    fn make(&mut self, site: &Site) -> Result<(Handle<_ze_event_handle_t>, usize)> {
        if self.pools.last().is_none_or(|pool| pool.events.len() == POOL_SIZE) {
            self.pools.push(Pool::new(site)?);
        }
        let last = self.pools.len() - 1;
        self.pools[last].add()
    }
}

struct Pool {
    events: Vec<Owned<_ze_event_handle_t>>,
    pool: Owned<_ze_event_pool_handle_t>,
    timestamps: usize,
    site: Site,
}

/// An event that starts unsignalled. It may be dropped once the device will neither signal it nor wait for it.
pub struct Event {
    handle: Handle<_ze_event_handle_t>,
    timestamp: usize,
    home: Arc<Events>,
}

impl Events {
    pub fn new(site: Site) -> Self {
        let clock = Mutex::new(Clock::new(site.facts.ticks_per_second, site.facts.timestamp_bits));
        Self { stock: Mutex::default(), clock, site }
    }

    pub fn take(self: &Arc<Self>) -> Result<Event> {
        let mut stock = self.stock.lock();
        let Some((handle, timestamp)) = stock.idle.pop() else {
            let (handle, timestamp) = stock.make(&self.site)?;
            return Ok(Event { handle, timestamp, home: self.clone() });
        };
        drop(stock);
        let event = Event { handle, timestamp, home: self.clone() };
        // SAFETY: nothing else has the event, on the host or on the device.
        unsafe { call!(self.site.loader(), zeEventHostReset(event.handle())) }?;
        Ok(event)
    }

    /// An event that a command can wait for at no cost. It lives as long as this.
    pub fn always_signalled(&self) -> Result<ze_event_handle_t> {
        let mut stock = self.stock.lock();
        if let Some(event) = &stock.always_signalled {
            return Ok(event.0);
        }
        let (event, _) = stock.make(&self.site)?;
        // SAFETY: the event is live, and nothing else has it.
        unsafe { call!(self.site.loader(), zeEventHostSignal(event.0)) }?;
        Ok(stock.always_signalled.insert(event).0)
    }
}

impl Pool {
    fn new(site: &Site) -> Result<Self> {
        let (loader, mut device) = (site.loader(), site.device());
        let wanted = structure!(
            ze_event_pool_desc_t,
            ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
            flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
            count: POOL_SIZE as u32
        );
        // SAFETY: the context and the device are live, and the two functions are a pair.
        let pool = unsafe {
            Owned::new(loader.zeEventPoolDestroy, |out| {
                call!(loader, zeEventPoolCreate(site.context(), &wanted, 1, &mut device, out))
            })
        }?;
        let timestamps = site.allocate(MemoryKind::Host, POOL_SIZE * size_of::<u64>())?;
        Ok(Self { events: Vec::new(), pool, timestamps, site: site.clone() })
    }

    fn add(&mut self) -> Result<(Handle<_ze_event_handle_t>, usize)> {
        let (loader, index) = (self.site.loader(), self.events.len());
        // The scope makes all that was written before the signal visible to the host.
        let wanted = structure!(
            ze_event_desc_t,
            ZE_STRUCTURE_TYPE_EVENT_DESC,
            index: index as u32,
            signal: ZE_EVENT_SCOPE_FLAG_HOST,
            wait: ZE_EVENT_SCOPE_FLAG_DEVICE
        );
        // SAFETY: the pool is live and has room, and the two functions are a pair.
        let event = unsafe {
            Owned::new(loader.zeEventDestroy, |out| call!(loader, zeEventCreate(self.pool.get(), &wanted, out)))
        }?;
        let handle = Handle(event.get());
        self.events.push(event);
        Ok((handle, self.timestamps + index * size_of::<u64>()))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: every event keeps its pool alive until the device has finished with it.
        unsafe { self.site.free(self.timestamps) }
    }
}

impl Event {
    pub fn handle(&self) -> ze_event_handle_t {
        self.handle.0
    }

    pub fn timestamp_address(&self) -> *mut u64 {
        self.timestamp as *mut u64
    }

    /// Whether the event is signalled, after waiting up to `patience` for that.
    pub fn is_signalled(&self, patience: Duration) -> Result<bool> {
        let loader = self.home.site.loader();
        // SAFETY: the event is live, and any number of threads may ask about it.
        let result = unsafe {
            match patience.as_nanos() as u64 {
                0 => loader.zeEventQueryStatus(self.handle()),
                timeout => loader.zeEventHostSynchronize(self.handle(), timeout),
            }
        };
        if result == ZE_RESULT_NOT_READY { Ok(false) } else { check(result, "waiting for the device").map(|()| true) }
    }

    /// When the event was signalled, which it has been. By the host's clock that was at `about`.
    pub fn nanoseconds(&self, about: Instant) -> Result<u64> {
        // SAFETY: the address is aligned, and lies in the pool's host memory.
        let timestamp = unsafe { self.timestamp_address().read_volatile() };
        let time = self.home.clock.lock().as_mut().map(|clock| clock.nanoseconds(timestamp, about));
        time.ok_or_else(|| Error::Unsupported("the device has no timer".into()))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.home.stock.lock().idle.push((Handle(self.handle()), self.timestamp));
    }
}
