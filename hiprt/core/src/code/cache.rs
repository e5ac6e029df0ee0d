//! Built kernels on disk. An entry is the driver's binary, named by all that it was built from.

use crate::Result;
use crate::device::Device;
use crate::disk::{Entry, Section};
use rosehip_backend::Kernel;
use rosehip_image::launch::ENTRY_POINT;
use std::time::Instant;

pub fn load_or_build(device: &Device, spirv: &[u8], name: &str) -> Result<Box<dyn Kernel>> {
    let (driver, started) = (device.driver()?, Instant::now());
    let mut key = blake3::Hasher::new_derive_key(concat!("rosehip ", env!("CARGO_PKG_VERSION")));
    key.update(blake3::hash(spirv).as_bytes()).update(device.properties().binary_identity.as_bytes());
    let entry = Entry::new(Section::Kernels, key.finalize());
    if let Some(binary) = entry.as_ref().and_then(Entry::read) {
        // SAFETY: the entry's name says that this driver made it, and its checksum that it is whole.
        match unsafe { driver.load(&binary, ENTRY_POINT) } {
            Ok(kernel) => {
                log::debug!("loaded {name} from the cache in {:.1?}", started.elapsed());
                return Ok(kernel);
            }
            Err(error) => log::warn!("building {name} again, as its cached binary was refused: {error}"),
        }
    }
    let kernel = driver.build(spirv, ENTRY_POINT)?;
    if let Some(entry) = entry.filter(|_| kernel.is_worth_saving()) {
        entry.write(|| kernel.binary().map_err(std::io::Error::other));
    }
    log::info!("built {name} in {:.1?}", started.elapsed());
    Ok(kernel)
}
