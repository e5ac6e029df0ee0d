//! The textures that launches pass to a kernel. It is lowered anew for their modes, and may take their images.

use crate::device::Device;
use crate::handles::Table;
use crate::memory::Mirror;
use rosehip_backend::Sampled;
use rosehip_backend::sampling::{Sampler, Sampling};
use rosehip_codegen::{KnownTexture, Textures};
use rosehip_image::{Kernel, launch};
use std::sync::{Arc, OnceLock};

/// Each live texture, by its handle.
pub static LIVE_TEXTURES: Table<LiveTexture> = Table::new();

pub struct LiveTexture {
    pub modes: u32,
    /// It has one if that gives HIP's result.
    pub image: Option<(Arc<Mirror>, Sampler)>,
}

/// The images that a launch passes.
#[derive(Clone, Default)]
pub struct Bindings {
    pub images: Vec<Sampled>,
    pub mirrors: Vec<Arc<Mirror>>,
}

/// So many sets get code of their own. Later ones share the code that reads the modes as it runs.
const KNOWN_SETS: usize = 3;

/// A place in [`TextureSets`].
pub type TextureSet = Option<u8>;

#[derive(Default)]
pub struct TextureSets([OnceLock<Box<Textures>>; KNOWN_SETS]);

impl TextureSets {
    /// There are images only if they may be sampled on some device.
    #[inline]
    pub fn find(&self, kernel: &Kernel<'_>, arguments: &[u8], sampled_on: Option<&Device>) -> (TextureSet, Bindings) {
        if kernel.textures.is_empty() {
            return Default::default();
        }
        let mut bindings = Bindings::default();
        let room = launch::room_for_images(kernel.argument_bytes);
        // A handle that the kernel does not use in this launch may be anything.
        let mut live = kernel.textures.iter().filter_map(|&offset| {
            let handle = usize::from_ne_bytes(*arguments.get(offset as usize..)?.first_chunk()?);
            let texture = LIVE_TEXTURES.get(handle)?;
            let usable = texture.image.as_ref().filter(|(mirror, _)| {
                Some(mirror.device) == sampled_on && !mirror.is_stale() && bindings.images.len() < room
            });
            let sampling = usable.map(|(mirror, sampler)| bindings.add(mirror, *sampler));
            Some(KnownTexture { offset, modes: texture.modes, sampling })
        });
        let own: Textures = std::array::from_fn(|_| live.next());
        let is_own = |set: &OnceLock<Box<Textures>>| own[0].is_some() && **set.get_or_init(|| Box::new(own)) == own;
        self.0.iter().position(is_own).map(|place| (Some(place as u8), bindings)).unwrap_or_default()
    }

    pub fn get(&self, set: TextureSet) -> Textures {
        set.and_then(|place| self.0[usize::from(place)].get()).map_or_else(Textures::default, |textures| **textures)
    }
}

impl Bindings {
    fn add(&mut self, mirror: &Arc<Mirror>, sampler: Sampler) -> Sampling {
        self.images.push(Sampled { image: mirror.image.clone(), sampler });
        self.mirrors.push(mirror.clone());
        Sampling { image: mirror.layout.ty, sampler }
    }
}
