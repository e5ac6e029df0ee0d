//! Compiled programs on disk. An entry is named by the request, and lists every file that the compiler read or was.

use super::compile::compile;
use super::{Compiled, Outcome, Source, Tools};
use crate::disk::{self, Section};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The variables through which the environment changes what hipcc does.
const VARIABLES: [&str; 5] = ["HIPCC_COMPILE_FLAGS_APPEND", "ROSEHIP_CLANG", "CPATH", "CPLUS_INCLUDE_PATH", "PATH"];

#[derive(Serialize, Deserialize)]
struct Entry {
    files: Vec<(OsString, Stamp)>,
    compiled: Compiled,
}

type Stamp = (u64, u64, SystemTime);

fn stamp(path: impl AsRef<Path>) -> Option<Stamp> {
    let file = std::fs::metadata(path).ok()?;
    Some((file.ino(), file.len(), file.modified().ok()?))
}

fn place(tools: &Tools, source: &Source, options: &[&[u8]]) -> Option<disk::Entry> {
    let places = (tools.0.as_os_str(), std::env::current_dir().ok()?.into_os_string(), VARIABLES.map(std::env::var_os));
    let request = postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), source, options, places)).ok()?;
    let mentions = |word: &[u8]| request.windows(word.len()).any(|window| window == word);
    let repeatable = !mentions(b"__TIME") && !mentions(b"__DATE__") && !mentions(b"save-temps");
    disk::Entry::new(Section::Programs, blake3::hash(&request)).filter(|_| repeatable)
}

pub fn load_or_compile(tools: &Tools, source: &Source, options: &[&[u8]]) -> Outcome<Compiled> {
    let place = place(tools, source, options);
    let entry = place.as_ref().and_then(disk::Entry::read).and_then(|bytes| postcard::from_bytes::<Entry>(&bytes).ok());
    if let Some(entry) = entry.filter(|entry| entry.files.iter().all(|(file, then)| stamp(file) == Some(*then))) {
        log::debug!("loaded {} from the cache", String::from_utf8_lossy(&source.name));
        return Ok(entry.compiled);
    }
    let started = SystemTime::now();
    let (compiled, mut files) = compile(tools, source, options)?;
    files.extend([tools.hipcc(), tools.device_linker(), tools.0.join("lib/rosehip/device.bc")]);
    files.sort();
    files.dedup();
    // A file that changed while the compiler ran may have been read in either state.
    let settled = |file: PathBuf| stamp(&file).filter(|stamp| stamp.2 < started).map(|stamp| (file.into(), stamp));
    let (Some(place), Some(files)) = (place, files.into_iter().map(settled).collect()) else { return Ok(compiled) };
    let entry = Entry { files, compiled };
    place.write(|| postcard::to_stdvec(&entry).map_err(std::io::Error::other));
    Ok(entry.compiled)
}
