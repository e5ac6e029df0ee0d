//! Finds Rosehip's image in what clang produces: the image itself, or an offload bundle that holds it.

use crate::{Error, Result};
use rosehip_abi::hipErrorInvalidImage;
use rosehip_image::{HEADER_BYTES, MAGIC};

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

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

/// The offset and size of the first entry that starts with `magic`, if the input is a bundle.
pub fn find_entry<'a>(read: &impl Read<'a>, magic: &[u8]) -> Option<(usize, usize)> {
    let number = |offset| Some(u64::from_le_bytes(read(offset, 8)?.try_into().ok()?) as usize);
    let mut entry = BUNDLE_MAGIC.len() + 8;
    for _ in 0..starts_with(read, 0, BUNDLE_MAGIC).then(|| number(BUNDLE_MAGIC.len()))?? {
        let (offset, size, name_length) = (number(entry)?, number(entry + 8)?, number(entry + 16)?);
        if size >= magic.len() && starts_with(read, offset, magic) {
            return Some((offset, size));
        }
        entry = entry.checked_add(name_length)?.checked_add(24)?;
    }
    None
}

pub fn find_image<'a>(read: impl Read<'a>) -> Result<&'a [u8]> {
    if starts_with(&read, 0, b"CCOB") {
        return Err(Error::loud(hipErrorInvalidImage, "the device code is compressed: drop --offload-compress"));
    }
    let start = match starts_with(&read, 0, &MAGIC) {
        true => 0,
        false => find_entry(&read, &MAGIC).ok_or(rosehip_image::Error::Foreign)?.0,
    };
    let length = rosehip_image::length(read(start, HEADER_BYTES).ok_or(rosehip_image::Error::Truncated)?)?;
    Ok(read(start, length).ok_or(rosehip_image::Error::Truncated)?)
}

impl From<rosehip_image::Error> for Error {
    fn from(error: rosehip_image::Error) -> Self {
        Self::loud(hipErrorInvalidImage, error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rosehip_image::Image;

    fn find(bytes: &[u8]) -> Result<&[u8]> {
        find_image(reader(bytes))
    }

    #[test]
    fn the_image_is_found_after_the_hosts_empty_entry_and_never_in_a_cut_bundle() {
        let image = Image { warp_size: 32, arena: Default::default(), kernels: vec![] }.encode().unwrap();
        let numbers = |numbers: &[usize]| numbers.iter().flat_map(|&n| (n as u64).to_le_bytes()).collect::<Vec<_>>();
        let entries = [numbers(&[2, 88, 0, 4]), b"host".into(), numbers(&[88, image.len(), 4]), b"hip-".into()];
        let bundle = [BUNDLE_MAGIC, &entries.concat(), &image].concat();
        assert_eq!(find(&bundle).unwrap(), image);
        assert_eq!(find(&image).unwrap(), image);
        assert!((0..bundle.len()).all(|end| find(&bundle[..end]).is_err()));
    }
}
