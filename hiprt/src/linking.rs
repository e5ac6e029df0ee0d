//! Linking. It takes the same bitcode as hipRTC's linker, and not AMD's SPIR-V.

use crate::rtc::tools;
use rosehip_abi::*;
use rosehip_core::rtc::{Failure, Linker, Outcome};
use rosehip_core::{Error, Result};
use rosehip_entry_macro::entry;

fn link(call: impl FnOnce() -> Outcome) -> Result {
    call().map_err(|Failure(code, reason)| match code {
        HIPRTC_ERROR_INVALID_INPUT => Error::new(hipErrorInvalidValue, reason),
        HIPRTC_ERROR_PROGRAM_CREATION_FAILURE => Error::new(hipErrorFileNotFound, reason),
        _ => Error::loud(hipErrorInvalidImage, reason),
    })
}

/// Makes a linker. The options are ignored.
#[entry(no_device)]
fn hipLinkCreate(
    count: c_uint,
    options: Out<hipJitOption>,
    values: Out<*mut c_void>,
    linker: Out<hipLinkState_t>,
) -> Result {
    link(|| {
        options.input().slice(count as usize).and(values.input().slice(count as usize))?;
        linker.required()?.set(Linker::create().handle as _)
    })
}

/// Adds bitcode, plain or bundled.
#[entry(no_device)]
fn hipLinkAddData(
    linker: hipLinkState_t,
    input_type: hipJitInputType,
    data: Out<c_void>,
    size: usize,
    _name: In<c_char>,
    _count: c_uint,
    _options: Out<hipJitOption>,
    _values: Out<*mut c_void>,
) -> Result {
    link(|| Linker::get(linker as usize)?.add(input_type, data.input().cast().slice(size)?))
}

/// Adds a file of bitcode, plain or bundled.
#[entry(no_device)]
fn hipLinkAddFile(
    linker: hipLinkState_t,
    input_type: hipJitInputType,
    path: In<c_char>,
    _count: c_uint,
    _options: Out<hipJitOption>,
    _values: Out<*mut c_void>,
) -> Result {
    link(|| Linker::get(linker as usize)?.add_file(input_type, path.text()?.to_bytes()))
}

/// Links, and gives code for `hipModuleLoadData` that lasts as long as the linker.
#[entry(no_device)]
fn hipLinkComplete(linker: hipLinkState_t, code: Out<*mut c_void>, size: Out<usize>) -> Result {
    link(|| {
        let (code, size) = (code.required()?, size.required()?);
        let (address, bytes) = Linker::get(linker as usize)?.complete(&tools()?)?;
        code.set(address).and(size.set(bytes))
    })
}

/// Destroys a linker, and the code that it made.
#[entry(no_device)]
fn hipLinkDestroy(linker: hipLinkState_t) -> Result {
    link(|| Linker::get(linker as usize).map(|linker| linker.destroy()))
}
