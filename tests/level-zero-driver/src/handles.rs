//! Handles are numbers that are never used again, so a stale one is always caught.

use crate::misuse;
use parking_lot::RwLock;
use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LIVE: RwLock<BTreeMap<usize, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());
static NEXT: AtomicUsize = AtomicUsize::new(1);

pub fn add<H>(object: impl Any + Send + Sync) -> *mut H {
    let handle = NEXT.fetch_add(1, Relaxed);
    LIVE.write().insert(handle, Arc::new(object));
    handle as *mut H
}

pub fn get<T: Any + Send + Sync>(handle: *mut impl Sized) -> Arc<T> {
    let object = LIVE.read().get(&(handle as usize)).cloned();
    object.and_then(|object| object.downcast().ok()).unwrap_or_else(|| misuse(&format!("no live {}", type_name::<T>())))
}

/// Whatever is made from an object holds a reference to it, as does a call in progress.
pub fn remove<T: Any + Send + Sync>(handle: *mut impl Sized) -> T {
    let object = get::<T>(handle);
    LIVE.write().remove(&(handle as usize));
    Arc::into_inner(object).unwrap_or_else(|| misuse(&format!("a {} was destroyed while in use", type_name::<T>())))
}
