//! The modes of the textures that launches pass to a kernel, for which it is lowered anew.

use crate::handles::Table;
use rosehip_codegen::{KnownTexture, Textures};
use rosehip_image::Kernel;
use std::sync::OnceLock;

/// Those of each live texture, by its handle.
pub static MODES: Table<u32> = Table::new();

/// So many sets get code of their own. Later ones share the code that reads the modes as it runs.
const KNOWN_SETS: usize = 3;

/// A place in [`TextureSets`].
pub type TextureSet = Option<u8>;

#[derive(Default)]
pub struct TextureSets([OnceLock<Box<Textures>>; KNOWN_SETS]);

impl TextureSets {
    #[inline]
    pub fn find(&self, kernel: &Kernel<'_>, arguments: &[u8]) -> TextureSet {
        if kernel.textures.is_empty() {
            return None;
        }
        // A handle that the kernel does not use in this launch may be anything.
        let mut live = kernel.textures.iter().filter_map(|&offset| {
            let handle = usize::from_ne_bytes(*arguments.get(offset as usize..)?.first_chunk()?);
            Some(KnownTexture { offset, modes: *MODES.get(handle)? })
        });
        let own: Textures = std::array::from_fn(|_| live.next());
        own[0]?;
        (0..).zip(&self.0).find_map(|(place, set)| (**set.get_or_init(|| Box::new(own)) == own).then_some(place))
    }

    pub fn get(&self, set: TextureSet) -> Textures {
        set.and_then(|place| self.0[usize::from(place)].get()).map_or_else(Textures::default, |textures| **textures)
    }
}
