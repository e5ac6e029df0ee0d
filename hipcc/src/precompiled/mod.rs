//! Keeps the prelude precompiled, since parsing it for the host and again for the device is most of a small build.
//!
//! The prelude precedes the first line of every source, so only flags can change its meaning. It is precompiled on
//! first use for each set of flags that might. On any doubt or failure, clang reads the prelude as text instead.

mod flags;
mod record;

use crate::clang::Clang;
use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use flags::Flags;
use record::Record;
use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

const SIDES: [&str; 2] = ["host", "device"];
/// An entry takes about 16 MB.
const MAX_ENTRIES: usize = 8;
/// An entry used more recently than this is never removed, since a compiler may be about to open it.
const GRACE: Duration = Duration::from_secs(600);

/// The flags that load the precompiled prelude, given hipcc's own flags for HIP sources and the user's arguments.
pub fn flags(clang: &Clang, own: &[OsString], arguments: &[OsString]) -> Result<Vec<OsString>> {
    let flags = Flags::sort(arguments).context("a flag may change the prelude")?;
    let recipe = Recipe { clang, flags: [own, &flags.shaping].concat() };
    let cache = etcetera::choose_base_strategy()?.cache_dir().join("rosehip-hipcc");
    let entry = cache.join(recipe.key()?);
    let folder = entry.to_str().filter(|path| !path.contains(',')).context("-Wp cannot carry the cache's path")?;

    DirBuilder::new().recursive(true).mode(0o700).create(&entry)?;
    let lock = File::create(entry.join("lock"))?;
    lock.set_modified(SystemTime::now())?;
    let record = read_record(&entry).or_else(|_| {
        // In a parallel build, one compiler precompiles and the others go on without.
        lock.try_lock()?;
        evict(&cache)?;
        recipe.build(&entry)
    })?;
    ensure!(record.ignores(&flags), "a macro or an include folder may change the prelude");

    // `-Xarch` takes one word, and only `-Wp` can put a flag and its value in one.
    let load = |side| [format!("-Xarch_{side}").into(), format!("-Wp,-include-pch,{folder}/{side}.pch").into()];
    Ok(SIDES.into_iter().flat_map(load).collect())
}

fn read_record(entry: &Path) -> Result<Record> {
    let record: Record = postcard::from_bytes(&fs::read(entry.join("record"))?)?;
    ensure!(record.is_current(), "a file has changed");
    Ok(record)
}

fn evict(cache: &Path) -> Result<()> {
    let last_use = |entry: PathBuf| Some((Reverse(entry.join("lock").metadata().ok()?.modified().ok()?), entry));
    let mut entries: Vec<_> = fs::read_dir(cache)?.filter_map(|entry| last_use(entry.ok()?.path())).collect();
    entries.sort();
    for (Reverse(used), entry) in entries.into_iter().skip(MAX_ENTRIES) {
        if used.elapsed().is_ok_and(|idle| idle > GRACE) {
            fs::remove_dir_all(entry)?;
        }
    }
    Ok(())
}

struct Recipe<'a> {
    clang: &'a Clang,
    flags: Vec<OsString>,
}

impl Recipe<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new(self.clang.program());
        // The flags bring in the prelude. The source is empty, and has no name to turn up in users' dependency files.
        command.args(&self.flags).args(["-w", "-x", "hip", "-"]);
        command.args(["-S", "-emit-llvm", "-Xclang", "-emit-pch", "-fpch-instantiate-templates"]);
        command.arg("-ffile-compilation-dir=.").stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    /// Clang's plan spells out what flags leave implicit: its version, the system's headers and `-march=native`.
    fn key(&self) -> Result<String> {
        let plan = self.command().args(["--offload-host-only", "-o", "-", "-###"]).output()?;
        ensure!(plan.status.success(), "clang refuses the flags");
        let mut hasher = blake3::Hasher::new();
        hasher.update(env!("CARGO_PKG_VERSION").as_bytes()).update(&plan.stderr);
        for flag in &self.flags {
            hasher.update(flag.as_encoded_bytes()).update(&[0]);
        }
        Ok(hasher.finalize().to_hex()[..32].to_owned())
    }

    /// Clang replaces its outputs by renaming, so a compiler that is using the entry never sees half a file.
    fn build(&self, entry: &Path) -> Result<Record> {
        let started = SystemTime::now();
        let output = |side: &str| entry.join(side).with_extension("pch");
        let list = |side: &str| entry.join(side).with_extension("headers");
        let start = |side: &str| {
            fs::write(list(side), "")?;
            let mut command = self.command();
            command.arg(format!("--offload-{side}-only")).arg("-o").arg(output(side));
            command.args(["-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang"]).arg(list(side));
            command.stderr(Stdio::null()).spawn()
        };
        for status in SIDES.map(start).map(|child| child?.wait()) {
            ensure!(status?.success(), "clang could not precompile the prelude");
        }

        let lists = SIDES.iter().map(|side| fs::read_to_string(list(side))).collect::<Result<String, _>>()?;
        let record = Record::new(&lists.lines().map(PathBuf::from).collect(), &SIDES.map(output), started)?;
        fs::write(entry.join("record.new"), postcard::to_stdvec(&record)?)?;
        fs::rename(entry.join("record.new"), entry.join("record"))?;
        Ok(record)
    }
}
