//! Compiled programs on disk. An entry is named by the request, and lists all else that the result depends on.

use super::compile::{compile, trace};
use super::inputs::Inputs;
use super::{Compiled, Outcome, Source, Tools};
use crate::disk::{self, Section};
use serde::{Deserialize, Serialize};
use std::time::SystemTime;

/// The variables through which the environment changes what hipcc does.
const VARIABLES: [&str; 6] =
    ["HIPCC_COMPILE_FLAGS_APPEND", "ROSEHIP_CLANG", "CCC_OVERRIDE_OPTIONS", "CPATH", "CPLUS_INCLUDE_PATH", "PATH"];

#[derive(Serialize, Deserialize)]
struct Entry {
    inputs: Inputs,
    compiled: Compiled,
}

fn place(tools: &Tools, source: &Source, options: &[&[u8]]) -> Option<disk::Entry> {
    let places = (tools.0.as_os_str(), std::env::current_dir().ok()?.into_os_string(), VARIABLES.map(std::env::var_os));
    let versions = (env!("CARGO_PKG_VERSION"), rosehip_image::VERSION);
    let request = postcard::to_stdvec(&(versions, source, options, places)).ok()?;
    let writes_files = options.iter().any(|option| String::from_utf8_lossy(option).contains("save-temps"));
    disk::Entry::new(Section::Programs, blake3::hash(&request)).filter(|_| !writes_files)
}

pub fn load_or_compile(tools: &Tools, source: &Source, options: &[&[u8]]) -> Outcome<Compiled> {
    let place = place(tools, source, options);
    let entry = place.as_ref().and_then(disk::Entry::read).and_then(|bytes| postcard::from_bytes::<Entry>(&bytes).ok());
    if let Some(entry) = entry.filter(|entry| entry.inputs.are_unchanged()) {
        log::debug!("loaded {} from the cache", String::from_utf8_lossy(&source.name));
        return Ok(entry.compiled);
    }
    let started = SystemTime::now();
    let (compiled, headers) = compile(tools, source, options)?;
    let Some(place) = place else { return Ok(compiled) };
    let inputs = trace(tools, options, headers).and_then(|trace| Inputs::new(source, options, trace, started));
    let Some(inputs) = inputs else { return Ok(compiled) };
    let entry = Entry { inputs, compiled };
    place.write(|| postcard::to_stdvec(&entry).map_err(std::io::Error::other));
    Ok(entry.compiled)
}
