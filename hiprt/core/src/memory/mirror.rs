//! An array's copy in one of the driver's images, which a GPU's texture units can sample.
//!
//! The array's own memory stays the truth, since most handles are read through it. Each copy or fill that writes there is
//! followed, on the same queue, by an upload of the same texels. So whatever is ordered after the write finds the image
//! up to date. Only a surface can write there unseen, and it makes the image stale for good.

use super::{Format, block};
use crate::device::Device;
use crate::lock::{self, RwLock};
use crate::runtime::PerDevice;
use crate::{Error, Result};
use rosehip_abi::*;
use rosehip_backend::sampling::{Channel, ImageType, Shape};
use rosehip_backend::{Image, ImageLayout, Op, Ranges};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Weak};

/// Images may take so small a part of a device's memory, so that a program's own data still fits.
const MEMORY_PER_IMAGE_BYTE: usize = 8;
/// Each is an allocation, of which Vulkan promises only 4,096.
const MOST_IMAGES: usize = 1024;

static MIRRORS: PerDevice<RwLock<Mirrors, { lock::LEAF }>> = PerDevice::new();

#[derive(Default)]
struct Mirrors {
    /// By their arrays' memory.
    live: Ranges<Weak<Mirror>>,
    bytes: usize,
}

/// What `ROSEHIP_TEXTURES` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Images {
    Never,
    IfRight,
    Unchecked,
}

impl Images {
    pub fn wanted() -> Result<Self> {
        static WANTED: LazyLock<Result<Images>> =
            LazyLock::new(|| match &*std::env::var_os("ROSEHIP_TEXTURES").unwrap_or_default().to_string_lossy() {
                "" => Ok(Images::IfRight),
                "software" => Ok(Images::Never),
                "images" => Ok(Images::Unchecked),
                other => Err(Error::loud(
                    hipErrorInvalidValue,
                    format!("ROSEHIP_TEXTURES is {other}, not software or images"),
                )),
            });
        WANTED.clone()
    }
}

pub struct Mirror {
    pub device: &'static Device,
    pub image: Arc<dyn Image>,
    pub layout: ImageLayout,
    /// Of the array's memory.
    address: usize,
    is_stale: AtomicBool,
}

impl Mirror {
    /// An array has none if the driver refuses, or if there are too many already.
    pub(super) fn new(device: &'static Device, address: usize, layout: ImageLayout) -> Result<Option<Arc<Self>>> {
        let (properties, bytes) = (device.properties(), layout.bytes());
        let has_room = |all: &Mirrors| {
            all.live.len() < MOST_IMAGES && all.bytes + bytes <= properties.memory_bytes / MEMORY_PER_IMAGE_BYTE
        };
        if Images::wanted()? == Images::Never
            || properties.prefers_block_form()
            || !has_room(&MIRRORS.of(device).read())
        {
            return Ok(None);
        }
        let image = device.driver()?.image(layout).inspect_err(|error| log::info!("an array has no image: {error}"));
        Ok(image.ok().map(|image| {
            let mirror = Arc::new(Self { device, image, layout, address, is_stale: AtomicBool::new(false) });
            let mut all = MIRRORS.of(device).write();
            all.live.insert(address, bytes, Arc::downgrade(&mirror));
            all.bytes += bytes;
            block::used(device).fetch_add(bytes, Relaxed);
            mirror
        }))
    }

    /// The one that a write to this address must reach.
    #[inline]
    pub fn over(device: &Device, address: usize) -> Option<Arc<Self>> {
        let found = MIRRORS.of(device).read().live.holding(address).and_then(Weak::upgrade);
        found.filter(|mirror| !mirror.is_stale())
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Relaxed)
    }

    pub fn make_stale(&self) {
        self.is_stale.store(true, Relaxed);
    }

    /// Has `submit` bring the image up to date with these runs of the array's memory.
    pub fn upload(&self, runs: impl Iterator<Item = (usize, usize)>, submit: impl FnOnce(Op<'_>) -> Result) -> Result {
        submit(Op::Upload(&self.image, &self.layout.patches(self.address, runs)))
    }

    pub fn upload_all(&self, submit: impl FnOnce(Op<'_>) -> Result) -> Result {
        self.upload(std::iter::once((self.address, self.layout.bytes())), submit)
    }

    /// Comes before the array's memory is freed. A graph may keep the image for longer.
    pub(super) fn detach(&self) {
        MIRRORS.of(self.device).write().live.remove(self.address);
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        MIRRORS.of(self.device).write().bytes -= self.layout.bytes();
        block::used(self.device).fetch_sub(self.layout.bytes(), Relaxed);
    }
}

/// The image for an array, unless it is a cube, or its flags say that it is for a surface.
pub(super) fn layout(format: Format, extent: hipExtent, flags: c_uint) -> Option<ImageLayout> {
    let channel = match (format.kind, format.channel_bytes) {
        (hipChannelFormatKindFloat, 2) => Channel::Half,
        (hipChannelFormatKindFloat, _) => Channel::Float,
        (hipChannelFormatKindSigned, 1) => Channel::Snorm8,
        (hipChannelFormatKindSigned, 2) => Channel::Snorm16,
        (_, 1) => Channel::Unorm8,
        (_, 2) => Channel::Unorm16,
        _ => Channel::Word,
    };
    let shape = match extent.depth {
        _ if flags & (hipArrayCubemap | hipArraySurfaceLoadStore) != 0 => return None,
        _ if flags & hipArrayLayered != 0 => Shape::Layers,
        0 => Shape::Plane,
        _ => Shape::Volume,
    };
    let ty = ImageType { shape, channel, channels: format.channels as u8 };
    Some(ImageLayout { ty, extent: [extent.width, extent.height.max(1), extent.depth.max(1)] })
}
