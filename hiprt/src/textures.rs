//! Texture and surface objects.

use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::runtime::Runtime;
use rosehip_core::texture::{self, Texture};
use rosehip_entry_macro::entry;

/// Makes a texture over an array, a mipmap, or linear or pitched memory.
#[entry]
fn hipCreateTextureObject(
    runtime: &'static Runtime,
    object: Out<hipTextureObject_t>,
    resource: In<hipResourceDesc>,
    sampler: In<hipTextureDesc>,
    view: In<hipResourceViewDesc>,
) -> Result {
    object.required()?.set(Texture::create(runtime.current(), resource.get()?, sampler.get()?, view.get().ok())? as _)
}

/// Waits for the device, and destroys a texture.
#[entry]
fn hipDestroyTextureObject(object: hipTextureObject_t) -> Result {
    Texture::destroy(object as usize)
}

/// Gives a texture's resource.
#[entry]
fn hipGetTextureObjectResourceDesc(resource: Out<hipResourceDesc>, object: hipTextureObject_t) -> Result {
    resource.set(Texture::get(object as usize)?.resource)
}

/// Gives how a texture is sampled.
#[entry]
fn hipGetTextureObjectTextureDesc(sampler: Out<hipTextureDesc>, object: hipTextureObject_t) -> Result {
    sampler.set(Texture::get(object as usize)?.sampler)
}

/// Gives a texture's view.
#[entry]
fn hipGetTextureObjectResourceViewDesc(view: Out<hipResourceViewDesc>, object: hipTextureObject_t) -> Result {
    view.set(Texture::get(object as usize)?.view)
}

/// `hipCreateTextureObject`, as the driver API describes it.
#[entry]
fn hipTexObjectCreate(
    runtime: &'static Runtime,
    object: Out<hipTextureObject_t>,
    resource: In<HIP_RESOURCE_DESC>,
    sampler: In<HIP_TEXTURE_DESC>,
    view: In<HIP_RESOURCE_VIEW_DESC>,
) -> Result {
    let (resource, sampler) =
        (texture::resource_from_driver(&resource.get()?)?, texture::sampler_from_driver(&sampler.get()?));
    let view = view.get().ok().map(texture::view_from_driver);
    object.required()?.set(Texture::create(runtime.current(), resource, sampler, view)? as _)
}

/// Another name for `hipDestroyTextureObject`.
#[entry]
fn hipTexObjectDestroy(object: hipTextureObject_t) -> Result {
    Texture::destroy(object as usize)
}

/// Gives a texture's resource, as the driver API describes it.
#[entry]
fn hipTexObjectGetResourceDesc(resource: Out<HIP_RESOURCE_DESC>, object: hipTextureObject_t) -> Result {
    resource.set(texture::resource_to_driver(&Texture::get(object as usize)?.resource)?)
}

/// Gives how a texture is sampled, as the driver API describes it.
#[entry]
fn hipTexObjectGetTextureDesc(sampler: Out<HIP_TEXTURE_DESC>, object: hipTextureObject_t) -> Result {
    sampler.set(texture::sampler_to_driver(&Texture::get(object as usize)?.sampler))
}

/// Gives a texture's view, as the driver API describes it.
#[entry]
fn hipTexObjectGetResourceViewDesc(view: Out<HIP_RESOURCE_VIEW_DESC>, object: hipTextureObject_t) -> Result {
    view.set(texture::view_to_driver(Texture::get(object as usize)?.view))
}

/// Makes a surface over an array.
#[entry]
fn hipCreateSurfaceObject(
    runtime: &'static Runtime,
    object: Out<hipSurfaceObject_t>,
    resource: In<hipResourceDesc>,
) -> Result {
    object.required()?.set(Texture::create_surface(runtime.current(), resource.get()?)? as _)
}

/// Waits for the device, and destroys a surface.
#[entry]
fn hipDestroySurfaceObject(object: hipSurfaceObject_t) -> Result {
    Texture::destroy(object as usize)
}
