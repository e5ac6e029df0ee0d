//! Which allocations a kernel may get to, found as a conservative garbage collector would.
//!
//! It may get to those that its parameter points into. If it loads addresses, it may also get to those that are *exposed*.
//! Pinned memory becomes so once its address could lie in memory that kernels read: when that is among the bytes of a copy
//! to the device, or of another allocation that is lent, or is given to a kernel that may store it. Most pinned memory is
//! only ever copied, and so is never lent.

use super::{Allocation, Coarse};
use rosehip_backend::{Copy, Dispatch};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// More bytes than this are searched only for pointers that are aligned.
const CLOSELY_SEARCHED: usize = 64 << 10;

impl Coarse {
    /// Whether there is any pinned memory that has yet to be exposed.
    pub fn has_hidden(&self) -> bool {
        self.allocations.read().values().any(|allocation| !allocation.is_exposed.load(Relaxed))
    }

    /// Exposes what the source of a copy to the device points into.
    ///
    /// # Safety
    /// The source is the host's, and is valid.
    pub unsafe fn note_copy(&self, copy: &Copy) {
        if self.has_hidden() {
            let mapped = self.holding(copy.src.address);
            let _turn = mapped.as_ref().map(|allocation| allocation.turn.lock());
            for (dst, src, size) in copy.runs() {
                // SAFETY: the caller vouches for the source.
                self.expose(unsafe { std::slice::from_raw_parts(src as *const u8, size) }, dst);
            }
        }
    }

    pub fn is_upload(&self, copy: &Copy) -> bool {
        self.is_device_memory(copy.dst.address) && !self.is_device_memory(copy.src.address)
    }

    /// Kernels will find the bytes at `address`. Gives the allocations that were hidden until now.
    fn expose(&self, bytes: &[u8], address: usize) -> Vec<Arc<Allocation>> {
        let step = if bytes.len() <= CLOSELY_SEARCHED { 1 } else { size_of::<usize>() };
        let aligned = &bytes[address.next_multiple_of(step) - address..];
        let allocations = self.allocations.read();
        let pointed_to = allocations.pointed_to(aligned, step);
        pointed_to.filter(|allocation| !allocation.is_exposed.swap(true, Relaxed)).cloned().collect()
    }

    /// Whether a kernel may get to any allocation at all. That does not depend on what they hold.
    pub fn is_reached(&self, dispatch: &Dispatch<'_>) -> bool {
        !self.roots(dispatch).is_empty()
    }

    fn roots(&self, dispatch: &Dispatch<'_>) -> BTreeMap<usize, Arc<Allocation>> {
        let allocations = self.allocations.read();
        let exposed =
            allocations.values().filter(|found| dispatch.addresses.are_loaded && found.is_exposed.load(Relaxed));
        let roots = allocations.pointed_to(dispatch.parameter, 1).chain(exposed);
        roots.map(|allocation| (allocation.start, allocation.clone())).collect()
    }

    /// In the order of their addresses. No work of the kernel's queue may be left that could change them.
    pub fn reached(&self, dispatch: &Dispatch<'_>) -> Vec<Arc<Allocation>> {
        let addresses = dispatch.addresses;
        if addresses.are_stored {
            self.expose(dispatch.parameter, 0);
        }
        let mut reached = self.roots(dispatch);
        let mut pending: Vec<_> =
            reached.values().filter(|_| addresses.are_loaded || addresses.are_stored).cloned().collect();
        while let Some(allocation) = pending.pop().filter(|_| self.has_hidden()) {
            let _turn = allocation.turn.lock();
            if self.is_live(&allocation) {
                // SAFETY: the allocation is mapped, and stays so while its turn is held.
                let bytes = unsafe { std::slice::from_raw_parts(allocation.start as *const u8, allocation.size) };
                let found = self.expose(bytes, allocation.start).into_iter().filter(|_| addresses.are_loaded);
                pending.extend(found.filter(|found| reached.insert(found.start, found.clone()).is_none()));
            }
        }
        reached.into_values().collect()
    }
}
