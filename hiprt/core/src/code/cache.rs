//! Built kernels on disk. An entry is a checksum and then the driver's binary, named by all that it was built from.

use crate::Result;
use crate::device::Device;
use etcetera::BaseStrategy;
use rosehip_backend::Kernel;
use rosehip_image::launch::ENTRY_POINT;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// An empty `ROSEHIP_CACHE_DIR` turns the cache off.
pub fn folder() -> Option<PathBuf> {
    match std::env::var_os("ROSEHIP_CACHE_DIR") {
        Some(folder) => (!folder.is_empty()).then(|| folder.into()),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("rosehip")),
    }
}

pub fn load_or_build(device: &Device, spirv: &[u8], name: &str) -> Result<Box<dyn Kernel>> {
    let (driver, started) = (device.driver()?, Instant::now());
    let mut key = blake3::Hasher::new_derive_key(concat!("rosehip ", env!("CARGO_PKG_VERSION")));
    key.update(blake3::hash(spirv).as_bytes()).update(device.properties().binary_identity.as_bytes());
    let path = folder().map(|folder| folder.join("kernels").join(key.finalize().to_string()));
    if let Some(binary) = path.as_deref().and_then(read) {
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
    if let Some(path) = path.filter(|_| kernel.is_worth_saving())
        && let Err(error) = write(&path, || kernel.binary().map_err(std::io::Error::other))
    {
        log::warn!("cannot write {}: {error}", path.display());
    }
    log::info!("built {name} in {:.1?}", started.elapsed());
    Ok(kernel)
}

pub fn read(path: &Path) -> Option<Vec<u8>> {
    let mut entry = std::fs::read(path).ok()?;
    let (checksum, binary) = entry.split_first_chunk::<{ blake3::OUT_LEN }>()?;
    (blake3::hash(binary) == *checksum).then(|| entry.split_off(blake3::OUT_LEN))
}

/// Another process sees the whole entry or none of it. Getting a binary can be slow, so that waits for a file.
pub fn write(path: &Path, binary: impl FnOnce() -> std::io::Result<Vec<u8>>) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let binary = binary()?;
    file.write_all(blake3::hash(&binary).as_bytes())?;
    file.write_all(&binary)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new folder/entry");
        write(&path, || Ok(b"binary".into())).unwrap();
        assert_eq!(read(&path).unwrap(), b"binary");
        let whole = std::fs::read(&path).unwrap();
        for damaged in [&whole[..whole.len() - 1], &whole[..3], &[&whole[..], b"x"].concat()] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(read(&path), None);
        }
    }
}
