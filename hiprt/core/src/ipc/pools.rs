//! Pools. Each allocation is shared as one from `hipMalloc` is, so a pool's own file only says which pool it is.

use super::memory;
use crate::device::Device;
use crate::exchange::{Handle, POOL, system_error};
use crate::memory::{Allocation, duplicate};
use crate::pool::{Loan, Pool, Sharing};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::host::blank_file;
use std::os::fd::IntoRawFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

fn require_sharing(device: &Device) -> Result {
    if device.properties().shares_memory {
        return Ok(());
    }
    Err(Error::loud(hipErrorNotSupported, "the device's driver cannot share its memory with other processes"))
}

fn number(pool: &Pool) -> Result<u64> {
    let Sharing::Exportable(number) = pool.sharing else {
        return Err(Error::invalid("the pool was not made to be shared"));
    };
    require_sharing(pool.device).map(|()| number)
}

/// Returns a descriptor for the program to close.
pub fn export_pool(pool: &Pool) -> Result<c_int> {
    let contents = [POOL, number(pool)?];
    let file = blank_file(0).map_err(system_error)?;
    file.write_all_at(bytemuck::bytes_of(&contents), 0).map_err(system_error)?;
    Ok(file.into_raw_fd())
}

pub fn import_pool(device: &'static Device, descriptor: c_int) -> Result<Arc<Pool>> {
    require_sharing(device)?;
    let mut contents = [0; 2];
    let read = duplicate(descriptor)?.read_exact_at(bytemuck::bytes_of_mut(&mut contents), 0);
    ensure!(read.is_ok() && contents[0] == POOL, "the file is not an exported pool");
    Ok(Pool::new(device, 0, Sharing::Imported(contents[1])))
}

pub fn export_pointer(address: usize) -> Result<hipMemPoolPtrExportData> {
    let found = Allocation::get(address)?;
    let Loan { pool, block } = found.lender().ok_or(Error::invalid("the memory is not from a pool"))?;
    let number = number(pool)?;
    let whole = block.lock().as_ref().map(|block| block.in_driver());
    let name = memory::offer(&found, whole.ok_or(Error::invalid("another thread has freed the memory"))?)?;
    let handle = Handle { tag: POOL, name, offset: (address - found.base) as u64, pool: number };
    Ok(hipMemPoolPtrExportData { reserved: bytemuck::cast(handle.encode()) })
}

pub fn import_pointer(pool: &Pool, data: hipMemPoolPtrExportData) -> Result<usize> {
    let handle = Handle::decode(bytemuck::cast(data.reserved), POOL)?;
    ensure!(
        pool.sharing == Sharing::Imported(handle.pool),
        "the pool was not imported from the one that has the memory"
    );
    memory::open(pool.device, handle)
}
