//! Converts between the driver API's descriptions of a texture and the runtime API's.

use crate::memory::Format;
use crate::{Error, Result};
use rosehip_abi::*;

pub fn resource_from_driver(given: &HIP_RESOURCE_DESC) -> Result<hipResourceDesc> {
    let mut resource = hipResourceDesc { resType: hipResourceType(given.resType.0), ..Default::default() };
    // SAFETY: the union holds only integers and addresses.
    let (array, mipmap, linear, pitched) =
        unsafe { (given.res.array, given.res.mipmap, given.res.linear, given.res.pitch2D) };
    match resource.resType {
        hipResourceTypeArray => resource.res.array.array = array.hArray,
        hipResourceTypeMipmappedArray => resource.res.mipmap.mipmap = mipmap.hMipmappedArray,
        hipResourceTypeLinear => {
            resource.res.linear.devPtr = linear.devPtr;
            resource.res.linear.desc = Format::from_driver(linear.format, linear.numChannels)?.to_channels();
            resource.res.linear.sizeInBytes = linear.sizeInBytes;
        }
        _ => {
            resource.res.pitch2D.devPtr = pitched.devPtr;
            resource.res.pitch2D.desc = Format::from_driver(pitched.format, pitched.numChannels)?.to_channels();
            resource.res.pitch2D.width = pitched.width;
            resource.res.pitch2D.height = pitched.height;
            resource.res.pitch2D.pitchInBytes = pitched.pitchInBytes;
        }
    }
    Ok(resource)
}

pub fn resource_to_driver(given: &hipResourceDesc) -> Result<HIP_RESOURCE_DESC> {
    let mut resource = HIP_RESOURCE_DESC { resType: HIPresourcetype_enum(given.resType.0), ..Default::default() };
    // SAFETY: the union holds only integers and addresses.
    let (array, mipmap, linear, pitched) =
        unsafe { (given.res.array, given.res.mipmap, given.res.linear, given.res.pitch2D) };
    match given.resType {
        hipResourceTypeArray => resource.res.array.hArray = array.array,
        hipResourceTypeMipmappedArray => resource.res.mipmap.hMipmappedArray = mipmap.mipmap,
        hipResourceTypeLinear => {
            let format = Format::from_channels(&linear.desc)?;
            resource.res.linear.devPtr = linear.devPtr;
            resource.res.linear.format = format.to_driver();
            resource.res.linear.numChannels = format.channels as c_uint;
            resource.res.linear.sizeInBytes = linear.sizeInBytes;
        }
        _ => {
            let format = Format::from_channels(&pitched.desc)?;
            resource.res.pitch2D.devPtr = pitched.devPtr;
            resource.res.pitch2D.format = format.to_driver();
            resource.res.pitch2D.numChannels = format.channels as c_uint;
            resource.res.pitch2D.width = pitched.width;
            resource.res.pitch2D.height = pitched.height;
            resource.res.pitch2D.pitchInBytes = pitched.pitchInBytes;
        }
    }
    Ok(resource)
}

/// Sets the fields that the driver API's flags stand for.
pub(super) fn with_flags(sampler: hipTextureDesc, flags: c_uint) -> hipTextureDesc {
    hipTextureDesc {
        readMode: if flags & HIP_TRSF_READ_AS_INTEGER != 0 {
            hipReadModeElementType
        } else {
            hipReadModeNormalizedFloat
        },
        normalizedCoords: (flags & HIP_TRSF_NORMALIZED_COORDINATES != 0).into(),
        sRGB: (flags & HIP_TRSF_SRGB != 0).into(),
        ..sampler
    }
}

pub fn sampler_from_driver(given: &HIP_TEXTURE_DESC) -> hipTextureDesc {
    let sampler = hipTextureDesc {
        addressMode: given.addressMode.map(|mode| hipTextureAddressMode(mode.0)),
        filterMode: hipTextureFilterMode(given.filterMode.0),
        borderColor: given.borderColor,
        maxAnisotropy: given.maxAnisotropy,
        mipmapFilterMode: hipTextureFilterMode(given.mipmapFilterMode.0),
        mipmapLevelBias: given.mipmapLevelBias,
        minMipmapLevelClamp: given.minMipmapLevelClamp,
        maxMipmapLevelClamp: given.maxMipmapLevelClamp,
        ..Default::default()
    };
    with_flags(sampler, given.flags)
}

pub fn sampler_to_driver(given: &hipTextureDesc) -> HIP_TEXTURE_DESC {
    let flag = |set: bool, flag| if set { flag } else { 0 };
    HIP_TEXTURE_DESC {
        addressMode: given.addressMode.map(|mode| HIPaddress_mode_enum(mode.0)),
        filterMode: HIPfilter_mode_enum(given.filterMode.0),
        flags: flag(given.readMode == hipReadModeElementType, HIP_TRSF_READ_AS_INTEGER)
            | flag(given.normalizedCoords != 0, HIP_TRSF_NORMALIZED_COORDINATES)
            | flag(given.sRGB != 0, HIP_TRSF_SRGB),
        borderColor: given.borderColor,
        maxAnisotropy: given.maxAnisotropy,
        mipmapFilterMode: HIPfilter_mode_enum(given.mipmapFilterMode.0),
        mipmapLevelBias: given.mipmapLevelBias,
        minMipmapLevelClamp: given.minMipmapLevelClamp,
        maxMipmapLevelClamp: given.maxMipmapLevelClamp,
        ..Default::default()
    }
}

pub fn view_from_driver(given: HIP_RESOURCE_VIEW_DESC) -> hipResourceViewDesc {
    hipResourceViewDesc {
        format: hipResourceViewFormat(given.format.0),
        width: given.width,
        height: given.height,
        depth: given.depth,
        firstMipmapLevel: given.firstMipmapLevel,
        lastMipmapLevel: given.lastMipmapLevel,
        firstLayer: given.firstLayer,
        lastLayer: given.lastLayer,
    }
}

pub fn view_to_driver(given: hipResourceViewDesc) -> HIP_RESOURCE_VIEW_DESC {
    HIP_RESOURCE_VIEW_DESC {
        format: HIPresourceViewFormat_enum(given.format.0),
        width: given.width,
        height: given.height,
        depth: given.depth,
        firstMipmapLevel: given.firstMipmapLevel,
        lastMipmapLevel: given.lastMipmapLevel,
        firstLayer: given.firstLayer,
        lastLayer: given.lastLayer,
        ..Default::default()
    }
}

/// The formats of views are numbered from one, with one, two and four channels for each type in turn.
pub(super) fn view_format(format: hipResourceViewFormat) -> Result<Format> {
    const TYPES: [hipArray_Format; 8] = [
        HIP_AD_FORMAT_UNSIGNED_INT8,
        HIP_AD_FORMAT_SIGNED_INT8,
        HIP_AD_FORMAT_UNSIGNED_INT16,
        HIP_AD_FORMAT_SIGNED_INT16,
        HIP_AD_FORMAT_UNSIGNED_INT32,
        HIP_AD_FORMAT_SIGNED_INT32,
        HIP_AD_FORMAT_HALF,
        HIP_AD_FORMAT_FLOAT,
    ];
    let index = format.0.wrapping_sub(1);
    let element =
        TYPES.get(index as usize / 3).ok_or(Error::new(hipErrorNotSupported, "Rosehip has no compressed textures"))?;
    Format::from_driver(*element, 1 << (index % 3))
}
