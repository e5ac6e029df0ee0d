//! Keeps the clocks that kernels read up with real time, on devices whose memory the host can write while they run.
//!
//! A module's clock is a counter among its variables, which readings alone advance too slowly. See `bitcode/clock.cl`.

use crate::lock::{self, Mutex};
use crate::process;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Clocks tick while no kernel runs too, or a kernel's first reading would be stale. So this must not be short.
const TICK: Duration = Duration::from_millis(1);

/// `None` while there is no thread to advance them.
static CLOCKS: Mutex<Option<Vec<Clock>>, { lock::LEAF }> = Mutex::new(None);

struct Clock {
    address: usize,
    mhz: u64,
    /// What it was last brought up to, and when.
    last: (u64, Instant),
}

/// The clock stops ticking when this is dropped.
pub(super) struct Ticking(usize);

impl Ticking {
    /// # Safety
    /// The word at `address` is aligned, only used atomically by kernels, and outlives the result.
    pub unsafe fn start(address: usize, mhz: u32) -> std::io::Result<Self> {
        let mut clocks = CLOCKS.lock();
        if clocks.is_none() {
            std::thread::Builder::new().name("rosehip-clock".into()).spawn(run)?;
        }
        clocks.get_or_insert_default().push(Clock { address, mhz: mhz.into(), last: (0, Instant::now()) });
        Ok(Self(address))
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        CLOCKS.lock().iter_mut().for_each(|clocks| clocks.retain(|clock| clock.address != self.0));
    }
}

fn run() {
    loop {
        std::thread::sleep(TICK);
        let mut clocks = CLOCKS.lock();
        match &mut *clocks {
            Some(all) if !all.is_empty() && !process::is_ending() => all.iter_mut().for_each(Clock::advance),
            stopped => return *stopped = None,
        }
    }
}

impl Clock {
    fn advance(&mut self) {
        // SAFETY: a clock is listed only while its `Ticking` lives.
        let counter = unsafe { AtomicU64::from_ptr(self.address as *mut u64) };
        let ((cycles, then), now) = (self.last, Instant::now());
        // A reset of the device sets the counter back, and it goes on from there.
        self.last = (cycles.min(counter.load(Relaxed)) + (now - then).as_nanos() as u64 * self.mhz / 1000, now);
        counter.fetch_max(self.last.0, Relaxed);
    }
}
