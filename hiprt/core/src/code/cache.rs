//! Built kernels, and their entries on disk. An entry is named by all that it was made from, so a warm run lowers nothing.

use super::lowering::lower;
use crate::device::Device;
use crate::disk::{Entry, Section};
use crate::{Result, trace};
use rosehip_backend as backend;
use rosehip_codegen::{Refused, Target};
use rosehip_image::{Form, Image, Kernel};
use serde::{Deserialize, Serialize};
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// A build that takes longer says so on a terminal.
const SLOW_BUILD: Duration = Duration::from_secs(2);

pub(crate) type Code = Arc<Box<dyn backend::Kernel>>;

pub enum Outcome {
    Built(Form, Code),
    /// With the reason, as a clause.
    Refused(String),
}

#[derive(Serialize, Deserialize)]
enum Saved<'a> {
    Binary(Form, #[serde(with = "serde_bytes")] &'a [u8]),
    /// Where the driver's binary is not worth saving.
    Spirv(Form, #[serde(with = "serde_bytes")] &'a [u8]),
    Refused(&'a str),
}

impl Saved<'_> {
    fn encode(&self) -> io::Result<Vec<u8>> {
        postcard::to_stdvec(self).map_err(io::Error::other)
    }
}

pub struct Request<'a> {
    pub device: &'a Device,
    pub image: &'a Image<'a>,
    pub kernel: &'a Kernel<'a>,
    pub target: Target,
    /// What messages call it.
    pub name: &'a str,
}

impl Request<'_> {
    pub fn load_or_build(&self) -> Result<Outcome> {
        let name = self.name;
        self.device.driver()?;
        let started = Instant::now();
        let _span = trace::span("build", name);
        let entry = Entry::new(Section::Kernels, self.key()?);
        let contents = entry.as_ref().and_then(Entry::read);
        match contents.as_ref().and_then(|contents| postcard::from_bytes(contents).ok()).map(|saved| self.load(saved)) {
            Some(Ok(outcome)) => {
                log::debug!("loaded {name} from the cache in {:.1?}", started.elapsed());
                return Ok(outcome);
            }
            Some(Err(error)) => log::warn!("building {name} again, as its cached binary was refused: {}", error.reason),
            None => {}
        }
        let device = &self.device.properties().name;
        let notice = format!("rosehip: building {name:.200} for {device}. Later runs will find it cached.\n");
        let _watch = io::stderr()
            .is_terminal()
            .then(|| after(SLOW_BUILD, move || _ = io::stderr().write_all(notice.as_bytes())));
        self.build(entry, started)
    }

    fn key(&self) -> Result<blake3::Hash> {
        let driver = &self.device.properties().binary_identity;
        let all = (rosehip_codegen::BUILD, self.image.identity(self.kernel)?, self.target, driver);
        let mut key = blake3::Hasher::new_derive_key(concat!("rosehip ", env!("CARGO_PKG_VERSION")));
        postcard::to_io(&all, &mut key).map_err(rosehip_image::Error::from)?;
        Ok(key.finalize())
    }

    fn entry_point(&self) -> String {
        rosehip_codegen::entry_point(&self.kernel.name)
    }

    fn load(&self, saved: Saved<'_>) -> Result<Outcome> {
        let driver = self.device.driver()?;
        Ok(match saved {
            Saved::Binary(form, binary) => {
                // SAFETY: the entry's name says that this driver made it, and its checksum that it is whole.
                Outcome::Built(form, unsafe { driver.load(binary, &self.entry_point()) }?.into())
            }
            Saved::Spirv(form, spirv) => Outcome::Built(form, driver.build(spirv, &self.entry_point())?.into()),
            Saved::Refused(reason) => Outcome::Refused(reason.into()),
        })
    }

    fn build(&self, entry: Option<Entry>, started: Instant) -> Result<Outcome> {
        let (form, spirv) = match lower(self.image, self.kernel, &self.target)? {
            Ok(lowered) => lowered,
            Err(Refused(reason)) => {
                entry.inspect(|entry| entry.write(|| Saved::Refused(&reason).encode()));
                return Ok(Outcome::Refused(reason));
            }
        };
        log::debug!("lowered {} in {:.1?}", self.name, started.elapsed());
        let code = self.device.driver()?.build(&spirv, &self.entry_point())?;
        let contents = || match code.is_worth_saving() {
            true => Saved::Binary(form, &code.binary().map_err(io::Error::other)?).encode(),
            false => Saved::Spirv(form, &spirv).encode(),
        };
        entry.inspect(|entry| entry.write(contents));
        log::info!("built {} in {:.1?}", self.name, started.elapsed());
        Ok(Outcome::Built(form, code.into()))
    }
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
