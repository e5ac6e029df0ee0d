//! Libraries. A module serves every device, so a library is a module, and its kernel is a function.

use crate::modules::load_file;
use rosehip_abi::*;
use rosehip_core::code::{Function, Module};
use rosehip_core::stream::drain_all;
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;
use std::sync::Arc;

fn module(library: hipLibrary_t) -> Result<Arc<Module>> {
    ensure!(!library.is_null(), "the library is null");
    Module::get(library.cast())
}

fn function(kernel: hipKernel_t) -> Result<Arc<Function>> {
    ensure!(!kernel.is_null(), "the kernel is null");
    Function::get(kernel.cast())
}

/// Loads code from `hipcc --genco` or hipRTC. The bytes are copied, and the options are ignored.
#[entry]
fn hipLibraryLoadData(
    library: Out<hipLibrary_t>,
    image: In<c_void>,
    _jit_options: Out<hipJitOption>,
    _jit_values: Out<*mut c_void>,
    _jit_count: c_uint,
    _options: Out<hipLibraryOption>,
    _values: Out<*mut c_void>,
    _count: c_uint,
) -> Result {
    library.required()?.set(Module::load_data(image)?.handle().cast())
}

/// Loads a file from `hipcc --genco`. The options are ignored.
#[entry]
fn hipLibraryLoadFromFile(
    library: Out<hipLibrary_t>,
    path: In<c_char>,
    _jit_options: Out<hipJitOption>,
    _jit_values: Out<*mut c_void>,
    _jit_count: c_uint,
    _options: Out<hipLibraryOption>,
    _values: Out<*mut c_void>,
    _count: c_uint,
) -> Result {
    library.required()?.set(load_file(path)?.cast())
}

/// Unloads a library. Its kernels that are in flight finish.
#[entry]
fn hipLibraryUnload(library: hipLibrary_t) -> Result {
    module(library)?.unload(drain_all)
}

/// Finds a kernel by its mangled name. Every kind of launch takes it.
#[entry]
fn hipLibraryGetKernel(kernel: Out<hipKernel_t>, library: hipLibrary_t, name: In<c_char>) -> Result {
    kernel.required()?.set(module(library)?.function(&name.text()?.to_string_lossy())?.handle().cast())
}

/// Counts a library's kernels.
#[entry]
fn hipLibraryGetKernelCount(count: Out<c_uint>, library: hipLibrary_t) -> Result {
    count.set(module(library)?.kernel_names()?.len() as c_uint)
}

/// Gives as many of a library's kernels as there is room for.
#[entry]
fn hipLibraryEnumerateKernels(kernels: Out<hipKernel_t>, room: c_uint, library: hipLibrary_t) -> Result {
    let module = module(library)?;
    let found = module.kernel_names()?.take(room as usize).map(|name| Ok(module.function(name)?.handle().cast()));
    Ok(kernels.set_all(found.collect::<Result<Vec<_>>>()?)?)
}

/// Gives a kernel's library.
#[entry]
fn hipKernelGetLibrary(library: Out<hipLibrary_t>, kernel: hipKernel_t) -> Result {
    library.set(function(kernel)?.module.handle().cast())
}

/// Gives a kernel's mangled name, which lasts as long as its library.
#[entry]
fn hipKernelGetName(name: Out<*const c_char>, kernel: hipKernel_t) -> Result {
    name.set(function(kernel)?.mangled_name().as_ptr())
}
