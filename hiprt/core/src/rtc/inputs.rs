//! What a compiled program depends on outside its request: the files that the compiler read, and the absence of those
//! that it would have read in their place.
//!
//! clang lists the first. Each of the second has a name that it looked up, in a folder where it looked. Both of those are
//! overestimated, and all the files that they give are recorded. The program is stale once there is one more.

use super::Source;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// With one of these, the same files may give another program.
const UNREPEATABLE: [&str; 5] = ["__TIME__", "__TIMESTAMP__", "__DATE__", "#embed", "__has_embed"];

#[derive(Serialize, Deserialize)]
pub struct Inputs {
    files: BTreeMap<OsString, Stamp>,
    folders: BTreeSet<OsString>,
    /// Grouped by their first components.
    names: BTreeMap<OsString, BTreeSet<OsString>>,
}

/// What clang did for one program. Nothing in its temporary folder is among the files.
pub struct Trace {
    pub headers: Vec<OsString>,
    /// Programs and libraries.
    pub tools: Vec<OsString>,
    /// Where it looks for headers, whether or not they exist.
    pub folders: Vec<OsString>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp {
    inode: u64,
    bytes: u64,
    /// Unlike the time of modification, no tool can set this back.
    changed: SystemTime,
}

fn stamp(path: &OsStr) -> Option<Stamp> {
    let file = fs::metadata(path).ok().filter(|file| file.is_file())?;
    let changed = SystemTime::UNIX_EPOCH + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    Some(Stamp { inode: file.ino(), bytes: file.len(), changed })
}

impl Inputs {
    /// Gives nothing if the result of a build that began at `started` cannot be trusted to repeat.
    pub fn new(source: &Source, options: &[&[u8]], trace: Trace, started: SystemTime) -> Option<Self> {
        let mut this =
            Self { files: BTreeMap::new(), folders: BTreeSet::from_iter(trace.folders), names: BTreeMap::new() };
        let given = [&source.text].into_iter().chain(source.headers.iter().map(|(_, text)| text));
        given.map(Vec::as_slice).chain(options.iter().copied()).try_for_each(|text| this.scan(text))?;
        for header in &trace.headers {
            this.scan(&fs::read(header).ok()?)?;
            this.folders.insert(Path::new(header).parent()?.into());
        }
        // clang writes a header's path as the folder in which it was found, and then the name.
        for folder in this.folders.clone() {
            let names = trace.headers.iter().filter_map(|header| Path::new(header).strip_prefix(&folder).ok());
            names.for_each(|name| this.add_name(name));
        }
        // An option may name a file, such as one with more options.
        let words = options.iter().flat_map(|option| option.split(|byte| b"=@,".contains(byte)));
        let named = words.map(|word| OsStr::from_bytes(word).to_owned()).filter(|word| stamp(word).is_some());
        for file in trace.headers.into_iter().chain(trace.tools).chain(named).chain(this.candidates()) {
            // A file that changed while the compiler ran may have been seen in either state.
            let settled = stamp(&file).filter(|stamp| stamp.changed < started)?;
            this.files.insert(file, settled);
        }
        Some(this)
    }

    pub fn are_unchanged(&self) -> bool {
        self.files.iter().all(|(file, then)| stamp(file).as_ref() == Some(then))
            && self.candidates().iter().all(|file| self.files.contains_key(file))
    }

    fn add_name(&mut self, name: &Path) {
        let first = name.iter().next().unwrap_or_default();
        self.names.entry(first.into()).or_default().insert(name.into());
    }

    /// Adds the names that a text asks about without including them. Fails if it cannot tell them.
    fn scan(&mut self, text: &[u8]) -> Option<()> {
        let text = String::from_utf8_lossy(text);
        (!UNREPEATABLE.iter().any(|word| text.contains(word))).then_some(())?;
        for rest in text.split("__has_include").skip(1) {
            let rest = rest.trim_start_matches("_next").trim_start_matches([' ', '\t', '\\', '\r', '\n']);
            if let Some(operand) = rest.strip_prefix('(') {
                let (name, _) = operand.trim_start().strip_prefix(['<', '"'])?.split_once(['>', '"'])?;
                self.add_name(Path::new(name));
            }
        }
        Some(())
    }

    /// The files that have one of the names in one of the folders. Listing a folder rules most names out at once.
    fn candidates(&self) -> Vec<OsString> {
        let mut found = Vec::new();
        for folder in &self.folders {
            let listed = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
            for first in listed.chain([".", "..", "/"].map(OsString::from)) {
                found.extend(
                    self.names.get(&first).into_iter().flatten().map(|name| Path::new(folder).join(name).into()),
                );
            }
        }
        found.retain(|file: &OsString| stamp(file).is_some());
        found
    }
}
