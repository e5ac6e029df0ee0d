//! What the compiler and the runtime agree on: the device image, how a kernel is launched, and how it reports back.
//!
//! Images live inside users' programs, so a change to any type or constant here needs a new [`VERSION`]. An image of
//! another is refused, and its program must be built again.

pub mod bundle;
mod check;
pub mod checks;
mod code;
mod forms;
pub mod heap;
pub mod launch;
mod manifest;
pub mod premises;
pub mod primitives;
mod printf;
pub mod report;
pub mod sampling;
pub mod spirv;
pub mod texture;
mod tiles;
mod workarounds;

pub use forms::*;
pub use manifest::*;
pub use tiles::Tiles;
pub use workarounds::{Dialect, Features, Workarounds};

use serde_bytes::Bytes;

/// The first bytes of every image.
pub const MAGIC: [u8; 8] = *b"ROSEHIP\0";
/// The format that this release writes.
pub const VERSION: u32 = 6;
/// The magic, the version (`u32`) and the whole image's length (`u64`), little-endian. There follow, in postcard's
/// encoding, the manifest's checksum, the manifest's bytes, and each function's compressed code.
pub const HEADER_BYTES: usize = 20;
/// The largest image. A program with more would not link in the default code model of x86-64.
pub const MAX_BYTES: usize = 2 << 30;
/// The most kernels in an image.
pub const MAX_KERNELS: usize = 1 << 20;
/// The most bytes of one function's code, before compression.
pub const MAX_CODE_BYTES: usize = 32 << 20;

/// Why bytes are not an image that this release can use.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the device code was not built by Rosehip's hipcc")]
    Foreign,
    #[error("the device code was built for AMD hardware: build it again with Rosehip's hipcc")]
    ForAmdHardware,
    #[error("the device code is compressed: build it again with Rosehip's hipcc")]
    Compressed,
    #[error(
        "the device image has format {0}, and this Rosehip reads format {VERSION}: build it again with this Rosehip's hipcc"
    )]
    Version(u32),
    #[error("the device image is cut short")]
    Truncated,
    #[error("the device image is damaged: {0}")]
    Damaged(#[from] postcard::Error),
    #[error("the device image is damaged: {0} is not valid")]
    Unsound(&'static str),
    #[error("the device image has more than {0} {1}")]
    TooLarge(usize, &'static str),
}

impl Error {
    /// Refuses a count of `things` that is above `most`.
    pub fn limit(count: usize, most: usize, things: &'static str) -> Result<(), Self> {
        if count <= most { Ok(()) } else { Err(Self::TooLarge(most, things)) }
    }
}

/// The length of the image that starts with `header`, for callers that hold only its address.
pub fn length(header: &[u8]) -> Result<usize, Error> {
    let rest = header.strip_prefix(&MAGIC).ok_or(Error::Foreign)?;
    let (version, rest) = rest.split_first_chunk().ok_or(Error::Truncated)?;
    let length = rest.first_chunk().ok_or(Error::Truncated)?;
    let length = usize::try_from(u64::from_le_bytes(*length)).unwrap_or(usize::MAX);
    match u32::from_le_bytes(*version) {
        VERSION if length < HEADER_BYTES => Err(Error::Truncated),
        VERSION => Error::limit(length, MAX_BYTES, "bytes").map(|()| length),
        other => Err(Error::Version(other)),
    }
}

impl<'a> Image<'a> {
    /// Reads an image and checks its manifest. Code stays compressed and unchecked until it is asked for.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Error> {
        let body = bytes.get(HEADER_BYTES..length(bytes)?).ok_or(Error::Truncated)?;
        let ((checksum, manifest), mut rest): (([u8; 32], &[u8]), _) = postcard::take_from_bytes(body)?;
        Error::limit(postcard::from_bytes(manifest)?, MAX_KERNELS, "kernels")?;
        check::require(blake3::hash(manifest) == checksum, "the manifest's checksum")?;
        let mut image: Self = postcard::from_bytes(manifest)?;
        for function in &mut image.functions {
            let compressed: &[u8];
            (compressed, rest) = postcard::take_from_bytes(rest)?;
            function.compressed = compressed.into();
        }
        image.check().map(|()| image)
    }

    pub fn encode(&self) -> Result<Vec<u8>, Error> {
        Error::limit(self.kernels.len(), MAX_KERNELS, "kernels")?;
        let manifest = postcard::to_stdvec(self)?;
        let mut body = postcard::to_stdvec(&(blake3::hash(&manifest).as_bytes(), Bytes::new(&manifest)))?;
        for function in &self.functions {
            body = postcard::to_extend(Bytes::new(&function.compressed), body)?;
        }
        let length = HEADER_BYTES + body.len();
        Error::limit(length, MAX_BYTES, "bytes")?;
        Ok([&MAGIC[..], &VERSION.to_le_bytes(), &(length as u64).to_le_bytes(), &body].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Image<'static> {
        let variable = Variable { name: Some("x".into()), offset: 8, size: 4, initial: vec![1, 2].into() };
        let arena = Arena { size: 12, alignment: 4, variables: vec![variable], relocations: vec![0] };
        Image { warp_size: 32, arena, kernels: vec![], functions: vec![Function::new(b"code", vec![]).unwrap()] }
    }

    #[test]
    fn an_image_reads_back_whole() {
        assert_eq!(Image::decode(&sample().encode().unwrap()).unwrap(), sample());
    }

    #[test]
    fn every_shorter_prefix_is_refused() {
        let bytes = sample().encode().unwrap();
        assert!((0..bytes.len()).all(|end| Image::decode(&bytes[..end]).is_err()));
    }

    #[test]
    fn every_changed_bit_is_noticed() {
        let bytes = sample().encode().unwrap();
        for bit in 0..bytes.len() * 8 {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(Image::decode(&damaged).and_then(|image| image.functions[0].code()).is_err(), "{bit}");
        }
    }

    #[test]
    fn another_format_is_named() {
        let mut bytes = sample().encode().unwrap();
        bytes[MAGIC.len()] = 9;
        assert!(matches!(Image::decode(&bytes), Err(Error::Version(9))));
    }
}
