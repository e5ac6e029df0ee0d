//! Arrays.

use rosehip_abi::*;
use rosehip_core::memory::{Array, Format, Mipmap};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::drain_all;
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;

fn decode(given: HIP_ARRAY3D_DESCRIPTOR) -> Result<(Format, hipExtent, c_uint)> {
    let extent = hipExtent { width: given.Width, height: given.Height, depth: given.Depth };
    Ok((Format::from_driver(given.Format, given.NumChannels)?, extent, given.Flags))
}

/// Describes the channels of an element, by the bits in each.
#[entry]
fn hipCreateChannelDesc(x: c_int, y: c_int, z: c_int, w: c_int, kind: hipChannelFormatKind) -> hipChannelFormatDesc {
    hipChannelFormatDesc { x, y, z, w, f: kind }
}

/// Allocates an array of one or two dimensions.
#[entry]
fn hipMallocArray(
    runtime: &'static Runtime,
    array: Out<hipArray_t>,
    channels: In<hipChannelFormatDesc>,
    width: usize,
    #[default(0)] height: usize,
    #[default(hipArrayDefault)] flags: c_uint,
) -> Result {
    let (format, extent) = (Format::from_channels(&channels.get()?)?, hipExtent { width, height, depth: 0 });
    array.required()?.set(Array::create(runtime.current(), format, extent, flags)?.handle())
}

/// Allocates an array of any shape.
#[entry]
fn hipMalloc3DArray(
    runtime: &'static Runtime,
    array: Out<hipArray_t>,
    channels: In<hipChannelFormatDesc>,
    extent: hipExtent,
    flags: c_uint,
) -> Result {
    let format = Format::from_channels(&channels.get()?)?;
    array.required()?.set(Array::create(runtime.current(), format, extent, flags)?.handle())
}

/// `hipMallocArray`, as the driver API describes it.
#[entry]
fn hipArrayCreate(runtime: &'static Runtime, array: Out<hipArray_t>, descriptor: In<HIP_ARRAY_DESCRIPTOR>) -> Result {
    let given = descriptor.get()?;
    let format = Format::from_driver(given.Format, given.NumChannels)?;
    let extent = hipExtent { width: given.Width, height: given.Height, depth: 0 };
    array.required()?.set(Array::create(runtime.current(), format, extent, 0)?.handle())
}

/// `hipMalloc3DArray`, as the driver API describes it.
#[entry]
fn hipArray3DCreate(
    runtime: &'static Runtime,
    array: Out<hipArray_t>,
    descriptor: In<HIP_ARRAY3D_DESCRIPTOR>,
) -> Result {
    let (format, extent, flags) = decode(descriptor.get()?)?;
    array.required()?.set(Array::create(runtime.current(), format, extent, flags)?.handle())
}

/// Waits for the devices, and frees an array.
#[entry]
fn hipFreeArray(array: hipArray_t) -> Result {
    Array::destroy(array, drain_all)
}

/// Another name for `hipFreeArray`.
#[entry]
fn hipArrayDestroy(array: hipArray_t) -> Result {
    Array::destroy(array, drain_all)
}

/// Gives an array's format, extent and flags.
#[entry]
fn hipArrayGetInfo(
    channels: Out<hipChannelFormatDesc>,
    extent: Out<hipExtent>,
    flags: Out<c_uint>,
    array: hipArray_t,
) -> Result {
    let array = Array::get(array)?;
    ensure!(!(channels.is_null() && extent.is_null() && flags.is_null()), "nothing is asked for");
    channels.set_if_wanted(array.format.to_channels());
    extent.set_if_wanted(array.extent);
    flags.set_if_wanted(array.flags);
    Ok(())
}

/// Describes an array of one or two dimensions.
#[entry]
fn hipArrayGetDescriptor(descriptor: Out<HIP_ARRAY_DESCRIPTOR>, array: hipArray_t) -> Result {
    let HIP_ARRAY3D_DESCRIPTOR { Width, Height, Format, NumChannels, .. } = Array::get(array)?.descriptor();
    descriptor.set(HIP_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels })
}

/// Describes an array.
#[entry]
fn hipArray3DGetDescriptor(descriptor: Out<HIP_ARRAY3D_DESCRIPTOR>, array: hipArray_t) -> Result {
    descriptor.set(Array::get(array)?.descriptor())
}

/// Gives an array's format.
#[entry]
fn hipGetChannelDesc(channels: Out<hipChannelFormatDesc>, array: hipArray_const_t) -> Result {
    channels.required()?.set(Array::get(array)?.format.to_channels())
}

/// Allocates an array with mipmap levels.
#[entry]
fn hipMallocMipmappedArray(
    runtime: &'static Runtime,
    mipmap: Out<hipMipmappedArray_t>,
    channels: In<hipChannelFormatDesc>,
    extent: hipExtent,
    levels: c_uint,
    #[default(0)] flags: c_uint,
) -> Result {
    let format = Format::from_channels(&channels.get()?)?;
    mipmap.required()?.set(Mipmap::create(runtime.current(), format, extent, levels, flags)?.handle())
}

/// `hipMallocMipmappedArray`, as the driver API describes it.
#[entry]
fn hipMipmappedArrayCreate(
    runtime: &'static Runtime,
    mipmap: Out<hipMipmappedArray_t>,
    descriptor: Out<HIP_ARRAY3D_DESCRIPTOR>,
    levels: c_uint,
) -> Result {
    let (format, extent, flags) = decode(descriptor.input().get()?)?;
    mipmap.required()?.set(Mipmap::create(runtime.current(), format, extent, levels, flags)?.handle())
}

/// Gives one level of a mipmap as an array.
#[entry]
fn hipGetMipmappedArrayLevel(array: Out<hipArray_t>, mipmap: hipMipmappedArray_const_t, level: c_uint) -> Result {
    array.required()?.set(Mipmap::get(mipmap)?.level(level)?.handle())
}

/// Another name for `hipGetMipmappedArrayLevel`.
#[entry]
fn hipMipmappedArrayGetLevel(array: Out<hipArray_t>, mipmap: hipMipmappedArray_t, level: c_uint) -> Result {
    array.required()?.set(Mipmap::get(mipmap)?.level(level)?.handle())
}

/// Waits for the devices, and frees a mipmap with its levels.
#[entry]
fn hipFreeMipmappedArray(mipmap: hipMipmappedArray_t) -> Result {
    Mipmap::destroy(mipmap, drain_all)
}

/// Another name for `hipFreeMipmappedArray`.
#[entry]
fn hipMipmappedArrayDestroy(mipmap: hipMipmappedArray_t) -> Result {
    Mipmap::destroy(mipmap, drain_all)
}
