//! Modules, kernel attributes and occupancy.

use crate::devices::{check_banks, check_cache};
use rosehip_abi::*;
use rosehip_core::code::{Function, Module};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::{drain_all, null_is_per_thread};
use rosehip_core::{Error, Result, ensure};
use rosehip_entry_macro::entry;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

fn check_flags(flags: c_uint) -> Result {
    ensure!(flags <= hipOccupancyDisableCachingOverride, "the flags are not valid");
    Ok(())
}

fn best_shape(
    runtime: &'static Runtime,
    out: [Out<c_int>; 2],
    kernel: *const c_void,
    shared_bytes: usize,
    limit: c_int,
) -> Result {
    let function = Function::at(kernel).map_err(|error| error.with_code(hipErrorInvalidValue))?;
    let (blocks, threads) = function.best_shape(runtime.current(), shared_bytes, limit)?;
    out[0].set(blocks).and(out[1].set(threads))
}

fn resident(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    kernel: *const c_void,
    threads: c_int,
    shared_bytes: usize,
) -> Result {
    blocks.required()?.set(Function::at(kernel)?.resident_blocks(runtime.current(), threads, shared_bytes)?)
}

pub(crate) fn load_file(path: In<c_char>) -> Result<hipModule_t> {
    Ok(Module::load_file(OsStr::from_bytes(path.text()?.to_bytes()).as_ref())?.handle())
}

/// The address of a call as a release of HIP had it, or null. `flags` may choose its twin for per-thread streams.
fn address_of(name: In<c_char>, version: c_int, flags: u64) -> Result<*mut c_void> {
    let name = name.text()?.to_string_lossy();
    let has_versions = matches!(&*name, "hipGetDeviceProperties" | "hipChooseDevice");
    let per_thread = match c_uint::try_from(flags) {
        Ok(hipEnableDefault) => null_is_per_thread(),
        Ok(hipEnableLegacyStream) => false,
        Ok(hipEnablePerThreadDefaultStream) => true,
        _ => return Err(Error::invalid("the flags are not valid")),
    };
    let suffixes = [(has_versions && version >= 600).then_some("R0600"), per_thread.then_some("_spt"), Some("")];
    let mut found = suffixes.into_iter().flatten().map(|suffix| crate::library::function(&format!("{name}{suffix}")));
    Ok(found.find(|address| !address.is_null()).unwrap_or_default())
}

/// Loads a file from `hipcc --genco`.
#[entry]
fn hipModuleLoad(module: Out<hipModule_t>, path: In<c_char>) -> Result {
    module.required()?.set(load_file(path)?)
}

/// Loads code from `hipcc --genco` or hipRTC. The bytes are copied.
#[entry]
fn hipModuleLoadData(module: Out<hipModule_t>, image: In<c_void>) -> Result {
    module.required()?.set(Module::load_data(image)?.handle())
}

/// `hipModuleLoadData`. The options are ignored, as on AMD's platform.
#[entry]
fn hipModuleLoadDataEx(
    module: Out<hipModule_t>,
    image: In<c_void>,
    _count: c_uint,
    _options: Out<hipJitOption>,
    _values: Out<*mut c_void>,
) -> Result {
    module.required()?.set(Module::load_data(image)?.handle())
}

/// Another name for `hipModuleLoadData`.
#[entry]
fn hipModuleLoadFatBinary(module: Out<hipModule_t>, image: In<c_void>) -> Result {
    module.required()?.set(Module::load_data(image)?.handle())
}

/// Counts a module's kernels.
#[entry]
fn hipModuleGetFunctionCount(count: Out<c_uint>, module: hipModule_t) -> Result {
    count.set(Module::get(module)?.kernel_names()?.len() as c_uint)
}

/// Unloads a module. Its kernels that are in flight finish.
#[entry]
fn hipModuleUnload(module: hipModule_t) -> Result {
    ensure!(!module.is_null(), hipErrorInvalidHandle, "the module is null");
    Module::get(module).map_err(|error| error.with_code(hipErrorNotFound))?.unload(drain_all)
}

/// Finds a kernel by its mangled name.
#[entry]
fn hipModuleGetFunction(function: Out<hipFunction_t>, module: hipModule_t, name: In<c_char>) -> Result {
    let (function, name) = (function.required()?, name.text()?.to_string_lossy());
    function.set(Module::get(module)?.function(&name)?.handle())
}

/// Finds a variable on the current device by its mangled name.
#[entry]
fn hipModuleGetGlobal(
    runtime: &'static Runtime,
    address: Out<hipDeviceptr_t>,
    size: Out<usize>,
    module: hipModule_t,
    name: In<c_char>,
) -> Result {
    ensure!(!address.is_null() || !size.is_null(), "there is nowhere to put the address or the size");
    let (found, bytes) = Module::get(module)?.global(runtime.current(), &name.text()?.to_string_lossy())?;
    address.set_if_wanted(found as _);
    size.set_if_wanted(bytes);
    Ok(())
}

/// Gives a handle to one of the program's own kernels.
#[entry]
fn hipGetFuncBySymbol(function: Out<hipFunction_t>, kernel: *const c_void) -> Result {
    function.required()?.set(Function::at(kernel)?.handle())
}

/// Returns a kernel's mangled name, or null.
#[entry]
fn hipKernelNameRef(function: hipFunction_t) -> *const c_char {
    Function::get(function).map_or(std::ptr::null(), |function| function.mangled_name().as_ptr())
}

/// Returns the mangled name of one of the program's own kernels, or null.
#[entry]
fn hipKernelNameRefByPtr(kernel: *const c_void, _stream: hipStream_t) -> *const c_char {
    Function::at(kernel).map_or(std::ptr::null(), |function| function.mangled_name().as_ptr())
}

/// Gives a kernel's limits and its use of memory. Registers are not counted.
#[entry]
fn hipFuncGetAttributes(attributes: Out<hipFuncAttributes>, kernel: *const c_void) -> Result {
    attributes.required()?.set(Function::at(kernel)?.attributes()?)
}

/// Gives one of a kernel's attributes.
#[entry]
fn hipFuncGetAttribute(value: Out<c_int>, attribute: hipFunction_attribute, function: hipFunction_t) -> Result {
    value.required()?.set(Function::get(function)?.attribute(attribute)?)
}

/// Remembers a kernel's attribute. Every kernel may use 64 KiB of shared memory without it.
#[entry(no_effect)]
fn hipFuncSetAttribute(kernel: *const c_void, attribute: hipFuncAttribute, value: c_int) -> Result {
    Function::at(kernel)?.set_attribute(attribute, value)
}

/// Checks a cache preference, which is a hint.
#[entry(no_effect)]
fn hipFuncSetCacheConfig(kernel: *const c_void, config: hipFuncCache_t) -> Result {
    Function::at(kernel).and(check_cache(config)).map(drop)
}

/// Checks a size of shared memory banks, which is a hint.
#[entry(no_effect)]
fn hipFuncSetSharedMemConfig(kernel: *const c_void, config: hipSharedMemConfig) -> Result {
    Function::at(kernel).and(check_banks(config)).map(drop)
}

/// Gives how many blocks a compute unit runs at a time.
#[entry]
fn hipOccupancyMaxActiveBlocksPerMultiprocessor(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    kernel: *const c_void,
    threads: c_int,
    shared_bytes: usize,
) -> Result {
    resident(runtime, blocks, kernel, threads, shared_bytes)
}

/// `hipOccupancyMaxActiveBlocksPerMultiprocessor`, with flags.
#[entry]
fn hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    kernel: *const c_void,
    threads: c_int,
    shared_bytes: usize,
    #[default(hipOccupancyDefault)] flags: c_uint,
) -> Result {
    check_flags(flags)?;
    resident(runtime, blocks, kernel, threads, shared_bytes)
}

/// `hipOccupancyMaxActiveBlocksPerMultiprocessor`, for a module's kernel.
#[entry]
fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    function: hipFunction_t,
    threads: c_int,
    shared_bytes: usize,
) -> Result {
    resident(runtime, blocks, function.cast(), threads, shared_bytes)
}

/// `hipModuleOccupancyMaxActiveBlocksPerMultiprocessor`, with flags.
#[entry]
fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    function: hipFunction_t,
    threads: c_int,
    shared_bytes: usize,
    flags: c_uint,
) -> Result {
    check_flags(flags)?;
    resident(runtime, blocks, function.cast(), threads, shared_bytes)
}

/// Gives the most dynamic shared memory with which a compute unit still runs a number of blocks at a time.
#[entry]
fn hipOccupancyAvailableDynamicSMemPerBlock(
    runtime: &'static Runtime,
    shared_bytes: Out<usize>,
    kernel: *const c_void,
    blocks: c_int,
    threads: c_int,
) -> Result {
    shared_bytes.set(Function::at(kernel)?.available_shared(runtime.current(), blocks, threads)?)
}

/// Gives the largest block, and the smallest grid of those that fills the device.
#[entry]
fn hipOccupancyMaxPotentialBlockSize(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    threads: Out<c_int>,
    kernel: *const c_void,
    shared_bytes: usize,
    limit: c_int,
) -> Result {
    best_shape(runtime, [blocks, threads], kernel, shared_bytes, limit)
}

/// `hipOccupancyMaxPotentialBlockSize`, for a module's kernel.
#[entry]
fn hipModuleOccupancyMaxPotentialBlockSize(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    threads: Out<c_int>,
    function: hipFunction_t,
    shared_bytes: usize,
    limit: c_int,
) -> Result {
    best_shape(runtime, [blocks, threads], function.cast(), shared_bytes, limit)
}

/// `hipModuleOccupancyMaxPotentialBlockSize`, with flags.
#[entry]
fn hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
    runtime: &'static Runtime,
    blocks: Out<c_int>,
    threads: Out<c_int>,
    function: hipFunction_t,
    shared_bytes: usize,
    limit: c_int,
    flags: c_uint,
) -> Result {
    check_flags(flags)?;
    best_shape(runtime, [blocks, threads], function.cast(), shared_bytes, limit)
}

/// Finds one of these calls by name. From version 600, device properties have the layout of HIP 6.
#[entry(no_device)]
fn hipGetProcAddress(
    name: In<c_char>,
    function: Out<*mut c_void>,
    version: c_int,
    flags: u64,
    status: Out<hipDriverProcAddressQueryResult>,
) -> Result {
    let found = address_of(name, version, flags)?;
    function.set::<Error>(found)?;
    status.set_if_wanted(if found.is_null() {
        HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND
    } else {
        HIP_GET_PROC_ADDRESS_SUCCESS
    });
    ensure!(!found.is_null(), "there is no call of that name");
    Ok(())
}

/// Finds one of these calls by name. One that is missing gives null, which is an error unless `status` says so.
#[entry(no_device, per_thread)]
fn hipGetDriverEntryPoint(
    name: In<c_char>,
    function: Out<*mut c_void>,
    flags: c_ulonglong,
    #[default(NULL)] status: Out<hipDriverEntryPointQueryResult>,
) -> Result {
    let found = address_of(name, c_int::MAX, flags)?;
    function.set::<Error>(found)?;
    status.set_if_wanted(if found.is_null() { hipDriverEntryPointSymbolNotFound } else { hipDriverEntryPointSuccess });
    ensure!(!found.is_null() || !status.is_null(), "there is no call of that name");
    Ok(())
}
