//! The calls that clang's generated constructors make, to tell the runtime of a program's device code.
//!
//! They run before `main` for every kernel and variable, so they neither open a driver nor decode an image.

use crate::guards::{with_device, without_device};
use rosehip_abi::*;
use rosehip_core::code::{self, Module};
use rosehip_core::context;
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;
use std::sync::Arc;

/// "HIPF".
const WRAPPER_MAGIC: u32 = 0x4849_5046;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Wrapper {
    magic: u32,
    version: u32,
    bundle: *const c_void,
}

fn register(
    call: &str,
    module: hipModule_t,
    name: In<c_char>,
    address: *const c_void,
    add: fn(Arc<Module>, usize, &str),
) {
    without_device(call, || -> Result {
        add(Module::get(module)?, address as usize, &name.text()?.to_string_lossy());
        Ok(())
    });
}

#[entry]
fn __hipRegisterFatBinary(wrapper: In<Wrapper>) -> hipModule_t {
    let mut module = std::ptr::null_mut();
    without_device(NAME, || {
        let Wrapper { magic, version, bundle } = wrapper.get()?;
        ensure!(
            magic == WRAPPER_MAGIC && version == 1 && !bundle.is_null(),
            hipErrorInvalidImage,
            "that is not HIP code"
        );
        // SAFETY: the bundle is part of the caller, whose destructor unregisters it.
        module = unsafe { Module::register(bundle) }.handle();
        Ok(())
    });
    module
}

#[entry]
fn __hipUnregisterFatBinary(module: hipModule_t) {
    without_device(NAME, || context::unregister_module(module));
}

#[entry]
fn __hipRegisterFunction(module: hipModule_t, stub: *const c_void, _: In<c_char>, name: In<c_char>) {
    register(NAME, module, name, stub, code::register_function);
}

#[entry]
fn __hipRegisterVar(module: hipModule_t, shadow: *const c_void, _: In<c_char>, name: In<c_char>) {
    register(NAME, module, name, shadow, code::register_variable);
}

#[entry]
fn __hipRegisterSurface(module: hipModule_t, shadow: *const c_void, _: In<c_char>, name: In<c_char>) {
    register(NAME, module, name, shadow, code::register_variable);
}

#[entry]
fn __hipRegisterTexture(module: hipModule_t, shadow: *const c_void, _: In<c_char>, name: In<c_char>) {
    register(NAME, module, name, shadow, code::register_texture);
}

/// This one needs a device at once, because host code may use the variable before it makes any call.
#[entry]
fn __hipRegisterManagedVar(
    module: hipModule_t,
    pointer: Out<*mut c_void>,
    initial: In<u8>,
    name: In<c_char>,
    size: usize,
) {
    pointer.set_if_wanted(initial.address() as _);
    with_device(NAME, |_| {
        code::register_managed(Module::get(module)?, pointer, initial.slice(size)?, &name.text()?.to_string_lossy())
    });
}
