//! Hashes the sources on which lowering depends, so that a cache never serves what another build of them made.

use std::path::Path;
use std::{fs, io};

const SOURCES: [&str; 2] = ["src", "../hiprt/image/src"];

fn add(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    if path.is_file() {
        hasher.update(&fs::read(path)?);
        return Ok(());
    }
    let mut inner = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    inner.sort();
    inner.iter().try_for_each(|path| add(path, hasher))
}

fn main() -> io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        add(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCES_HASH={}", hasher.finalize());
    Ok(())
}
