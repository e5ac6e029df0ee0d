//! Finds Rosehip's image in what clang produces: the image itself, or an offload bundle that holds it.

use crate::{Error, HEADER_BYTES, MAGIC};

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
/// A 64-bit little-endian ELF file for AMD's HSA.
const AMD_MAGIC: &[u8] = b"\x7fELF\x02\x01\x01\x40";
/// A bundle has an entry for the host and one for each target.
const MAX_ENTRIES: usize = 1024;

/// Gives `(offset, length)` bytes of an input whose whole length the caller may not know. Only what an earlier read
/// has promised is asked for.
pub trait Read<'a>: Fn(usize, usize) -> Option<&'a [u8]> {}
impl<'a, F: Fn(usize, usize) -> Option<&'a [u8]>> Read<'a> for F {}

pub fn reader(bytes: &[u8]) -> impl Read<'_> {
    |offset: usize, length: usize| bytes.get(offset..)?.get(..length)
}

fn starts_with<'a>(read: &impl Read<'a>, offset: usize, magic: &[u8]) -> bool {
    magic.iter().enumerate().all(|(index, byte)| read(offset.saturating_add(index), 1) == Some(&[*byte]))
}

/// The offset of what starts with `magic`: the input itself, or else an entry of a bundle, whose size is also given.
pub fn find<'a>(read: &impl Read<'a>, magic: &[u8]) -> Result<Option<(usize, Option<usize>)>, Error> {
    if !starts_with(read, 0, BUNDLE_MAGIC) {
        return Ok(starts_with(read, 0, magic).then_some((0, None)));
    }
    let mut cursor = BUNDLE_MAGIC.len();
    let mut number = |skipped: usize| {
        let start = cursor.checked_add(skipped)?;
        cursor = start.checked_add(8)?;
        usize::try_from(u64::from_le_bytes(read(start, 8)?.try_into().ok()?)).ok()
    };
    let entries = number(0).ok_or(Error::Truncated)?;
    Error::limit(entries, MAX_ENTRIES, "entries in its bundle")?;
    let mut name_length = 0;
    for _ in 0..entries {
        let ((offset, size), name) = number(name_length).zip(number(0)).zip(number(0)).ok_or(Error::Truncated)?;
        if size >= magic.len() && read(offset, magic.len()).ok_or(Error::Truncated)? == magic {
            return Ok(Some((offset, Some(size))));
        }
        name_length = name;
    }
    Ok(None)
}

pub fn find_image<'a>(read: impl Read<'a>) -> Result<&'a [u8], Error> {
    let Some((start, _)) = find(&read, &MAGIC)? else {
        return Err(match find(&read, AMD_MAGIC)? {
            Some(_) => Error::ForAmdHardware,
            None if starts_with(&read, 0, COMPRESSED_MAGIC) => Error::Compressed,
            None => Error::Foreign,
        });
    };
    let length = crate::length(read(start, HEADER_BYTES).ok_or(Error::Truncated)?)?;
    read(start, length).ok_or(Error::Truncated)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Image;

    fn image_in(bytes: &[u8]) -> Result<&[u8], Error> {
        find_image(reader(bytes))
    }

    fn bundled(code: &[u8]) -> Vec<u8> {
        let numbers = |numbers: &[usize]| numbers.iter().flat_map(|&n| (n as u64).to_le_bytes()).collect::<Vec<_>>();
        let entries = [numbers(&[2, 88, 0, 4]), b"host".into(), numbers(&[88, code.len(), 4]), b"hip-".into()];
        [BUNDLE_MAGIC, &entries.concat(), code].concat()
    }

    #[test]
    fn the_image_is_found_after_the_hosts_empty_entry_and_never_in_a_cut_bundle() {
        let image =
            Image { warp_size: 32, arena: Default::default(), kernels: vec![], functions: vec![] }.encode().unwrap();
        let bundle = bundled(&image);
        assert_eq!(image_in(&bundle).unwrap(), image);
        assert_eq!(image_in(&image).unwrap(), image);
        for end in BUNDLE_MAGIC.len()..bundle.len() {
            assert!(matches!(image_in(&bundle[..end]), Err(Error::Truncated)), "{end}");
        }
    }

    #[test]
    fn other_code_is_named() {
        assert!(matches!(image_in(AMD_MAGIC), Err(Error::ForAmdHardware)));
        assert!(matches!(image_in(&bundled(AMD_MAGIC)), Err(Error::ForAmdHardware)));
        assert!(matches!(image_in(b"CCOB"), Err(Error::Compressed)));
        assert!(matches!(image_in(&bundled(b"\x7fELF\x02\x01\x01\x00")), Err(Error::Foreign)));
    }
}
