//! A program's own resources, counted so that they last as long as the graphs that use them.

use super::Graph;
use crate::handles::Table;
use crate::stream::HostCall;
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

static OBJECTS: Table<UserObject> = Table::new();

pub struct UserObject {
    handle: usize,
    count: AtomicU64,
    destructor: HostCall,
}

/// Some of an object's count, which is released when this is dropped.
pub(super) struct Reference {
    object: Arc<UserObject>,
    count: u64,
}

fn check(count: c_uint) -> Result<u64> {
    ensure!(count > 0 && count <= c_int::MAX as c_uint, "the count is not valid");
    Ok(count.into())
}

impl UserObject {
    pub fn create(destructor: HostCall, count: c_uint) -> Result<Arc<Self>> {
        let count = AtomicU64::new(check(count)?);
        Ok(OBJECTS.add(|handle| Self { handle, count, destructor }))
    }

    pub fn get(handle: hipUserObject_t) -> Result<Arc<Self>> {
        OBJECTS.get(handle as usize).ok_or(Error::invalid("that is not a live user object"))
    }

    pub fn handle(&self) -> hipUserObject_t {
        self.handle as hipUserObject_t
    }

    pub fn retain(&self, count: c_uint) -> Result {
        self.count.fetch_add(check(count)?, SeqCst);
        Ok(())
    }

    /// As on AMD's platform, releasing more than there is does nothing.
    pub fn release(&self, count: c_uint) -> Result {
        self.subtract(check(count)?);
        Ok(())
    }

    fn subtract(&self, count: u64) {
        if count > 0 && self.count.fetch_update(SeqCst, SeqCst, |held| held.checked_sub(count)) == Ok(count) {
            OBJECTS.remove(self.handle);
            self.destructor.run();
        }
    }
}

impl PartialEq for Reference {
    fn eq(&self, other: &Self) -> bool {
        self.object.handle == other.object.handle
    }
}

impl Clone for Reference {
    fn clone(&self) -> Self {
        self.object.count.fetch_add(self.count, SeqCst);
        Self { object: self.object.clone(), count: self.count }
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        self.object.subtract(self.count);
    }
}

impl Graph {
    /// With `moved`, the graph takes over the caller's count instead of adding to it.
    pub fn retain(&self, object: Arc<UserObject>, count: c_uint, moved: bool) -> Result {
        let count = check(count)?;
        let count = if moved { count.min(object.count.load(SeqCst)) } else { count };
        object.count.fetch_add(if moved { 0 } else { count }, SeqCst);
        self.contents.lock().references.push(Reference { object, count });
        Ok(())
    }

    pub fn release(&self, object: &UserObject, count: c_uint) -> Result {
        let wanted = check(count)?;
        let mut released = 0;
        self.contents.lock().references.retain_mut(|reference| {
            if reference.object.handle == object.handle {
                let part = reference.count.min(wanted - released);
                reference.count -= part;
                released += part;
            }
            reference.count > 0
        });
        object.subtract(released);
        Ok(())
    }
}
