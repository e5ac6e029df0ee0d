//! What a program can ask about a pointer.

use super::{Allocation, Array, Kind, Owner};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use std::sync::atomic::Ordering::Relaxed;

impl Allocation {
    fn memory_type(&self) -> hipMemoryType {
        match self.kind {
            Kind::Pinned | Kind::Registered => hipMemoryTypeHost,
            Kind::Managed => hipMemoryTypeManaged,
            Kind::Device | Kind::Mapped => hipMemoryTypeDevice,
        }
    }

    fn host_address(&self, address: usize) -> Option<usize> {
        (self.memory_type() != hipMemoryTypeDevice).then_some(address)
    }
}

pub fn pointer_attributes(address: usize) -> hipPointerAttribute_t {
    let Some(found) = Allocation::find(address) else {
        return hipPointerAttribute_t { device: casts::INVALID_DEVICE, ..Default::default() };
    };
    hipPointerAttribute_t {
        type_: found.memory_type(),
        device: found.device.ordinal(),
        devicePointer: found.device_address(address).unwrap_or(0) as *mut c_void,
        hostPointer: found.host_address(address).unwrap_or(0) as *mut c_void,
        isManaged: (found.kind == Kind::Managed).into(),
        allocationFlags: found.flags,
    }
}

/// Writes one attribute, whose type depends on which it is. With `lenient`, one that a pointer lacks is zero.
pub fn pointer_attribute(out: Out<c_void>, attribute: hipPointer_attribute, address: usize, lenient: bool) -> Result {
    let found = Allocation::find(address);
    let found = found.as_deref();
    let lacking = || if lenient { Ok(0) } else { Err(Error::invalid("the pointer does not have that attribute")) };
    let word = |value: Option<usize>| out.cast().set(value.map_or_else(lacking, Ok)?);
    let int = |value: Option<usize>| out.cast().set(value.map_or_else(lacking, Ok)? as c_uint);
    match attribute {
        HIP_POINTER_ATTRIBUTE_CONTEXT => word(found.map(|found| found.device.context() as usize)),
        HIP_POINTER_ATTRIBUTE_DEVICE_POINTER => word(found.and_then(|found| found.device_address(address).ok())),
        HIP_POINTER_ATTRIBUTE_HOST_POINTER => word(found.and_then(|found| found.host_address(address))),
        HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR => word(found.map(|found| found.base)),
        HIP_POINTER_ATTRIBUTE_RANGE_SIZE => word(found.map(|found| found.size)),
        HIP_POINTER_ATTRIBUTE_BUFFER_ID => word(found.map(|found| found.id)),
        HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => word(found.map(|found| match &found.owner {
            Owner::Lent(lender) => lender.pool() as usize,
            _ => 0,
        })),
        HIP_POINTER_ATTRIBUTE_MEMORY_TYPE if Array::get(address as _).is_ok() => out.cast().set(hipMemoryTypeArray),
        HIP_POINTER_ATTRIBUTE_MEMORY_TYPE => int(found.map(|found| found.memory_type().0 as usize)),
        HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS => int(found.map(|found| found.synchronous.load(Relaxed).into())),
        HIP_POINTER_ATTRIBUTE_IS_MANAGED => int(found.map(|found| (found.kind == Kind::Managed).into())),
        HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL => int(found.map(|found| found.device.index)),
        HIP_POINTER_ATTRIBUTE_MAPPED => int(found.map(|_| 1)),
        HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS => int(found.map(|_| hipMemAccessFlagsProtReadWrite.0 as usize)),
        HIP_POINTER_ATTRIBUTE_P2P_TOKENS
        | HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE
        | HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES
        | HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE => {
            Err(Error::new(hipErrorNotSupported, "the attributes of sharing are not reported"))
        }
        _ => Err(Error::invalid("there is no such attribute")),
    }
}

pub fn set_pointer_attribute(value: In<c_void>, attribute: hipPointer_attribute, address: usize) -> Result {
    let value: c_uint = value.cast().get()?;
    ensure!(address != 0 && attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, "that attribute cannot be set");
    let found = Allocation::get(address).map_err(|error| error.with_code(hipErrorInvalidDevicePointer))?;
    found.synchronous.store(value != 0, Relaxed);
    Ok(())
}
