//! Built kernels on disk. An entry is the driver's binary, named by all that it was built from.

use crate::device::Device;
use crate::disk::{Entry, Section};
use crate::{Result, trace};
use rosehip_backend::Kernel;
use rosehip_image::launch::ENTRY_POINT;
use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// A build that takes longer says so on a terminal.
const SLOW_BUILD: Duration = Duration::from_secs(2);

pub fn load_or_build(device: &Device, spirv: &[u8], name: &str) -> Result<Box<dyn Kernel>> {
    let (driver, started) = (device.driver()?, Instant::now());
    let _span = trace::span("build", name);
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
    let notice =
        format!("rosehip: building {name:.200} for {}. Later runs will find it cached.\n", device.properties().name);
    let _watch = std::io::stderr()
        .is_terminal()
        .then(|| after(SLOW_BUILD, move || _ = std::io::stderr().write_all(notice.as_bytes())));
    let kernel = driver.build(spirv, ENTRY_POINT)?;
    if let Some(entry) = entry.filter(|_| kernel.is_worth_saving()) {
        entry.write(|| kernel.binary().map_err(std::io::Error::other));
    }
    log::info!("built {name} in {:.1?}", started.elapsed());
    Ok(kernel)
}

/// Runs `action` after `delay`, unless the result has been dropped by then.
fn after(delay: Duration, action: impl FnOnce() + Send + 'static) -> impl Sized {
    let (watch, dropped) = mpsc::channel::<()>();
    _ = std::thread::Builder::new().spawn(move || {
        if dropped.recv_timeout(delay) == Err(RecvTimeoutError::Timeout) {
            action();
        }
    });
    watch
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_comes_only_while_the_build_lasts() {
        let (said, heard) = mpsc::channel();
        let too_late = said.clone();
        drop(after(Duration::from_secs(3600), move || too_late.send("dropped").unwrap()));
        let _watch = after(Duration::ZERO, move || said.send("kept").unwrap());
        assert_eq!(Vec::from_iter(heard), ["kept"]);
    }
}
