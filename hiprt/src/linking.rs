//! Linking. It takes the same bitcode as hipRTC's linker, and not AMD's SPIR-V.

use crate::entry::without_device;
use crate::rtc::tools;
use rosehip_abi::*;
use rosehip_core::Error;
use rosehip_core::rtc::{Failure, Linker, Outcome};

fn link(name: &str, call: impl FnOnce() -> Outcome) -> hipError_t {
    without_device(name, || {
        call().map_err(|Failure(code, reason)| match code {
            HIPRTC_ERROR_INVALID_INPUT => Error::new(hipErrorInvalidValue, reason),
            HIPRTC_ERROR_PROGRAM_CREATION_FAILURE => Error::new(hipErrorFileNotFound, reason),
            _ => Error::loud(hipErrorInvalidImage, reason),
        })
    })
}

/// Makes a linker. The options are ignored.
#[unsafe(no_mangle)]
pub extern "C" fn hipLinkCreate(
    count: c_uint,
    options: Out<hipJitOption>,
    values: Out<*mut c_void>,
    linker: Out<hipLinkState_t>,
) -> hipError_t {
    link("hipLinkCreate", || {
        options.input().slice(count as usize).and(values.input().slice(count as usize))?;
        linker.required()?.set(Linker::create().handle as _)
    })
}

/// Adds bitcode, plain or bundled.
#[unsafe(no_mangle)]
pub extern "C" fn hipLinkAddData(
    linker: hipLinkState_t,
    input_type: hipJitInputType,
    data: Out<c_void>,
    size: usize,
    _name: In<c_char>,
    _count: c_uint,
    _options: Out<hipJitOption>,
    _values: Out<*mut c_void>,
) -> hipError_t {
    link("hipLinkAddData", || Linker::get(linker as usize)?.add(input_type, data.input().cast().slice(size)?))
}

/// Adds a file of bitcode, plain or bundled.
#[unsafe(no_mangle)]
pub extern "C" fn hipLinkAddFile(
    linker: hipLinkState_t,
    input_type: hipJitInputType,
    path: In<c_char>,
    _count: c_uint,
    _options: Out<hipJitOption>,
    _values: Out<*mut c_void>,
) -> hipError_t {
    link("hipLinkAddFile", || Linker::get(linker as usize)?.add_file(input_type, path.text()?.to_bytes()))
}

/// Links, and gives code for `hipModuleLoadData` that lasts as long as the linker.
#[unsafe(no_mangle)]
pub extern "C" fn hipLinkComplete(linker: hipLinkState_t, code: Out<*mut c_void>, size: Out<usize>) -> hipError_t {
    link("hipLinkComplete", || {
        let (code, size) = (code.required()?, size.required()?);
        let (address, bytes) = Linker::get(linker as usize)?.complete(&tools()?)?;
        code.set(address).and(size.set(bytes))
    })
}

/// Destroys a linker, and the code that it made.
#[unsafe(no_mangle)]
pub extern "C" fn hipLinkDestroy(linker: hipLinkState_t) -> hipError_t {
    link("hipLinkDestroy", || Linker::get(linker as usize).map(|linker| linker.destroy()))
}
