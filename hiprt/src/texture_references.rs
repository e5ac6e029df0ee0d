//! Texture references. Binding one, or changing one that is bound, waits for the device.

use rosehip_abi::*;
use rosehip_core::code::{self, Module};
use rosehip_core::memory::Format;
use rosehip_core::runtime::Runtime;
use rosehip_core::texture::{self, Reference};
use rosehip_core::{Error, Result, ensure};
use rosehip_entry_macro::entry;

/// Gives the reference of a `texture<>` variable.
#[entry]
fn hipGetTextureReference(
    runtime: &'static Runtime,
    reference: Out<*const textureReference>,
    symbol: *const c_void,
) -> Result {
    let reference = reference.required()?;
    code::symbol(runtime.current(), symbol as usize)?;
    reference.set(symbol.cast())
}

/// Finds a module's texture reference by name.
#[entry]
fn hipModuleGetTexRef(
    runtime: &'static Runtime,
    reference: Out<*mut textureReference>,
    module: hipModule_t,
    name: In<c_char>,
) -> Result {
    let (reference, name) = (reference.required()?, name.text()?.to_string_lossy());
    reference.set(Reference::in_module(runtime.current(), Module::get(module)?, &name)? as _)
}

/// Binds linear memory. The offset is always zero.
#[entry]
fn hipBindTexture(
    runtime: &'static Runtime,
    offset: Out<usize>,
    reference: In<textureReference>,
    memory: *const c_void,
    channels: In<hipChannelFormatDesc>,
    #[default(UINT_MAX)] size: usize,
) -> Result {
    offset.set_if_wanted(0);
    Reference::new(runtime.current(), reference)?.bind_linear(memory, channels.get()?, size)
}

/// Binds pitched memory. The offset is always zero.
#[entry]
fn hipBindTexture2D(
    runtime: &'static Runtime,
    offset: Out<usize>,
    reference: In<textureReference>,
    memory: *const c_void,
    channels: In<hipChannelFormatDesc>,
    width: usize,
    height: usize,
    pitch: usize,
) -> Result {
    offset.set_if_wanted(0);
    let memory = hipPitchedPtr { ptr: memory.cast_mut(), pitch, xsize: width, ysize: height };
    Reference::new(runtime.current(), reference)?.bind_pitched(memory, channels.get()?)
}

/// Binds an array, in the array's own format.
#[entry]
fn hipBindTextureToArray(
    runtime: &'static Runtime,
    reference: In<textureReference>,
    array: hipArray_const_t,
    channels: In<hipChannelFormatDesc>,
) -> Result {
    Format::from_channels(&channels.get()?)?;
    Reference::new(runtime.current(), reference)?.bind_array(array)
}

/// Binds a mipmap, in the mipmap's own format.
#[entry]
fn hipBindTextureToMipmappedArray(
    runtime: &'static Runtime,
    reference: In<textureReference>,
    mipmap: hipMipmappedArray_const_t,
    channels: In<hipChannelFormatDesc>,
) -> Result {
    Format::from_channels(&channels.get()?)?;
    Reference::new(runtime.current(), reference)?.bind_mipmap(mipmap)
}

/// Ends a binding.
#[entry]
fn hipUnbindTexture(runtime: &'static Runtime, reference: In<textureReference>) -> Result {
    Reference::new(runtime.current(), reference)?.unbind()
}

/// Gives zero, since memory is bound at its own address.
#[entry]
fn hipGetTextureAlignmentOffset(offset: Out<usize>, reference: In<textureReference>) -> Result {
    reference.required()?;
    offset.set(0)
}

/// Binds linear memory, in the reference's format.
#[entry]
fn hipTexRefSetAddress(
    runtime: &'static Runtime,
    offset: Out<usize>,
    reference: Out<textureReference>,
    memory: hipDeviceptr_t,
    size: usize,
) -> Result {
    offset.set_if_wanted(0);
    let reference = Reference::new(runtime.current(), reference.input())?;
    reference.bind_linear(memory, reference.channels(), size)
}

/// Binds pitched memory.
#[entry]
fn hipTexRefSetAddress2D(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    descriptor: In<HIP_ARRAY_DESCRIPTOR>,
    memory: hipDeviceptr_t,
    pitch: usize,
) -> Result {
    let given = descriptor.get()?;
    let memory = hipPitchedPtr { ptr: memory, pitch, xsize: given.Width, ysize: given.Height };
    let channels = Format::from_driver(given.Format, given.NumChannels)?.to_channels();
    Reference::new(runtime.current(), reference.input())?.bind_pitched(memory, channels)
}

/// Binds an array.
#[entry]
fn hipTexRefSetArray(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    array: hipArray_const_t,
    flags: c_uint,
) -> Result {
    ensure!(flags == HIP_TRSA_OVERRIDE_FORMAT, "the array's format must override the reference's");
    Reference::new(runtime.current(), reference.input())?.bind_array(array)
}

/// Binds a mipmap.
#[entry]
fn hipTexRefSetMipmappedArray(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    mipmap: *mut hipMipmappedArray,
    flags: c_uint,
) -> Result {
    ensure!(flags == HIP_TRSA_OVERRIDE_FORMAT, "the array's format must override the reference's");
    Reference::new(runtime.current(), reference.input())?.bind_mipmap(mipmap)
}

/// Gives the memory that is bound.
#[entry]
fn hipTexRefGetAddress(
    runtime: &'static Runtime,
    memory: Out<hipDeviceptr_t>,
    reference: In<textureReference>,
) -> Result {
    memory.set(Reference::new(runtime.current(), reference)?.bound(&[hipResourceTypeLinear, hipResourceTypePitch2D])?)
}

/// Gives the array that is bound.
#[entry]
fn hipTexRefGetArray(runtime: &'static Runtime, array: Out<hipArray_t>, reference: In<textureReference>) -> Result {
    array.set(Reference::new(runtime.current(), reference)?.bound(&[hipResourceTypeArray])?.cast())
}

/// Gives the mipmap that is bound.
#[entry]
fn hipTexRefGetMipMappedArray(
    runtime: &'static Runtime,
    mipmap: Out<hipMipmappedArray_t>,
    reference: In<textureReference>,
) -> Result {
    mipmap.set(Reference::new(runtime.current(), reference)?.bound(&[hipResourceTypeMipmappedArray])?.cast())
}

/// Sets what lies beyond the edges of one dimension.
#[entry]
fn hipTexRefSetAddressMode(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    axis: c_int,
    mode: hipTextureAddressMode,
) -> Result {
    ensure!((0..3).contains(&axis), "there is no such dimension");
    Reference::new(runtime.current(), reference.input())?.change(|fields| fields.addressMode[axis as usize] = mode)
}

/// Gives what lies beyond the edges of one dimension.
#[entry]
fn hipTexRefGetAddressMode(mode: Out<hipTextureAddressMode>, reference: In<textureReference>, axis: c_int) -> Result {
    mode.set(*reference.get()?.addressMode.get(axis as usize).ok_or(Error::invalid("there is no such dimension"))?)
}

/// Sets the filter.
#[entry]
fn hipTexRefSetFilterMode(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    mode: hipTextureFilterMode,
) -> Result {
    Reference::new(runtime.current(), reference.input())?.change(|fields| fields.filterMode = mode)
}

/// Gives the filter.
#[entry]
fn hipTexRefGetFilterMode(mode: Out<hipTextureFilterMode>, reference: In<textureReference>) -> Result {
    mode.set(reference.get()?.filterMode)
}

/// Sets the read mode, whether coordinates are normalised, and sRGB.
#[entry]
fn hipTexRefSetFlags(runtime: &'static Runtime, reference: Out<textureReference>, flags: c_uint) -> Result {
    Reference::new(runtime.current(), reference.input())?.set_flags(flags)
}

/// Gives the flags.
#[entry]
fn hipTexRefGetFlags(runtime: &'static Runtime, flags: Out<c_uint>, reference: In<textureReference>) -> Result {
    flags.set(texture::sampler_to_driver(&Reference::new(runtime.current(), reference)?.sampler()).flags)
}

/// Sets the format for later bindings of linear memory.
#[entry]
fn hipTexRefSetFormat(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    format: hipArray_Format,
    channels: c_int,
) -> Result {
    Format::from_driver(format, channels as c_uint)?;
    Reference::new(runtime.current(), reference.input())?
        .change(|fields| (fields.format, fields.numChannels) = (format, channels))
}

/// Gives the format.
#[entry]
fn hipTexRefGetFormat(format: Out<hipArray_Format>, channels: Out<c_int>, reference: In<textureReference>) -> Result {
    let fields = reference.get()?;
    format.set(fields.format).and(channels.set(fields.numChannels))
}

/// Sets the four channels of the border.
#[entry]
fn hipTexRefSetBorderColor(runtime: &'static Runtime, reference: Out<textureReference>, color: Out<f32>) -> Result {
    Reference::new(runtime.current(), reference.input())?.set_border(color.input().cast().get()?)
}

/// Gives the four channels of the border.
#[entry]
fn hipTexRefGetBorderColor(runtime: &'static Runtime, color: Out<f32>, reference: In<textureReference>) -> Result {
    color.cast().set(Reference::new(runtime.current(), reference)?.sampler().borderColor)
}

/// Remembers the greatest anisotropy.
#[entry(no_effect)]
fn hipTexRefSetMaxAnisotropy(runtime: &'static Runtime, reference: Out<textureReference>, ratio: c_uint) -> Result {
    Reference::new(runtime.current(), reference.input())?.change(|fields| fields.maxAnisotropy = ratio)
}

/// Gives the greatest anisotropy.
#[entry]
fn hipTexRefGetMaxAnisotropy(ratio: Out<c_int>, reference: In<textureReference>) -> Result {
    ratio.set(reference.get()?.maxAnisotropy as c_int)
}

/// Sets the filter between levels.
#[entry]
fn hipTexRefSetMipmapFilterMode(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    mode: hipTextureFilterMode,
) -> Result {
    Reference::new(runtime.current(), reference.input())?.change(|fields| fields.mipmapFilterMode = mode)
}

/// Gives the filter between levels.
#[entry]
fn hipTexRefGetMipmapFilterMode(mode: Out<hipTextureFilterMode>, reference: In<textureReference>) -> Result {
    mode.set(reference.get()?.mipmapFilterMode)
}

/// Sets what is added to each level.
#[entry]
fn hipTexRefSetMipmapLevelBias(runtime: &'static Runtime, reference: Out<textureReference>, bias: f32) -> Result {
    Reference::new(runtime.current(), reference.input())?.change(|fields| fields.mipmapLevelBias = bias)
}

/// Gives what is added to each level.
#[entry]
fn hipTexRefGetMipmapLevelBias(bias: Out<f32>, reference: In<textureReference>) -> Result {
    bias.set(reference.get()?.mipmapLevelBias)
}

/// Sets the range of levels.
#[entry]
fn hipTexRefSetMipmapLevelClamp(
    runtime: &'static Runtime,
    reference: Out<textureReference>,
    lowest: f32,
    highest: f32,
) -> Result {
    let reference = Reference::new(runtime.current(), reference.input())?;
    reference.change(|fields| (fields.minMipmapLevelClamp, fields.maxMipmapLevelClamp) = (lowest, highest))
}

/// Gives the range of levels.
#[entry]
fn hipTexRefGetMipmapLevelClamp(lowest: Out<f32>, highest: Out<f32>, reference: In<textureReference>) -> Result {
    let fields = reference.get()?;
    lowest.set(fields.minMipmapLevelClamp).and(highest.set(fields.maxMipmapLevelClamp))
}
