//! A function's code, compressed by itself.

use crate::check::require;
use crate::{Error, Function, Image, Kernel, MAX_CODE_BYTES};
use miniz_oxide::deflate::{CompressionLevel, compress_to_vec};
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use std::collections::BTreeSet;

impl Function<'_> {
    pub fn new(code: &[u8], callees: Vec<u32>) -> Result<Self, Error> {
        Error::limit(code.len(), MAX_CODE_BYTES, "bytes of code in one function")?;
        let compressed = compress_to_vec(code, CompressionLevel::DefaultLevel as u8);
        Ok(Self { callees, digest: blake3::hash(&compressed).into(), compressed: compressed.into() })
    }

    pub fn check(&self) -> Result<(), Error> {
        require(blake3::hash(&self.compressed) == self.digest, "a function's checksum")
    }

    pub fn code(&self) -> Result<Vec<u8>, Error> {
        self.check()?;
        decompress_to_vec_with_limit(&self.compressed, MAX_CODE_BYTES).map_err(|_| Error::Unsound("a function's code"))
    }
}

impl Image<'_> {
    /// The places of all the functions that a kernel may run. Each comes before those that it calls.
    pub fn functions_of(&self, kernel: &Kernel<'_>) -> Vec<u32> {
        let mut found = Vec::new();
        let mut pending = BTreeSet::from([kernel.function]);
        while let Some(place) = pending.pop_last() {
            found.push(place);
            pending.extend(&self.functions[place as usize].callees);
        }
        found
    }

    /// A hash of all that lowering reads of a kernel. It is the same in any image that holds the same kernel.
    pub fn identity(&self, kernel: &Kernel<'_>) -> Result<[u8; 32], Error> {
        let places = self.functions_of(kernel);
        let describe = |&place: &u32| {
            let function = &self.functions[place as usize];
            let callees = function.callees.iter().map(|callee| places.partition_point(|place| place > callee));
            function.check().map(|()| (function.digest, Vec::from_iter(callees)))
        };
        let functions = places.iter().map(describe).collect::<Result<Vec<_>, _>>()?;
        let all = (self.warp_size, &kernel.name, kernel.argument_bytes, functions);
        Ok(blake3::hash(&postcard::to_stdvec(&all)?).into())
    }
}
