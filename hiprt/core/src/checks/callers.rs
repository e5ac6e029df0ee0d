//! The host code that made a call. Its addresses are kept, and named only if a report needs them.

use serde::Serialize;
use std::ffi::c_void;

const DEEPEST: usize = 24;
const SHOWN: usize = 6;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Callers(Vec<usize>);

#[derive(Clone, Serialize)]
pub struct Frame {
    /// Its name, or else its file and its offset there.
    pub function: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// Where the library or program that holds an address starts, and its path.
fn module(address: usize) -> Option<(usize, String)> {
    // SAFETY: zeros are a valid structure, and the loader keeps the path for as long as the module.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address as *const c_void, &mut found) != 0 && !found.dli_fname.is_null()).then(|| {
            (found.dli_fbase as usize, std::ffi::CStr::from_ptr(found.dli_fname).to_string_lossy().into_owned())
        })
    }
}

impl Callers {
    pub fn here() -> Self {
        let mut addresses = Vec::new();
        backtrace::trace(|frame| {
            addresses.push(frame.ip() as usize);
            addresses.len() < DEEPEST
        });
        Self(addresses)
    }

    /// From the innermost to `main`, without those of the runtime and of its headers.
    pub fn frames(&self) -> Vec<Frame> {
        let own = module(module as *const () as usize);
        let mut frames = Vec::new();
        for &address in self.0.iter().filter(|&&address| address != 0) {
            let Some((start, path)) = module(address).filter(|found| Some(found) != own.as_ref()) else { continue };
            let count = frames.len();
            backtrace::resolve(address as *mut c_void, |symbol| {
                let name = symbol.name().map(|name| crate::demangled(&String::from_utf8_lossy(name.as_bytes())));
                let file = symbol.filename().map(|file| file.display().to_string());
                frames.extend(name.map(|function| Frame { function, file, line: symbol.lineno() }));
            });
            if frames.len() == count {
                frames.push(Frame { function: format!("{path}+{:#x}", address - start), file: None, line: None });
            }
        }
        frames.retain(|frame| frame.file.as_ref().is_none_or(|file| !file.contains("include/hip/")));
        let through_main = frames.iter().position(|frame| frame.function == "main").map_or(SHOWN, |at| at + 1);
        frames.truncate(through_main.min(SHOWN));
        frames
    }
}

impl std::fmt::Display for Frame {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:.200}", self.function)?;
        self.file.iter().zip(self.line).try_for_each(|(file, line)| write!(out, " ({file}:{line})"))
    }
}
