//! Handles are integers that are never reused, so a stale or foreign one is an error and not a crash.

use crate::lock::{self, RwLock};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A number that is above every earlier one, and clear of HIP's special stream handles.
pub fn fresh() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(0x10, Ordering::Relaxed)
}

pub struct Table<T>(RwLock<FxHashMap<usize, Arc<T>>, { lock::LEAF }>);

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn insert(&self, handle: usize, object: Arc<T>) -> Arc<T> {
        self.0.write().insert(handle, object.clone());
        object
    }

    /// Makes an object that knows its own handle.
    pub fn add(&self, make: impl FnOnce(usize) -> T) -> Arc<T> {
        let handle = fresh();
        self.insert(handle, Arc::new(make(handle)))
    }

    pub fn get(&self, handle: usize) -> Option<Arc<T>> {
        self.0.read().get(&handle).cloned()
    }

    pub fn find_all(&self, wanted: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        self.0.read().values().filter(|object| wanted(object)).cloned().collect()
    }

    pub fn remove(&self, handle: usize) -> Option<Arc<T>> {
        self.0.write().remove(&handle)
    }

    /// Returns the removed objects, so that they are dropped after the lock is released.
    pub fn remove_where(&self, unwanted: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        self.0.write().extract_if(|_, object| unwanted(object)).map(|(_, object)| object).collect()
    }
}
