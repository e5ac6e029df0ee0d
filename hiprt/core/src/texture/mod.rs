//! Texture and surface objects. A handle is the address of a descriptor in device memory, which the device library
//! samples from.

mod driver;
mod probe;
mod reference;
mod sampling;
mod trial;

pub use driver::{resource_from_driver, resource_to_driver, sampler_from_driver, sampler_to_driver};
pub use driver::{view_from_driver, view_to_driver};
pub use reference::Reference;

use crate::code::{LIVE_TEXTURES, LiveTexture};
use crate::device::Device;
use crate::handles::Table;
use crate::limits::{MAX_LINEAR_TEXTURE, MAX_TEXTURE_2D};
use crate::memory::{Allocation, Array, Format, Mipmap, Region};
use crate::transfer::{Home, Place};
use crate::{Error, Result, ensure, stream};
use rosehip_abi::*;
use rosehip_backend::{Extent, Rows};
use rosehip_image::texture as layout;
use std::sync::Arc;

static TEXTURES: Table<Texture> = Table::new();

// A descriptor holds HIP's own values.
const _: () = assert!(
    hipChannelFormatKindSigned.0 == layout::KIND_SIGNED
        && hipChannelFormatKindUnsigned.0 == layout::KIND_UNSIGNED
        && hipChannelFormatKindFloat.0 == layout::KIND_FLOAT
        && hipAddressModeWrap.0 == layout::ADDRESS_WRAP
        && hipAddressModeClamp.0 == layout::ADDRESS_CLAMP
        && hipAddressModeMirror.0 == layout::ADDRESS_MIRROR
        && hipAddressModeBorder.0 == layout::ADDRESS_BORDER
        && hipFilterModePoint.0 == layout::FILTER_POINT
        && hipFilterModeLinear.0 == layout::FILTER_LINEAR
);

pub struct Texture {
    device: &'static Device,
    descriptor: Region,
    pub resource: hipResourceDesc,
    pub sampler: hipTextureDesc,
    pub view: hipResourceViewDesc,
    _arrays: Vec<Arc<Array>>,
}

// SAFETY: the pointers in the resource's description are only handed back to the program, and never followed.
unsafe impl Send for Texture {}
// SAFETY: as above.
unsafe impl Sync for Texture {}

enum Role {
    Object,
    /// Kernels load its handle from a variable, so no launch could pass an image for it.
    Reference,
    Surface,
}

/// The memory that a texture reads. Its extents are in elements.
struct Texels {
    format: Format,
    levels: Vec<(Rows, Extent)>,
    arrays: Vec<Arc<Array>>,
}

impl Texels {
    fn of(resource: &hipResourceDesc) -> Result<Self> {
        let invalid = |error: Error| error.with_code(hipErrorInvalidValue);
        // SAFETY: the union holds only integers and addresses.
        let (array, mipmap, linear, pitched) =
            unsafe { (resource.res.array, resource.res.mipmap, resource.res.linear, resource.res.pitch2D) };
        match resource.resType {
            hipResourceTypeArray => Ok(Self::of_arrays(vec![Array::get(array.array).map_err(invalid)?])),
            hipResourceTypeMipmappedArray => {
                Ok(Self::of_arrays(Mipmap::get(mipmap.mipmap).map_err(invalid)?.levels.clone()))
            }
            hipResourceTypeLinear => {
                let format = Format::from_channels(&linear.desc)?;
                let width = linear.sizeInBytes / format.bytes();
                ensure!(width <= MAX_LINEAR_TEXTURE, "the texture is too large");
                Self::of_memory(format, linear.devPtr as usize, linear.sizeInBytes, width, 1)
            }
            hipResourceTypePitch2D => {
                ensure!(pitched.width.max(pitched.height) <= MAX_TEXTURE_2D, "the texture is too large");
                let format = Format::from_channels(&pitched.desc)?;
                Self::of_memory(format, pitched.devPtr as usize, pitched.pitchInBytes, pitched.width, pitched.height)
            }
            _ => Err(Error::invalid("there is no such type of resource")),
        }
    }

    fn of_arrays(arrays: Vec<Arc<Array>>) -> Self {
        let level = |array: &Arc<Array>| (array.rows, Extent { width: array.extent.width, ..array.bytes() });
        Self { format: arrays[0].format, levels: arrays.iter().map(level).collect(), arrays }
    }

    fn of_memory(format: Format, address: usize, pitch: usize, width: usize, height: usize) -> Result<Self> {
        let (rows, extent) = (Rows { address, pitch, slice_pitch: 0 }, Extent { width, height, depth: 1 });
        let bytes = Extent { width: width * format.bytes(), ..extent };
        ensure!(!extent.is_empty() && bytes.width <= pitch, "the texture is empty, or its rows exceed its pitch");
        let aligned = (address | if height > 1 { pitch } else { 0 }).is_multiple_of(format.channel_bytes);
        ensure!(aligned, "the texture's memory is not aligned");
        ensure!(Place::new(rows, bytes)?.home != Home::Pageable, "the device cannot reach the texture's memory");
        Allocation::get(address)?.device_address(address)?;
        Ok(Self { format, levels: vec![(rows, extent)], arrays: Vec::new() })
    }

    fn narrow(&mut self, view: &hipResourceViewDesc) -> Result {
        let array = self.arrays.first().ok_or(Error::invalid("only an array can have a view"))?;
        if view.format != hipResViewFormatNone {
            let format = driver::view_format(view.format)?;
            ensure!(format.bytes() == self.format.bytes(), "the view's elements differ in size from the array's");
            self.format = format;
        }
        let levels = self.levels.get(view.firstMipmapLevel as usize..=view.lastMipmapLevel as usize);
        self.levels =
            levels.filter(|levels| !levels.is_empty()).ok_or(Error::invalid("the array lacks those levels"))?.into();
        if array.flags & hipArrayLayered != 0 && view.lastLayer > 0 {
            let faces = if array.flags & hipArrayCubemap != 0 { 6 } else { 1 };
            let (first, end) = (view.firstLayer as usize * faces, (view.lastLayer as usize + 1) * faces);
            ensure!(first < end && end <= array.extent.depth, "the array lacks those layers");
            for (rows, extent) in &mut self.levels {
                rows.address += first * rows.slice_pitch;
                extent.depth = end - first;
            }
        }
        Ok(())
    }

    /// The array, unless a view shows only some of it, or in another format.
    fn whole_array(&self) -> Option<&Array> {
        let [array] = &self.arrays[..] else { return None };
        (self.format == array.format && self.levels[0].1.depth == array.bytes().depth).then_some(array)
    }

    fn modes(&self, sampler: &hipTextureDesc) -> u32 {
        let Format { kind, channel_bytes, channels } = self.format;
        let normalizes = sampler.readMode == hipReadModeNormalizedFloat && kind != hipChannelFormatKindFloat;
        let [x, y, z] = sampler.addressMode.map(|mode| mode.0);
        let fields = [
            (layout::MODE_CHANNELS, channels as u32),
            (layout::MODE_CHANNEL_BYTES, channel_bytes as u32),
            (layout::MODE_KIND, kind.0),
            (layout::MODE_READS_NORMALIZED, normalizes.into()),
            (layout::MODE_NORMALIZED_COORDINATES, (sampler.normalizedCoords != 0).into()),
            (layout::MODE_SRGB, (sampler.sRGB != 0).into()),
            (layout::MODE_FILTER, sampler.filterMode.0),
            (layout::MODE_ADDRESS, x | y << 2 | z << 4),
        ];
        fields.into_iter().map(|(shift, value)| value << shift).sum()
    }

    fn descriptor(&self, sampler: &hipTextureDesc) -> Vec<u8> {
        let (_, first) = self.levels[0];
        let size = [first.width, first.height, first.depth].map(|length| length as f32);
        let texture = layout::Texture {
            modes: self.modes(sampler),
            border: sampler.borderColor,
            level_filter: sampler.mipmapFilterMode.0,
            level_bias: sampler.mipmapLevelBias,
            lowest_level: sampler.minMipmapLevelClamp,
            highest_level: sampler.maxMipmapLevelClamp,
            level_count: self.levels.len() as u32,
            size,
            texel_size: size.map(f32::recip),
            levels: [],
        };
        let level = |(rows, extent): &(Rows, Extent)| layout::Level {
            data: rows.address as u64,
            row_bytes: rows.pitch as u64,
            slice_bytes: rows.slice_pitch as u64,
            extent: [extent.width, extent.height, extent.depth].map(|length| length as u32),
            unused: 0,
        };
        let levels: Vec<_> = self.levels.iter().map(level).collect();
        [bytemuck::bytes_of(&texture), bytemuck::cast_slice(&levels)].concat()
    }
}

impl Texture {
    /// Returns the handle.
    pub fn create(
        device: &'static Device,
        resource: hipResourceDesc,
        sampler: hipTextureDesc,
        view: Option<hipResourceViewDesc>,
    ) -> Result<usize> {
        Self::create_as(Role::Object, device, resource, sampler, view)
    }

    fn create_as(
        role: Role,
        device: &'static Device,
        resource: hipResourceDesc,
        sampler: hipTextureDesc,
        view: Option<hipResourceViewDesc>,
    ) -> Result<usize> {
        check_modes(&sampler)?;
        let mut texels = Texels::of(&resource)?;
        view.iter().try_for_each(|view| texels.narrow(view))?;
        let (bytes, modes) = (texels.descriptor(&sampler), texels.modes(&sampler));
        let image = match (role, texels.whole_array()) {
            (Role::Object, Some(array)) => sampling::choose(array, modes)?,
            (Role::Surface, Some(array)) => {
                array.mirror.iter().for_each(|mirror| mirror.make_stale());
                None
            }
            _ => None,
        };
        let descriptor = Region::new(device, bytes.len())?;
        let (handle, view) = (descriptor.address(), view.unwrap_or_default());
        device.write(handle, &bytes)?;
        LIVE_TEXTURES.insert(handle, Arc::new(LiveTexture { modes, image }));
        TEXTURES.insert(handle, Arc::new(Self { device, descriptor, resource, sampler, view, _arrays: texels.arrays }));
        Ok(handle)
    }

    pub fn create_surface(device: &'static Device, resource: hipResourceDesc) -> Result<usize> {
        ensure!(resource.resType == hipResourceTypeArray, "a surface is made from an array");
        Self::create_as(Role::Surface, device, resource, hipTextureDesc::default(), None)
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        TEXTURES.get(handle).ok_or(Error::invalid("that is not a live texture or surface"))
    }

    /// Destroys the object after the work that may use it. Null is no object, and no error.
    pub fn destroy(handle: usize) -> Result {
        if handle == 0 {
            return Ok(());
        }
        let texture = Self::get(handle)?;
        let faults = stream::drain_device(texture.device)?;
        TEXTURES.remove(texture.descriptor.address());
        faults
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        LIVE_TEXTURES.remove(self.descriptor.address());
    }
}

pub(crate) fn destroy_all(device: &Device) {
    TEXTURES.remove_where(|texture| texture.device == device);
    reference::forget_all(device);
}

fn check_modes(sampler: &hipTextureDesc) -> Result {
    let modes_exist = sampler.addressMode.iter().all(|mode| mode.0 <= hipAddressModeBorder.0)
        && sampler.filterMode.0.max(sampler.mipmapFilterMode.0) <= hipFilterModeLinear.0
        && sampler.readMode.0 <= hipReadModeNormalizedFloat.0;
    ensure!(modes_exist, "the texture has a mode that does not exist");
    Ok(())
}
