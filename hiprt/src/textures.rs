//! Texture and surface objects.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::texture::{self, Texture};

/// Makes a texture over an array, a mipmap, or linear or pitched memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipCreateTextureObject(
    object: Out<hipTextureObject_t>,
    resource: In<hipResourceDesc>,
    sampler: In<hipTextureDesc>,
    view: In<hipResourceViewDesc>,
) -> hipError_t {
    entry("hipCreateTextureObject", |runtime| {
        object
            .required()?
            .set(Texture::create(runtime.current(), resource.get()?, sampler.get()?, view.get().ok())? as _)
    })
}

/// Waits for the device, and destroys a texture.
#[unsafe(no_mangle)]
pub extern "C" fn hipDestroyTextureObject(object: hipTextureObject_t) -> hipError_t {
    entry("hipDestroyTextureObject", |_| Texture::destroy(object as usize))
}

/// Gives a texture's resource.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetTextureObjectResourceDesc(
    resource: Out<hipResourceDesc>,
    object: hipTextureObject_t,
) -> hipError_t {
    entry("hipGetTextureObjectResourceDesc", |_| resource.set(Texture::get(object as usize)?.resource))
}

/// Gives how a texture is sampled.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetTextureObjectTextureDesc(
    sampler: Out<hipTextureDesc>,
    object: hipTextureObject_t,
) -> hipError_t {
    entry("hipGetTextureObjectTextureDesc", |_| sampler.set(Texture::get(object as usize)?.sampler))
}

/// Gives a texture's view.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetTextureObjectResourceViewDesc(
    view: Out<hipResourceViewDesc>,
    object: hipTextureObject_t,
) -> hipError_t {
    entry("hipGetTextureObjectResourceViewDesc", |_| view.set(Texture::get(object as usize)?.view))
}

/// `hipCreateTextureObject`, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexObjectCreate(
    object: Out<hipTextureObject_t>,
    resource: In<HIP_RESOURCE_DESC>,
    sampler: In<HIP_TEXTURE_DESC>,
    view: In<HIP_RESOURCE_VIEW_DESC>,
) -> hipError_t {
    entry("hipTexObjectCreate", |runtime| {
        let (resource, sampler) =
            (texture::resource_from_driver(&resource.get()?)?, texture::sampler_from_driver(&sampler.get()?));
        let view = view.get().ok().map(texture::view_from_driver);
        object.required()?.set(Texture::create(runtime.current(), resource, sampler, view)? as _)
    })
}

/// Another name for `hipDestroyTextureObject`.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexObjectDestroy(object: hipTextureObject_t) -> hipError_t {
    entry("hipTexObjectDestroy", |_| Texture::destroy(object as usize))
}

/// Gives a texture's resource, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexObjectGetResourceDesc(
    resource: Out<HIP_RESOURCE_DESC>,
    object: hipTextureObject_t,
) -> hipError_t {
    entry("hipTexObjectGetResourceDesc", |_| {
        resource.set(texture::resource_to_driver(&Texture::get(object as usize)?.resource)?)
    })
}

/// Gives how a texture is sampled, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexObjectGetTextureDesc(sampler: Out<HIP_TEXTURE_DESC>, object: hipTextureObject_t) -> hipError_t {
    entry("hipTexObjectGetTextureDesc", |_| {
        sampler.set(texture::sampler_to_driver(&Texture::get(object as usize)?.sampler))
    })
}

/// Gives a texture's view, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipTexObjectGetResourceViewDesc(
    view: Out<HIP_RESOURCE_VIEW_DESC>,
    object: hipTextureObject_t,
) -> hipError_t {
    entry("hipTexObjectGetResourceViewDesc", |_| view.set(texture::view_to_driver(Texture::get(object as usize)?.view)))
}

/// Makes a surface over an array.
#[unsafe(no_mangle)]
pub extern "C" fn hipCreateSurfaceObject(object: Out<hipSurfaceObject_t>, resource: In<hipResourceDesc>) -> hipError_t {
    entry("hipCreateSurfaceObject", |runtime| {
        object.required()?.set(Texture::create_surface(runtime.current(), resource.get()?)? as _)
    })
}

/// Waits for the device, and destroys a surface.
#[unsafe(no_mangle)]
pub extern "C" fn hipDestroySurfaceObject(object: hipSurfaceObject_t) -> hipError_t {
    entry("hipDestroySurfaceObject", |_| Texture::destroy(object as usize))
}
