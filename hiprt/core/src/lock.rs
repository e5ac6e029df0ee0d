//! Locks with ranks. A thread takes them only in rising order of rank, so no two threads can wait for each other's.
//!
//! Unit tests and the feature `check-locks` check that at each acquisition. Any other build has plain locks.
//!
//! No lock is held across a kernel's build, a user's callback, or a wait that the program asked for. Three are held across
//! other waits, none of which needs a lock to end:
//!
//! - A stream's, while it reads its kernels' reports from the device, and while a driver that lends memory runs a kernel.
//! - `DIRECT_WRITES`, shared, across a copy.
//! - All of those in `stream::pause`, which takes them against the order and gives up at a deadline. An attempt that can
//!   give up cannot deadlock, so it is not checked.

use parking_lot::lock_api::{self, GuardNoSend, RawMutex, RawMutexTimed, RawRwLock, RawRwLockTimed};
use std::cell::Cell;
use std::time::{Duration, Instant};

pub type Mutex<T, const RANK: u8> = lock_api::Mutex<Ranked<parking_lot::RawMutex, RANK>, T>;
pub type MutexGuard<'a, T, const RANK: u8> = lock_api::MutexGuard<'a, Ranked<parking_lot::RawMutex, RANK>, T>;
pub type RwLock<T, const RANK: u8> = lock_api::RwLock<Ranked<parking_lot::RawRwLock, RANK>, T>;

const IS_CHECKED: bool = cfg!(any(test, feature = "check-locks"));

macro_rules! ranks {
    ($($name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Order { $($name,)* }
        $(pub const $name: u8 = Order::$name as u8;)*
        const NAMES: &[&str] = &[$(stringify!($name),)*];
    };
}

// The outermost first, which is mostly the order of the layers from the top.
ranks! {
    RTC_PROGRAM,
    OPENED_MEMORY,
    IMPORTS,
    POOL_CHOICE,
    POOL,
    CAPTURE,
    PLAN,
    GRAPH,
    NODE,
    GRAPH_MEMORY,
    STREAM,
    MODULE_FUNCTIONS,
    REGISTRY,
    MANAGED_VARIABLES,
    KERNEL_HEAP,
    IDLE_SCRATCH,
    ADDRESS_SPACE,
    ALLOCATIONS,
    TRACKED,
    HEAP,
    DIRECT_WRITES,
    TRACED_WORK,
    // Nothing is taken under one of these.
    LEAF,
}

thread_local! {
    /// A bit for the rank of each lock that this thread holds.
    static HELD: Cell<u32> = const { Cell::new(0) };
}

pub struct Ranked<Raw, const RANK: u8>(Raw);

#[inline(always)]
fn enter(rank: u8) {
    if IS_CHECKED {
        let held = HELD.get();
        let name = |rank: u32| NAMES[rank as usize];
        assert!(held >> rank == 0, "{} is locked under {}", name(rank.into()), name(held.ilog2()));
        HELD.set(held | 1 << rank);
    }
}

#[inline(always)]
fn leave(rank: u8) {
    if IS_CHECKED {
        HELD.set(HELD.get() & !(1 << rank));
    }
}

// SAFETY: each method is the inner lock's.
unsafe impl<Raw: RawMutex, const RANK: u8> RawMutex for Ranked<Raw, RANK> {
    const INIT: Self = Self(Raw::INIT);
    type GuardMarker = GuardNoSend;

    #[inline]
    fn lock(&self) {
        enter(RANK);
        self.0.lock();
    }

    fn try_lock(&self) -> bool {
        self.0.try_lock()
    }

    #[inline]
    unsafe fn unlock(&self) {
        leave(RANK);
        // SAFETY: the caller holds the lock.
        unsafe { self.0.unlock() }
    }
}

// SAFETY: each method is the inner lock's.
unsafe impl<const RANK: u8> RawMutexTimed for Ranked<parking_lot::RawMutex, RANK> {
    type Duration = Duration;
    type Instant = Instant;

    fn try_lock_for(&self, timeout: Duration) -> bool {
        self.0.try_lock_for(timeout)
    }

    fn try_lock_until(&self, deadline: Instant) -> bool {
        self.0.try_lock_until(deadline)
    }
}

// SAFETY: each method is the inner lock's.
unsafe impl<Raw: RawRwLock, const RANK: u8> RawRwLock for Ranked<Raw, RANK> {
    const INIT: Self = Self(Raw::INIT);
    type GuardMarker = GuardNoSend;

    #[inline]
    fn lock_shared(&self) {
        enter(RANK);
        self.0.lock_shared();
    }

    fn try_lock_shared(&self) -> bool {
        self.0.try_lock_shared()
    }

    #[inline]
    unsafe fn unlock_shared(&self) {
        leave(RANK);
        // SAFETY: the caller holds the lock.
        unsafe { self.0.unlock_shared() }
    }

    #[inline]
    fn lock_exclusive(&self) {
        enter(RANK);
        self.0.lock_exclusive();
    }

    fn try_lock_exclusive(&self) -> bool {
        self.0.try_lock_exclusive()
    }

    #[inline]
    unsafe fn unlock_exclusive(&self) {
        leave(RANK);
        // SAFETY: the caller holds the lock.
        unsafe { self.0.unlock_exclusive() }
    }
}

// SAFETY: each method is the inner lock's.
unsafe impl<const RANK: u8> RawRwLockTimed for Ranked<parking_lot::RawRwLock, RANK> {
    type Duration = Duration;
    type Instant = Instant;

    fn try_lock_shared_for(&self, timeout: Duration) -> bool {
        self.0.try_lock_shared_for(timeout)
    }

    fn try_lock_shared_until(&self, deadline: Instant) -> bool {
        self.0.try_lock_shared_until(deadline)
    }

    fn try_lock_exclusive_for(&self, timeout: Duration) -> bool {
        self.0.try_lock_exclusive_for(timeout)
    }

    fn try_lock_exclusive_until(&self, deadline: Instant) -> bool {
        self.0.try_lock_exclusive_until(deadline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_lock_no_longer_counts() {
        let (outer, inner) = (Mutex::<_, STREAM>::new(1), RwLock::<_, HEAP>::new(2));
        let nested = *outer.lock() + *inner.read();
        let inner_alone = *inner.write();
        assert_eq!((nested, inner_alone, *outer.lock()), (3, 2, 1));
    }

    #[test]
    #[should_panic = "STREAM is locked under HEAP"]
    fn the_wrong_order_is_caught_without_a_second_thread() {
        let (outer, inner) = (Mutex::<_, STREAM>::new(()), RwLock::<_, HEAP>::new(()));
        let _held = (inner.read(), outer.lock());
    }
}
