//! The textures that launches pass to a kernel. It is lowered anew for their modes, and may take their images.

use crate::device::Device;
use crate::handles::Table;
use crate::memory::Mirror;
use rosehip_backend::Sampled;
use rosehip_backend::sampling::{Sampler, Sampling};
use rosehip_codegen::{KnownTexture, Textures};
use rosehip_image::{Kernel, launch};
use std::sync::Arc;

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

/// There are images only if they may be sampled on some device.
pub fn passed(kernel: &Kernel<'_>, arguments: &[u8], sampled_on: Option<&Device>) -> (Textures, Bindings) {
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
    (own, bindings)
}

impl Bindings {
    fn add(&mut self, mirror: &Arc<Mirror>, sampler: Sampler) -> Sampling {
        self.images.push(Sampled { image: mirror.image.clone(), sampler });
        self.mirrors.push(mirror.clone());
        Sampling { image: mirror.layout.ty, sampler }
    }
}
