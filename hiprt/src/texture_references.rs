//! Texture references. Binding one, or changing one that is bound, waits for the device.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::code::{self, Module};
use rosehip_core::memory::Format;
use rosehip_core::texture::{self, Reference};
use rosehip_core::{Error, ensure};

/// Gives the reference of a `texture<>` variable.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetTextureReference(reference: Out<*const textureReference>, symbol: *const c_void) -> hipError_t {
    entry("hipGetTextureReference", |runtime| {
        let reference = reference.required()?;
        code::symbol(runtime.current(), symbol as usize)?;
        reference.set(symbol.cast())
    })
}

/// Finds a module's texture reference by name.
#[unsafe(no_mangle)]
pub extern "C" fn hipModuleGetTexRef(
    reference: Out<*mut textureReference>,
    module: hipModule_t,
    name: In<c_char>,
) -> hipError_t {
    entry("hipModuleGetTexRef", |runtime| {
        let (reference, name) = (reference.required()?, name.text()?.to_string_lossy());
        reference.set(Reference::in_module(runtime.current(), Module::get(module)?, &name)? as _)
    })
}

/// Binds linear memory. The offset is always zero.
/// In C++, `size = UINT_MAX`.
#[unsafe(no_mangle)]
pub extern "C" fn hipBindTexture(
    offset: Out<usize>,
    reference: In<textureReference>,
    memory: *const c_void,
    channels: In<hipChannelFormatDesc>,
    size: usize,
) -> hipError_t {
    entry("hipBindTexture", |runtime| {
        offset.set_if_wanted(0);
        Reference::new(runtime.current(), reference)?.bind_linear(memory, channels.get()?, size)
    })
}

/// Binds pitched memory. The offset is always zero.
#[unsafe(no_mangle)]
pub extern "C" fn hipBindTexture2D(
    offset: Out<usize>,
    reference: In<textureReference>,
    memory: *const c_void,
    channels: In<hipChannelFormatDesc>,
    width: usize,
    height: usize,
    pitch: usize,
) -> hipError_t {
    entry("hipBindTexture2D", |runtime| {
        offset.set_if_wanted(0);
        let memory = hipPitchedPtr { ptr: memory.cast_mut(), pitch, xsize: width, ysize: height };
        Reference::new(runtime.current(), reference)?.bind_pitched(memory, channels.get()?)
    })
}

/// Binds an array, in the array's own format.
#[unsafe(no_mangle)]
pub extern "C" fn hipBindTextureToArray(
    reference: In<textureReference>,
    array: hipArray_const_t,
    channels: In<hipChannelFormatDesc>,
) -> hipError_t {
    entry("hipBindTextureToArray", |runtime| {
        Format::from_channels(&channels.get()?)?;
        Reference::new(runtime.current(), reference)?.bind_array(array)
    })
}

/// Binds a mipmap, in the mipmap's own format.
#[unsafe(no_mangle)]
pub extern "C" fn hipBindTextureToMipmappedArray(
    reference: In<textureReference>,
    mipmap: hipMipmappedArray_const_t,
    channels: In<hipChannelFormatDesc>,
) -> hipError_t {
    entry("hipBindTextureToMipmappedArray", |runtime| {
        Format::from_channels(&channels.get()?)?;
        Reference::new(runtime.current(), reference)?.bind_mipmap(mipmap)
    })
}

/// Ends a binding.
#[unsafe(no_mangle)]
pub extern "C" fn hipUnbindTexture(reference: In<textureReference>) -> hipError_t {
    entry("hipUnbindTexture", |runtime| Reference::new(runtime.current(), reference)?.unbind())
}

/// Gives zero, since memory is bound at its own address.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetTextureAlignmentOffset(offset: Out<usize>, reference: In<textureReference>) -> hipError_t {
    entry("hipGetTextureAlignmentOffset", |_| {
        reference.required()?;
        offset.set(0)
    })
}

/// Binds linear memory, in the reference's format.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetAddress(
    offset: Out<usize>,
    reference: Out<textureReference>,
    memory: hipDeviceptr_t,
    size: usize,
) -> hipError_t {
    entry("hipTexRefSetAddress", |runtime| {
        offset.set_if_wanted(0);
        let reference = Reference::new(runtime.current(), reference.input())?;
        reference.bind_linear(memory, reference.channels(), size)
    })
}

/// Binds pitched memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetAddress2D(
    reference: Out<textureReference>,
    descriptor: In<HIP_ARRAY_DESCRIPTOR>,
    memory: hipDeviceptr_t,
    pitch: usize,
) -> hipError_t {
    entry("hipTexRefSetAddress2D", |runtime| {
        let given = descriptor.get()?;
        let memory = hipPitchedPtr { ptr: memory, pitch, xsize: given.Width, ysize: given.Height };
        let channels = Format::from_driver(given.Format, given.NumChannels)?.to_channels();
        Reference::new(runtime.current(), reference.input())?.bind_pitched(memory, channels)
    })
}

/// Binds an array.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetArray(
    reference: Out<textureReference>,
    array: hipArray_const_t,
    flags: c_uint,
) -> hipError_t {
    entry("hipTexRefSetArray", |runtime| {
        ensure!(flags == HIP_TRSA_OVERRIDE_FORMAT, "the array's format must override the reference's");
        Reference::new(runtime.current(), reference.input())?.bind_array(array)
    })
}

/// Binds a mipmap.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetMipmappedArray(
    reference: Out<textureReference>,
    mipmap: *mut hipMipmappedArray,
    flags: c_uint,
) -> hipError_t {
    entry("hipTexRefSetMipmappedArray", |runtime| {
        ensure!(flags == HIP_TRSA_OVERRIDE_FORMAT, "the array's format must override the reference's");
        Reference::new(runtime.current(), reference.input())?.bind_mipmap(mipmap)
    })
}

/// Gives the memory that is bound.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetAddress(memory: Out<hipDeviceptr_t>, reference: In<textureReference>) -> hipError_t {
    entry("hipTexRefGetAddress", |runtime| {
        memory.set(
            Reference::new(runtime.current(), reference)?.bound(&[hipResourceTypeLinear, hipResourceTypePitch2D])?,
        )
    })
}

/// Gives the array that is bound.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetArray(array: Out<hipArray_t>, reference: In<textureReference>) -> hipError_t {
    entry("hipTexRefGetArray", |runtime| {
        array.set(Reference::new(runtime.current(), reference)?.bound(&[hipResourceTypeArray])?.cast())
    })
}

/// Gives the mipmap that is bound.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetMipMappedArray(
    mipmap: Out<hipMipmappedArray_t>,
    reference: In<textureReference>,
) -> hipError_t {
    entry("hipTexRefGetMipMappedArray", |runtime| {
        mipmap.set(Reference::new(runtime.current(), reference)?.bound(&[hipResourceTypeMipmappedArray])?.cast())
    })
}

/// Sets what lies beyond the edges of one dimension.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetAddressMode(
    reference: Out<textureReference>,
    axis: c_int,
    mode: hipTextureAddressMode,
) -> hipError_t {
    entry("hipTexRefSetAddressMode", |runtime| {
        ensure!((0..3).contains(&axis), "there is no such dimension");
        Reference::new(runtime.current(), reference.input())?.change(|fields| fields.addressMode[axis as usize] = mode)
    })
}

/// Gives what lies beyond the edges of one dimension.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetAddressMode(
    mode: Out<hipTextureAddressMode>,
    reference: In<textureReference>,
    axis: c_int,
) -> hipError_t {
    entry("hipTexRefGetAddressMode", |_| {
        mode.set(*reference.get()?.addressMode.get(axis as usize).ok_or(Error::invalid("there is no such dimension"))?)
    })
}

/// Sets the filter.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetFilterMode(reference: Out<textureReference>, mode: hipTextureFilterMode) -> hipError_t {
    entry("hipTexRefSetFilterMode", |runtime| {
        Reference::new(runtime.current(), reference.input())?.change(|fields| fields.filterMode = mode)
    })
}

/// Gives the filter.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetFilterMode(
    mode: Out<hipTextureFilterMode>,
    reference: In<textureReference>,
) -> hipError_t {
    entry("hipTexRefGetFilterMode", |_| mode.set(reference.get()?.filterMode))
}

/// Sets the read mode, whether coordinates are normalised, and sRGB.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetFlags(reference: Out<textureReference>, flags: c_uint) -> hipError_t {
    entry("hipTexRefSetFlags", |runtime| Reference::new(runtime.current(), reference.input())?.set_flags(flags))
}

/// Gives the flags.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetFlags(flags: Out<c_uint>, reference: In<textureReference>) -> hipError_t {
    entry("hipTexRefGetFlags", |runtime| {
        flags.set(texture::sampler_to_driver(&Reference::new(runtime.current(), reference)?.sampler()).flags)
    })
}

/// Sets the format for later bindings of linear memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetFormat(
    reference: Out<textureReference>,
    format: hipArray_Format,
    channels: c_int,
) -> hipError_t {
    entry("hipTexRefSetFormat", |runtime| {
        Format::from_driver(format, channels as c_uint)?;
        Reference::new(runtime.current(), reference.input())?
            .change(|fields| (fields.format, fields.numChannels) = (format, channels))
    })
}

/// Gives the format.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetFormat(
    format: Out<hipArray_Format>,
    channels: Out<c_int>,
    reference: In<textureReference>,
) -> hipError_t {
    entry("hipTexRefGetFormat", |_| {
        let fields = reference.get()?;
        format.set(fields.format).and(channels.set(fields.numChannels))
    })
}

/// Sets the four channels of the border.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetBorderColor(reference: Out<textureReference>, color: Out<f32>) -> hipError_t {
    entry("hipTexRefSetBorderColor", |runtime| {
        Reference::new(runtime.current(), reference.input())?.set_border(color.input().cast().get()?)
    })
}

/// Gives the four channels of the border.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetBorderColor(color: Out<f32>, reference: In<textureReference>) -> hipError_t {
    entry("hipTexRefGetBorderColor", |runtime| {
        color.cast().set(Reference::new(runtime.current(), reference)?.sampler().borderColor)
    })
}

/// Remembers the greatest anisotropy.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetMaxAnisotropy(reference: Out<textureReference>, ratio: c_uint) -> hipError_t {
    entry("hipTexRefSetMaxAnisotropy", |runtime| {
        Reference::new(runtime.current(), reference.input())?.change(|fields| fields.maxAnisotropy = ratio)
    })
}

/// Gives the greatest anisotropy.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetMaxAnisotropy(ratio: Out<c_int>, reference: In<textureReference>) -> hipError_t {
    entry("hipTexRefGetMaxAnisotropy", |_| ratio.set(reference.get()?.maxAnisotropy as c_int))
}

/// Sets the filter between levels.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetMipmapFilterMode(
    reference: Out<textureReference>,
    mode: hipTextureFilterMode,
) -> hipError_t {
    entry("hipTexRefSetMipmapFilterMode", |runtime| {
        Reference::new(runtime.current(), reference.input())?.change(|fields| fields.mipmapFilterMode = mode)
    })
}

/// Gives the filter between levels.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetMipmapFilterMode(
    mode: Out<hipTextureFilterMode>,
    reference: In<textureReference>,
) -> hipError_t {
    entry("hipTexRefGetMipmapFilterMode", |_| mode.set(reference.get()?.mipmapFilterMode))
}

/// Sets what is added to each level.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetMipmapLevelBias(reference: Out<textureReference>, bias: f32) -> hipError_t {
    entry("hipTexRefSetMipmapLevelBias", |runtime| {
        Reference::new(runtime.current(), reference.input())?.change(|fields| fields.mipmapLevelBias = bias)
    })
}

/// Gives what is added to each level.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetMipmapLevelBias(bias: Out<f32>, reference: In<textureReference>) -> hipError_t {
    entry("hipTexRefGetMipmapLevelBias", |_| bias.set(reference.get()?.mipmapLevelBias))
}

/// Sets the range of levels.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefSetMipmapLevelClamp(
    reference: Out<textureReference>,
    lowest: f32,
    highest: f32,
) -> hipError_t {
    entry("hipTexRefSetMipmapLevelClamp", |runtime| {
        let reference = Reference::new(runtime.current(), reference.input())?;
        reference.change(|fields| (fields.minMipmapLevelClamp, fields.maxMipmapLevelClamp) = (lowest, highest))
    })
}

/// Gives the range of levels.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexRefGetMipmapLevelClamp(
    lowest: Out<f32>,
    highest: Out<f32>,
    reference: In<textureReference>,
) -> hipError_t {
    entry("hipTexRefGetMipmapLevelClamp", |_| {
        let fields = reference.get()?;
        lowest.set(fields.minMipmapLevelClamp).and(highest.set(fields.maxMipmapLevelClamp))
    })
}
