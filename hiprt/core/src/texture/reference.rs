//! Texture references: variables that hold a sampler's settings, and that binding gives a texture object.

use super::{Texture, check_modes, driver};
use crate::device::Device;
use crate::lock::{self, Mutex};
use crate::memory::{Allocation, Array, Format, Mipmap};
use crate::{Error, Result, code, ensure, stream};
use rosehip_abi::*;
use std::collections::BTreeMap;
use std::mem::offset_of;

/// What the runtime knows of each reference beyond its own fields, by its address.
static EXTRAS: Mutex<BTreeMap<usize, Extra>, { lock::LEAF }> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Extra {
    border: [f32; 4],
    /// The texture object on each device.
    bound: BTreeMap<usize, usize>,
}

pub struct Reference {
    device: &'static Device,
    variable: Out<textureReference>,
    pub fields: textureReference,
}

impl Reference {
    pub fn new(device: &'static Device, variable: In<textureReference>) -> Result<Self> {
        let fields = variable.get()?;
        // SAFETY: a reference is a variable, though HIP declares most pointers to one as constant.
        Ok(Self { device, variable: unsafe { Out::new(variable.address() as *mut _) }, fields })
    }

    /// Makes the host's side of a reference that only a loaded module defines. It lasts as long as the process.
    pub fn in_module(device: &'static Device, module: std::sync::Arc<code::Module>, name: &str) -> Result<usize> {
        module.global(device, name)?;
        Ok(code::texture_named(&module, name).unwrap_or_else(|| {
            let address = Box::into_raw(Box::<textureReference>::default()) as usize;
            code::register_texture(module, address, name);
            address
        }))
    }

    /// Changes the settings, and with them the texture if one is bound.
    pub fn change(mut self, change: impl FnOnce(&mut textureReference)) -> Result {
        change(&mut self.fields);
        check_modes(&self.sampler())?;
        self.variable.set_if_wanted(self.fields);
        self.resource().map_or(Ok(()), |resource| self.bind(resource))
    }

    pub fn set_flags(self, flags: c_uint) -> Result {
        let known = HIP_TRSF_READ_AS_INTEGER | HIP_TRSF_NORMALIZED_COORDINATES | HIP_TRSF_SRGB;
        ensure!(flags & !known == 0, "the flags are not valid");
        let wanted = driver::with_flags(self.sampler(), flags);
        self.change(|fields| {
            (fields.readMode, fields.normalized, fields.sRGB) = (wanted.readMode, wanted.normalizedCoords, wanted.sRGB)
        })
    }

    pub fn set_border(self, color: [f32; 4]) -> Result {
        EXTRAS.lock().entry(self.variable.address()).or_default().border = color;
        self.change(|_| ())
    }

    pub fn sampler(&self) -> hipTextureDesc {
        let fields = &self.fields;
        hipTextureDesc {
            addressMode: fields.addressMode,
            filterMode: fields.filterMode,
            readMode: fields.readMode,
            sRGB: fields.sRGB,
            borderColor: EXTRAS.lock().get(&self.variable.address()).map_or([0.0; 4], |extra| extra.border),
            normalizedCoords: fields.normalized,
            maxAnisotropy: fields.maxAnisotropy,
            mipmapFilterMode: fields.mipmapFilterMode,
            mipmapLevelBias: fields.mipmapLevelBias,
            minMipmapLevelClamp: fields.minMipmapLevelClamp,
            maxMipmapLevelClamp: fields.maxMipmapLevelClamp,
        }
    }

    /// The format that the driver API gave the reference, or else the one of its type.
    pub fn channels(&self) -> hipChannelFormatDesc {
        let given = Format::from_driver(self.fields.format, self.fields.numChannels as c_uint);
        given.map_or(self.fields.channelDesc, Format::to_channels)
    }

    fn resource(&self) -> Result<hipResourceDesc> {
        let bound =
            EXTRAS.lock().get(&self.variable.address()).and_then(|extra| extra.bound.get(&self.device.index).copied());
        Ok(Texture::get(bound.unwrap_or(0))?.resource)
    }

    /// The array, mipmap or memory that is bound, which must be of one of `types`.
    pub fn bound(&self, types: &[hipResourceType]) -> Result<*mut c_void> {
        let resource = self.resource()?;
        ensure!(types.contains(&resource.resType), "the reference is bound to another type of resource");
        // SAFETY: every member of the union starts with a handle or an address.
        Ok(unsafe { resource.res.linear.devPtr })
    }

    /// A size beyond the allocation, as the default is, means the rest of it.
    pub fn bind_linear(&self, address: *const c_void, channels: hipChannelFormatDesc, size: usize) -> Result {
        let found = Allocation::get(address as usize)?;
        let mut resource = hipResourceDesc { resType: hipResourceTypeLinear, ..Default::default() };
        resource.res.linear.devPtr = address.cast_mut();
        resource.res.linear.desc = channels;
        resource.res.linear.sizeInBytes = size.min(found.base + found.size - address as usize);
        self.bind(resource)
    }

    pub fn bind_pitched(&self, memory: hipPitchedPtr, channels: hipChannelFormatDesc) -> Result {
        let mut resource = hipResourceDesc { resType: hipResourceTypePitch2D, ..Default::default() };
        resource.res.pitch2D.devPtr = memory.ptr;
        resource.res.pitch2D.desc = channels;
        resource.res.pitch2D.width = memory.xsize;
        resource.res.pitch2D.height = memory.ysize;
        resource.res.pitch2D.pitchInBytes = memory.pitch;
        self.bind(resource)
    }

    pub fn bind_array(&self, array: hipArray_const_t) -> Result {
        let mut resource = hipResourceDesc { resType: hipResourceTypeArray, ..Default::default() };
        resource.res.array.array = Array::get(array).map_err(|error| error.with_code(hipErrorInvalidValue))?.handle();
        self.bind(resource)
    }

    pub fn bind_mipmap(&self, mipmap: hipMipmappedArray_const_t) -> Result {
        let mut resource = hipResourceDesc { resType: hipResourceTypeMipmappedArray, ..Default::default() };
        resource.res.mipmap.mipmap =
            Mipmap::get(mipmap).map_err(|error| error.with_code(hipErrorInvalidValue))?.handle();
        self.bind(resource)
    }

    fn bind(&self, resource: hipResourceDesc) -> Result {
        let copies = self.copies()?;
        self.point(&copies, Texture::create_as(super::Role::Reference, self.device, resource, self.sampler(), None)?)
    }

    pub fn unbind(&self) -> Result {
        self.point(&self.copies()?, 0)
    }

    fn copies(&self) -> Result<Vec<usize>> {
        let copies = code::texture_variables(self.device, self.variable.address());
        copies.ok_or(Error::new(hipErrorInvalidSymbol, "that is not a texture reference of any module"))
    }

    /// Earlier launches must see the earlier texture, so this waits for them.
    fn point(&self, copies: &[usize], texture: usize) -> Result {
        let earlier_work = stream::drain_device(self.device)?;
        for copy in copies {
            self.device.write(copy + offset_of!(textureReference, textureObject), &texture.to_le_bytes())?;
        }
        self.variable.set_if_wanted(textureReference { textureObject: texture as hipTextureObject_t, ..self.fields });
        let earlier =
            EXTRAS.lock().entry(self.variable.address()).or_default().bound.insert(self.device.index, texture);
        Texture::destroy(earlier.unwrap_or(0)).and(earlier_work)
    }
}

pub fn forget_all(device: &Device) {
    EXTRAS.lock().values_mut().for_each(|extra| _ = extra.bound.remove(&device.index));
}
