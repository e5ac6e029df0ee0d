//! The calls that clang's generated constructors make, to tell the runtime of a program's device code.
//!
//! They run before `main` for every kernel and variable, so they neither open a driver nor decode an image.

use crate::entry::{entry, without_device};
use rosehip_abi::*;
use rosehip_core::code::{self, Module};
use rosehip_core::{Result, ensure};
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

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterFatBinary(wrapper: In<Wrapper>) -> hipModule_t {
    let mut module = std::ptr::null_mut();
    without_device("__hipRegisterFatBinary", || {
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

#[unsafe(no_mangle)]
pub extern "C" fn __hipUnregisterFatBinary(module: hipModule_t) {
    without_device("__hipUnregisterFatBinary", || Module::unregister(module));
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterFunction(module: hipModule_t, stub: *const c_void, _: In<c_char>, name: In<c_char>) {
    register("__hipRegisterFunction", module, name, stub, code::register_function);
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterVar(module: hipModule_t, shadow: *const c_void, _: In<c_char>, name: In<c_char>) {
    register("__hipRegisterVar", module, name, shadow, code::register_variable);
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterSurface(module: hipModule_t, shadow: *const c_void, _: In<c_char>, name: In<c_char>) {
    register("__hipRegisterSurface", module, name, shadow, code::register_variable);
}

#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterTexture(module: hipModule_t, shadow: *const c_void, _: In<c_char>, name: In<c_char>) {
    register("__hipRegisterTexture", module, name, shadow, code::register_texture);
}

/// This one needs a device at once, because host code may use the variable before it makes any call.
#[unsafe(no_mangle)]
pub extern "C" fn __hipRegisterManagedVar(
    module: hipModule_t,
    pointer: Out<*mut c_void>,
    initial: In<u8>,
    name: In<c_char>,
    size: usize,
) {
    pointer.set_if_wanted(initial.address() as _);
    entry("__hipRegisterManagedVar", |_| {
        code::register_managed(Module::get(module)?, pointer, initial.slice(size)?, &name.text()?.to_string_lossy())
    });
}
