//! The cache on disk, which built kernels and hipRTC's programs share. An entry is a checksum and then its contents.
//!
//! Entries hold code that the process will run, so only the user's own are read. Any failure is a miss.

use etcetera::BaseStrategy;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

const DEFAULT_MEBIBYTES: u64 = 1024;
/// How the name of an entry that is being written starts.
const PARTIAL: &str = ".partial-";

/// What this process may still write before it looks at the whole cache again.
static ALLOWANCE: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub enum Section {
    Kernels,
    Programs,
}

impl Section {
    fn folder(self) -> &'static str {
        match self {
            Self::Kernels => "kernels",
            Self::Programs => "programs",
        }
    }
}

pub struct Entry {
    root: PathBuf,
    section: Section,
    key: blake3::Hash,
}

impl Entry {
    /// The place for `key`, unless there is no cache. An empty `ROSEHIP_CACHE_DIR` turns it off.
    pub fn new(section: Section, key: blake3::Hash) -> Option<Self> {
        let root = match std::env::var_os("ROSEHIP_CACHE_DIR") {
            Some(folder) => (!folder.is_empty()).then(|| folder.into())?,
            None => etcetera::choose_base_strategy().ok()?.cache_dir().join("rosehip"),
        };
        Some(Self { root, section, key })
    }

    fn path(&self) -> PathBuf {
        self.root.join(self.section.folder()).join(self.key.to_string())
    }

    /// The checksum covers the key, so that one whole entry cannot stand in for another.
    fn checksum(&self, contents: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), contents)
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        // Without the flag, opening a pipe of that name would never return.
        let mut file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(self.path()).ok()?;
        // SAFETY: the call only returns a number.
        let user = unsafe { libc::geteuid() };
        file.metadata().ok().filter(|found| found.is_file() && found.uid() == user && found.mode() & 0o022 == 0)?;
        let (mut checksum, mut contents) = ([0; blake3::OUT_LEN], Vec::new());
        file.read_exact(&mut checksum).and_then(|()| file.read_to_end(&mut contents)).ok()?;
        // The time orders entries for removal. A read-only cache still serves.
        _ = file.set_modified(SystemTime::now());
        (self.checksum(&contents) == checksum).then_some(contents)
    }

    /// Another process sees the whole entry or none of it. Getting the contents can be slow, so that waits for a file.
    pub fn write(&self, contents: impl FnOnce() -> io::Result<Vec<u8>>) {
        let written = self.store(contents).map(|bytes| {
            if ALLOWANCE.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_err() {
                let limit = limit();
                ALLOWANCE.store(limit / 16, Relaxed);
                self.trim(limit - limit / 16);
            }
        });
        if let Err(error) = written {
            log::warn!("cannot write {}: {error}", self.path().display());
        }
    }

    fn store(&self, contents: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<u64> {
        let folder = self.root.join(self.section.folder());
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        let mut file = tempfile::Builder::new().prefix(PARTIAL).tempfile_in(folder)?;
        let contents = contents()?;
        file.write_all(self.checksum(&contents).as_bytes())?;
        file.write_all(&contents)?;
        file.persist(self.path())?;
        Ok((blake3::OUT_LEN + contents.len()) as u64)
    }

    /// Keeps the most recently used entries that fit in `bytes`. What a killed writer left ages like any other.
    fn trim(&self, bytes: u64) {
        let is_ours = |name: &str| name.starts_with(PARTIAL) || blake3::Hash::from_hex(name).is_ok();
        let describe = |file: io::Result<fs::DirEntry>| {
            let file = file.ok().filter(|file| file.file_name().to_str().is_some_and(is_ours))?;
            let found = file.metadata().ok()?;
            Some((found.modified().ok()?, found.len(), file.path()))
        };
        let folders =
            [Section::Kernels, Section::Programs].map(|section| fs::read_dir(self.root.join(section.folder())));
        let mut files: Vec<_> = folders.into_iter().flatten().flatten().filter_map(describe).collect();
        files.sort_unstable();
        let mut kept = 0u64;
        for (_, size, path) in files.into_iter().rev() {
            kept = kept.saturating_add(size);
            if kept > bytes {
                // Another process may have removed it first.
                _ = fs::remove_file(path);
            }
        }
    }
}

fn limit() -> u64 {
    let Some(setting) = std::env::var_os("ROSEHIP_CACHE_MIB") else { return DEFAULT_MEBIBYTES << 20 };
    let mebibytes = setting.to_str().and_then(|number| number.parse().ok()).unwrap_or_else(|| {
        log::error!("ROSEHIP_CACHE_MIB is {}, not a number: using {DEFAULT_MEBIBYTES}", setting.display());
        DEFAULT_MEBIBYTES
    });
    mebibytes.saturating_mul(1 << 20)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    fn stored(root: &tempfile::TempDir, section: Section, contents: &[u8]) -> Entry {
        let entry = Entry { root: root.path().join("new folder"), section, key: blake3::hash(contents) };
        entry.store(|| Ok(contents.into())).unwrap();
        entry
    }

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let [entry, other] = [b"binary", b"second"].map(|contents| stored(&root, Section::Kernels, contents));
        assert_eq!(entry.read().unwrap(), b"binary");
        let [whole, another] = [&entry, &other].map(|entry| fs::read(entry.path()).unwrap());
        for damaged in [&whole[..whole.len() - 1], &whole[..3], &[&whole[..], b"x"].concat(), &another] {
            fs::write(entry.path(), damaged).unwrap();
            assert_eq!(entry.read(), None);
        }
    }

    #[test]
    fn entries_are_private_and_one_that_others_could_have_written_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let entry = stored(&root, Section::Kernels, b"binary");
        for path in entry.path().ancestors().take(3) {
            assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{}", path.display());
        }
        fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o620)).unwrap();
        assert_eq!(entry.read(), None);
    }

    #[test]
    fn the_least_recently_used_go_first_and_other_files_stay() {
        let root = tempfile::tempdir().unwrap();
        let entries = [(Section::Kernels, b"a"), (Section::Programs, b"b"), (Section::Kernels, b"c")]
            .map(|(section, contents)| stored(&root, section, contents));
        let [stray, partial] = ["notes", ".partial-x"].map(|name| entries[0].path().with_file_name(name));
        for (age, path) in
            [stray.clone(), partial.clone()].into_iter().chain(entries.iter().map(Entry::path)).enumerate()
        {
            let file = File::options().append(true).create(true).open(path).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age as u64)).unwrap();
        }
        entries[0].read().unwrap();
        entries[0].trim(2 * (blake3::OUT_LEN as u64 + 1));
        assert_eq!(entries.map(|entry| entry.path().exists()), [true, false, true]);
        assert!(stray.exists() && !partial.exists());
    }
}
