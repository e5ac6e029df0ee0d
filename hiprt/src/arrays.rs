//! Arrays.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::memory::{Array, Format, Mipmap};
use rosehip_core::{Result, ensure};

fn decode(given: HIP_ARRAY3D_DESCRIPTOR) -> Result<(Format, hipExtent, c_uint)> {
    let extent = hipExtent { width: given.Width, height: given.Height, depth: given.Depth };
    Ok((Format::from_driver(given.Format, given.NumChannels)?, extent, given.Flags))
}

/// Describes the channels of an element, by the bits in each.
#[unsafe(no_mangle)]
pub extern "C" fn hipCreateChannelDesc(
    x: c_int,
    y: c_int,
    z: c_int,
    w: c_int,
    kind: hipChannelFormatKind,
) -> hipChannelFormatDesc {
    hipChannelFormatDesc { x, y, z, w, f: kind }
}

/// Allocates an array of one or two dimensions.
/// In C++, `height = 0`, `flags = hipArrayDefault`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMallocArray(
    array: Out<hipArray_t>,
    channels: In<hipChannelFormatDesc>,
    width: usize,
    height: usize,
    flags: c_uint,
) -> hipError_t {
    entry("hipMallocArray", |runtime| {
        let (format, extent) = (Format::from_channels(&channels.get()?)?, hipExtent { width, height, depth: 0 });
        array.required()?.set(Array::create(runtime.current(), format, extent, flags)?.handle())
    })
}

/// Allocates an array of any shape.
#[unsafe(no_mangle)]
pub extern "C" fn hipMalloc3DArray(
    array: Out<hipArray_t>,
    channels: In<hipChannelFormatDesc>,
    extent: hipExtent,
    flags: c_uint,
) -> hipError_t {
    entry("hipMalloc3DArray", |runtime| {
        let format = Format::from_channels(&channels.get()?)?;
        array.required()?.set(Array::create(runtime.current(), format, extent, flags)?.handle())
    })
}

/// `hipMallocArray`, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipArrayCreate(array: Out<hipArray_t>, descriptor: In<HIP_ARRAY_DESCRIPTOR>) -> hipError_t {
    entry("hipArrayCreate", |runtime| {
        let given = descriptor.get()?;
        let format = Format::from_driver(given.Format, given.NumChannels)?;
        let extent = hipExtent { width: given.Width, height: given.Height, depth: 0 };
        array.required()?.set(Array::create(runtime.current(), format, extent, 0)?.handle())
    })
}

/// `hipMalloc3DArray`, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipArray3DCreate(array: Out<hipArray_t>, descriptor: In<HIP_ARRAY3D_DESCRIPTOR>) -> hipError_t {
    entry("hipArray3DCreate", |runtime| {
        let (format, extent, flags) = decode(descriptor.get()?)?;
        array.required()?.set(Array::create(runtime.current(), format, extent, flags)?.handle())
    })
}

/// Waits for the devices, and frees an array.
#[unsafe(no_mangle)]
pub extern "C" fn hipFreeArray(array: hipArray_t) -> hipError_t {
    entry("hipFreeArray", |_| Array::destroy(array))
}

/// Another name for `hipFreeArray`.
#[unsafe(no_mangle)]
pub extern "C" fn hipArrayDestroy(array: hipArray_t) -> hipError_t {
    entry("hipArrayDestroy", |_| Array::destroy(array))
}

/// Gives an array's format, extent and flags.
#[unsafe(no_mangle)]
pub extern "C" fn hipArrayGetInfo(
    channels: Out<hipChannelFormatDesc>,
    extent: Out<hipExtent>,
    flags: Out<c_uint>,
    array: hipArray_t,
) -> hipError_t {
    entry("hipArrayGetInfo", |_| {
        let array = Array::get(array)?;
        ensure!(!(channels.is_null() && extent.is_null() && flags.is_null()), "nothing is asked for");
        channels.set_if_wanted(array.format.to_channels());
        extent.set_if_wanted(array.extent);
        flags.set_if_wanted(array.flags);
        Ok(())
    })
}

/// Describes an array of one or two dimensions.
#[unsafe(no_mangle)]
pub extern "C" fn hipArrayGetDescriptor(descriptor: Out<HIP_ARRAY_DESCRIPTOR>, array: hipArray_t) -> hipError_t {
    entry("hipArrayGetDescriptor", |_| {
        let HIP_ARRAY3D_DESCRIPTOR { Width, Height, Format, NumChannels, .. } = Array::get(array)?.descriptor();
        descriptor.set(HIP_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels })
    })
}

/// Describes an array.
#[unsafe(no_mangle)]
pub extern "C" fn hipArray3DGetDescriptor(descriptor: Out<HIP_ARRAY3D_DESCRIPTOR>, array: hipArray_t) -> hipError_t {
    entry("hipArray3DGetDescriptor", |_| descriptor.set(Array::get(array)?.descriptor()))
}

/// Gives an array's format.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetChannelDesc(channels: Out<hipChannelFormatDesc>, array: hipArray_const_t) -> hipError_t {
    entry("hipGetChannelDesc", |_| channels.required()?.set(Array::get(array)?.format.to_channels()))
}

/// Allocates an array with mipmap levels.
/// In C++, `flags = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMallocMipmappedArray(
    mipmap: Out<hipMipmappedArray_t>,
    channels: In<hipChannelFormatDesc>,
    extent: hipExtent,
    levels: c_uint,
    flags: c_uint,
) -> hipError_t {
    entry("hipMallocMipmappedArray", |runtime| {
        let format = Format::from_channels(&channels.get()?)?;
        mipmap.required()?.set(Mipmap::create(runtime.current(), format, extent, levels, flags)?.handle())
    })
}

/// `hipMallocMipmappedArray`, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipMipmappedArrayCreate(
    mipmap: Out<hipMipmappedArray_t>,
    descriptor: Out<HIP_ARRAY3D_DESCRIPTOR>,
    levels: c_uint,
) -> hipError_t {
    entry("hipMipmappedArrayCreate", |runtime| {
        let (format, extent, flags) = decode(descriptor.input().get()?)?;
        mipmap.required()?.set(Mipmap::create(runtime.current(), format, extent, levels, flags)?.handle())
    })
}

/// Gives one level of a mipmap as an array.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetMipmappedArrayLevel(
    array: Out<hipArray_t>,
    mipmap: hipMipmappedArray_const_t,
    level: c_uint,
) -> hipError_t {
    entry("hipGetMipmappedArrayLevel", |_| array.required()?.set(Mipmap::get(mipmap)?.level(level)?.handle()))
}

/// Another name for `hipGetMipmappedArrayLevel`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMipmappedArrayGetLevel(
    array: Out<hipArray_t>,
    mipmap: hipMipmappedArray_t,
    level: c_uint,
) -> hipError_t {
    entry("hipMipmappedArrayGetLevel", |_| array.required()?.set(Mipmap::get(mipmap)?.level(level)?.handle()))
}

/// Waits for the devices, and frees a mipmap with its levels.
#[unsafe(no_mangle)]
pub extern "C" fn hipFreeMipmappedArray(mipmap: hipMipmappedArray_t) -> hipError_t {
    entry("hipFreeMipmappedArray", |_| Mipmap::destroy(mipmap))
}

/// Another name for `hipFreeMipmappedArray`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMipmappedArrayDestroy(mipmap: hipMipmappedArray_t) -> hipError_t {
    entry("hipMipmappedArrayDestroy", |_| Mipmap::destroy(mipmap))
}
