//! Arrays, which are dense device memory with a format, and their mipmaps.

use super::{Mirror, Region, mirror};
use crate::device::Device;
use crate::handles::Table;
use crate::limits::{MAX_LAYERS, MAX_TEXTURE_1D, MAX_TEXTURE_2D, MAX_TEXTURE_3D};
use crate::{Drain, Error, Result, ensure, sessions};
use rosehip_abi::*;
use rosehip_backend::{Extent, Rows};
use std::sync::Arc;

static ARRAYS: Table<Array> = Table::new();
static MIPMAPS: Table<Mipmap> = Table::new();

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub kind: hipChannelFormatKind,
    pub channel_bytes: usize,
    pub channels: usize,
}

const DRIVER_FORMATS: [(hipArray_Format, hipChannelFormatKind, usize); 8] = [
    (HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 1),
    (HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 2),
    (HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 4),
    (HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 1),
    (HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 2),
    (HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 4),
    (HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 2),
    (HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 4),
];

impl Format {
    pub fn from_driver(format: hipArray_Format, channels: c_uint) -> Result<Self> {
        let known = DRIVER_FORMATS.iter().find(|(name, ..)| *name == format);
        let &(_, kind, channel_bytes) = known.ok_or(Error::invalid("there is no such format"))?;
        ensure!(matches!(channels, 1 | 2 | 4), "an element has one, two or four channels");
        Ok(Self { kind, channel_bytes, channels: channels as usize })
    }

    pub fn from_channels(given: &hipChannelFormatDesc) -> Result<Self> {
        let bits = [given.x, given.y, given.z, given.w];
        let channels = bits.iter().take_while(|&&width| width == given.x).count();
        ensure!(bits[channels..].iter().all(|&width| width == 0), "the channels differ in size");
        let known = DRIVER_FORMATS.iter().find(|&&(_, kind, bytes)| kind == given.f && 8 * bytes as c_int == given.x);
        Self::from_driver(known.ok_or(Error::invalid("there is no such format"))?.0, channels as c_uint)
    }

    pub fn to_channels(self) -> hipChannelFormatDesc {
        let [x, y, z, w] =
            [0, 1, 2, 3].map(|channel| (channel < self.channels) as c_int * 8 * self.channel_bytes as c_int);
        hipChannelFormatDesc { x, y, z, w, f: self.kind }
    }

    pub fn to_driver(self) -> hipArray_Format {
        let known = DRIVER_FORMATS.iter().find(|&&(_, kind, bytes)| (kind, bytes) == (self.kind, self.channel_bytes));
        known.map_or(HIP_AD_FORMAT_FLOAT, |known| known.0)
    }

    pub fn bytes(self) -> usize {
        self.channel_bytes * self.channels
    }
}

pub struct Array {
    handle: usize,
    pub(crate) device: &'static Device,
    pub format: Format,
    /// In elements, with zero for a dimension that the array lacks.
    pub extent: hipExtent,
    pub flags: c_uint,
    pub(crate) rows: Rows,
    pub(crate) mirror: Option<Arc<Mirror>>,
    is_level: bool,
    _memory: Region,
}

impl Drop for Array {
    fn drop(&mut self) {
        self.mirror.iter().for_each(|mirror| mirror.detach());
    }
}

fn check_shape(hipExtent { width, height, depth }: hipExtent, flags: c_uint) -> Result {
    let known = hipArrayLayered | hipArraySurfaceLoadStore | hipArrayCubemap | hipArrayTextureGather;
    ensure!(flags & !known == 0, "the array's flags are not valid");
    ensure!(width > 0, "the array has no width");
    let layered = flags & hipArrayLayered != 0;
    ensure!(flags & hipArrayTextureGather == 0 || (height > 0 && depth == 0 && !layered), "gather needs a 2-D array");
    ensure!(if layered { depth > 0 } else { height > 0 || depth == 0 }, "the array lacks a dimension");
    let cube = flags & hipArrayCubemap != 0;
    let faces = if layered { depth.is_multiple_of(6) } else { depth == 6 };
    ensure!(!cube || (width == height && faces), "a cube has six square faces");
    let (side, slices) = match (height, depth) {
        (0, _) => (MAX_TEXTURE_1D, MAX_LAYERS),
        (_, 1..) if !layered && !cube => (MAX_TEXTURE_3D, MAX_TEXTURE_3D),
        _ => (MAX_TEXTURE_2D, MAX_LAYERS),
    };
    ensure!(width.max(height) <= side && depth <= slices, "the array is too large");
    Ok(())
}

impl Array {
    pub fn create(device: &'static Device, format: Format, extent: hipExtent, flags: c_uint) -> Result<Arc<Self>> {
        check_shape(extent, flags)?;
        Self::new(device, format, extent, flags, false)
    }

    fn new(
        device: &'static Device,
        format: Format,
        extent: hipExtent,
        flags: c_uint,
        is_level: bool,
    ) -> Result<Arc<Self>> {
        sessions::refuse_during_capture()?;
        let bytes = in_bytes(format, extent);
        let memory = Region::new(device, bytes.bytes())?;
        let rows = Rows::dense(memory.address(), bytes);
        let mirror = match mirror::layout(format, extent, flags) {
            Some(layout) if !is_level => Mirror::new(device, rows.address, layout)?,
            _ => None,
        };
        Ok(ARRAYS.add(|handle| Self { handle, device, format, extent, flags, rows, mirror, is_level, _memory: memory }))
    }

    pub fn get(handle: hipArray_const_t) -> Result<Arc<Self>> {
        ARRAYS.get(handle as usize).ok_or(Error::new(hipErrorInvalidHandle, "that is not a live array"))
    }

    pub(crate) fn holds(address: usize) -> bool {
        !ARRAYS.find_all(|array| address.wrapping_sub(array.rows.address) < array.bytes().bytes()).is_empty()
    }

    pub fn handle(&self) -> hipArray_t {
        self.handle as hipArray_t
    }

    pub fn destroy(handle: hipArray_t, drain: Drain) -> Result {
        ensure!(!handle.is_null(), "the array is null");
        sessions::refuse_during_capture()?;
        let array = Self::get(handle).map_err(|error| error.with_code(hipErrorContextIsDestroyed))?;
        let faults = drain()?;
        // A level's memory belongs to its mipmap.
        if !array.is_level {
            ARRAYS.remove(array.handle);
        }
        faults
    }

    pub(crate) fn bytes(&self) -> Extent {
        in_bytes(self.format, self.extent)
    }

    pub fn descriptor(&self) -> HIP_ARRAY3D_DESCRIPTOR {
        HIP_ARRAY3D_DESCRIPTOR {
            Width: self.extent.width,
            Height: self.extent.height,
            Depth: self.extent.depth,
            Format: self.format.to_driver(),
            NumChannels: self.format.channels as c_uint,
            Flags: self.flags,
        }
    }
}

fn in_bytes(format: Format, extent: hipExtent) -> Extent {
    Extent { width: extent.width * format.bytes(), height: extent.height.max(1), depth: extent.depth.max(1) }
}

pub struct Mipmap {
    handle: usize,
    pub(crate) levels: Vec<Arc<Array>>,
}

impl Mipmap {
    /// There are at most as many levels as it takes to reach one element.
    pub fn create(
        device: &'static Device,
        format: Format,
        extent: hipExtent,
        levels: c_uint,
        flags: c_uint,
    ) -> Result<Arc<Self>> {
        check_shape(extent, flags)?;
        let has_layers = flags & (hipArrayLayered | hipArrayCubemap) != 0;
        let longest = extent.width.max(extent.height).max(if has_layers { 0 } else { extent.depth });
        let mut made = Vec::new();
        for level in 0..levels.clamp(1, longest.ilog2() + 1) {
            let halved = |length: usize| (length >> level).max(length.min(1));
            let depth = if has_layers { extent.depth } else { halved(extent.depth) };
            let extent = hipExtent { width: halved(extent.width), height: halved(extent.height), depth };
            made.push(Array::new(device, format, extent, flags, true).inspect_err(|_| retire(&made))?);
        }
        Ok(MIPMAPS.add(|handle| Self { handle, levels: made }))
    }

    pub fn get(handle: hipMipmappedArray_const_t) -> Result<Arc<Self>> {
        MIPMAPS.get(handle as usize).ok_or(Error::new(hipErrorInvalidHandle, "that is not a live mipmapped array"))
    }

    pub fn handle(&self) -> hipMipmappedArray_t {
        self.handle as hipMipmappedArray_t
    }

    pub fn level(&self, level: c_uint) -> Result<&Array> {
        Ok(self.levels.get(level as usize).ok_or(Error::invalid("the mipmap has no such level"))?)
    }

    pub fn destroy(handle: hipMipmappedArray_t, drain: Drain) -> Result {
        ensure!(!handle.is_null(), "the mipmapped array is null");
        sessions::refuse_during_capture()?;
        let mipmap = MIPMAPS.get(handle as usize);
        let mipmap = mipmap.ok_or(Error::new(hipErrorContextIsDestroyed, "that is not a live mipmapped array"))?;
        let faults = drain()?;
        MIPMAPS.remove(handle as usize);
        retire(&mipmap.levels);
        faults
    }
}

fn retire(levels: &[Arc<Array>]) {
    for level in levels {
        ARRAYS.remove(level.handle);
    }
}

pub fn destroy_all(device: &Device) {
    MIPMAPS.remove_where(|mipmap| mipmap.levels[0].device == device);
    ARRAYS.remove_where(|array| array.device == device);
}
