//! What a precompiled prelude was made from, which decides whether it still stands for the prelude.

use super::flags::Flags;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The most path components that system headers give in an `#include`.
const INCLUDE_DEPTH: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The headers read, and the precompiled files themselves.
    files: BTreeSet<Stamp>,
    /// Every name by which the prelude may have looked for a header, found or not.
    lookups: BTreeSet<PathBuf>,
    /// Every word in the headers, with a space on each side.
    words: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Stamp {
    path: PathBuf,
    bytes: u64,
    modified: SystemTime,
}

impl Stamp {
    fn of(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self { path: path.to_owned(), bytes: metadata.len(), modified: metadata.modified()? })
    }
}

impl Record {
    /// Describes `outputs`, which a build that began at `started` made from `headers`.
    pub fn new(headers: &BTreeSet<PathBuf>, outputs: &[PathBuf], started: SystemTime) -> Result<Self> {
        let mut files = outputs.iter().map(|output| Stamp::of(output)).collect::<Result<BTreeSet<_>>>()?;
        let (mut text, mut lookups) = (String::new(), BTreeSet::new());
        for header in headers {
            text += &String::from_utf8_lossy(&fs::read(header)?);
            let stamp = Stamp::of(header)?;
            ensure!(!(started..SystemTime::now()).contains(&stamp.modified), "a header changed during the build");
            files.insert(stamp);
            let folders = header.ancestors().skip(1).take(INCLUDE_DEPTH);
            lookups.extend(folders.filter_map(|folder| header.strip_prefix(folder).ok()).map(Path::to_owned));
        }
        let probes = text.split("__has_include").skip(1).filter_map(|rest| rest.split(['<', '>', '"']).nth(1));
        lookups.extend(probes.map(PathBuf::from));

        let words: BTreeSet<_> = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        Ok(Self { files, lookups, words: format!(" {} ", Vec::from_iter(words).join(" ")) })
    }

    pub fn is_current(&self) -> bool {
        self.files.iter().all(|stamp| Stamp::of(&stamp.path).is_ok_and(|now| now == *stamp))
    }

    /// Whether the prelude means the same with the macros and folders that it was built without.
    pub fn ignores(&self, flags: &Flags) -> bool {
        let shadows = |found: PathBuf| found.is_file() && !self.files.iter().any(|stamp| stamp.path == found);
        !flags.macros.iter().any(|name| self.words.contains(&format!(" {name} ")))
            && !flags.folders.iter().any(|folder| self.lookups.iter().any(|name| shadows(folder.join(name))))
    }
}
