//! Errors.

use crate::guards::{LAST_ERROR, LAST_RESULT};
use rosehip_abi::*;
use rosehip_core::{Error, Result};
use rosehip_entry_macro::entry;
use std::ffi::CStr;

/// Each error's name, and a few words for it.
const ERRORS: &[(hipError_t, &CStr, &CStr)] = &[
    (hipSuccess, c"hipSuccess", c"no error"),
    (hipErrorInvalidValue, c"hipErrorInvalidValue", c"invalid argument"),
    (hipErrorOutOfMemory, c"hipErrorOutOfMemory", c"out of memory"),
    (hipErrorNotInitialized, c"hipErrorNotInitialized", c"initialization error"),
    (hipErrorDeinitialized, c"hipErrorDeinitialized", c"driver shutting down"),
    (hipErrorProfilerDisabled, c"hipErrorProfilerDisabled", c"profiler disabled"),
    (hipErrorProfilerNotInitialized, c"hipErrorProfilerNotInitialized", c"profiler not initialized"),
    (hipErrorProfilerAlreadyStarted, c"hipErrorProfilerAlreadyStarted", c"profiler already started"),
    (hipErrorProfilerAlreadyStopped, c"hipErrorProfilerAlreadyStopped", c"profiler already stopped"),
    (hipErrorInvalidConfiguration, c"hipErrorInvalidConfiguration", c"invalid configuration argument"),
    (hipErrorInvalidPitchValue, c"hipErrorInvalidPitchValue", c"invalid pitch argument"),
    (hipErrorInvalidSymbol, c"hipErrorInvalidSymbol", c"invalid device symbol"),
    (hipErrorInvalidDevicePointer, c"hipErrorInvalidDevicePointer", c"invalid device pointer"),
    (hipErrorInvalidMemcpyDirection, c"hipErrorInvalidMemcpyDirection", c"invalid copy direction for memcpy"),
    (hipErrorInsufficientDriver, c"hipErrorInsufficientDriver", c"insufficient driver"),
    (hipErrorMissingConfiguration, c"hipErrorMissingConfiguration", c"missing configuration"),
    (hipErrorPriorLaunchFailure, c"hipErrorPriorLaunchFailure", c"prior launch failure"),
    (hipErrorInvalidDeviceFunction, c"hipErrorInvalidDeviceFunction", c"invalid device function"),
    (hipErrorNoDevice, c"hipErrorNoDevice", c"no usable device"),
    (hipErrorInvalidDevice, c"hipErrorInvalidDevice", c"invalid device ordinal"),
    (hipErrorInvalidImage, c"hipErrorInvalidImage", c"device kernel image is invalid"),
    (hipErrorInvalidContext, c"hipErrorInvalidContext", c"invalid device context"),
    (hipErrorContextAlreadyCurrent, c"hipErrorContextAlreadyCurrent", c"context already current"),
    (hipErrorMapFailed, c"hipErrorMapFailed", c"mapping of buffer object failed"),
    (hipErrorUnmapFailed, c"hipErrorUnmapFailed", c"unmapping of buffer object failed"),
    (hipErrorArrayIsMapped, c"hipErrorArrayIsMapped", c"array is mapped"),
    (hipErrorAlreadyMapped, c"hipErrorAlreadyMapped", c"resource already mapped"),
    (hipErrorNoBinaryForGpu, c"hipErrorNoBinaryForGpu", c"no code for this device"),
    (hipErrorAlreadyAcquired, c"hipErrorAlreadyAcquired", c"resource already acquired"),
    (hipErrorNotMapped, c"hipErrorNotMapped", c"resource not mapped"),
    (hipErrorNotMappedAsArray, c"hipErrorNotMappedAsArray", c"resource not mapped as array"),
    (hipErrorNotMappedAsPointer, c"hipErrorNotMappedAsPointer", c"resource not mapped as pointer"),
    (hipErrorECCNotCorrectable, c"hipErrorECCNotCorrectable", c"uncorrectable ECC error encountered"),
    (hipErrorUnsupportedLimit, c"hipErrorUnsupportedLimit", c"unsupported limit"),
    (hipErrorContextAlreadyInUse, c"hipErrorContextAlreadyInUse", c"context already in use"),
    (hipErrorPeerAccessUnsupported, c"hipErrorPeerAccessUnsupported", c"peer access unsupported"),
    (hipErrorInvalidKernelFile, c"hipErrorInvalidKernelFile", c"invalid kernel file"),
    (hipErrorInvalidGraphicsContext, c"hipErrorInvalidGraphicsContext", c"invalid OpenGL or DirectX context"),
    (hipErrorInvalidSource, c"hipErrorInvalidSource", c"device kernel image is invalid"),
    (hipErrorFileNotFound, c"hipErrorFileNotFound", c"file not found"),
    (hipErrorSharedObjectSymbolNotFound, c"hipErrorSharedObjectSymbolNotFound", c"shared object symbol not found"),
    (hipErrorSharedObjectInitFailed, c"hipErrorSharedObjectInitFailed", c"shared object initialization failed"),
    (hipErrorOperatingSystem, c"hipErrorOperatingSystem", c"operating system"),
    (hipErrorInvalidHandle, c"hipErrorInvalidHandle", c"invalid resource handle"),
    (hipErrorIllegalState, c"hipErrorIllegalState", c"not allowed in this state"),
    (hipErrorNotFound, c"hipErrorNotFound", c"named symbol not found"),
    (hipErrorNotReady, c"hipErrorNotReady", c"device not ready"),
    (hipErrorIllegalAddress, c"hipErrorIllegalAddress", c"illegal address"),
    (hipErrorLaunchOutOfResources, c"hipErrorLaunchOutOfResources", c"launch needs too many resources"),
    (hipErrorLaunchTimeOut, c"hipErrorLaunchTimeOut", c"launch time out"),
    (hipErrorPeerAccessAlreadyEnabled, c"hipErrorPeerAccessAlreadyEnabled", c"peer access is already enabled"),
    (hipErrorPeerAccessNotEnabled, c"hipErrorPeerAccessNotEnabled", c"peer access not enabled"),
    (hipErrorSetOnActiveProcess, c"hipErrorSetOnActiveProcess", c"set on active process"),
    (hipErrorContextIsDestroyed, c"hipErrorContextIsDestroyed", c"context is destroyed"),
    (hipErrorAssert, c"hipErrorAssert", c"device-side assert triggered"),
    (hipErrorHostMemoryAlreadyRegistered, c"hipErrorHostMemoryAlreadyRegistered", c"host memory already registered"),
    (hipErrorHostMemoryNotRegistered, c"hipErrorHostMemoryNotRegistered", c"host memory not registered"),
    (hipErrorLaunchFailure, c"hipErrorLaunchFailure", c"unspecified launch failure"),
    (hipErrorCooperativeLaunchTooLarge, c"hipErrorCooperativeLaunchTooLarge", c"cooperative launch too large"),
    (hipErrorNotSupported, c"hipErrorNotSupported", c"operation not supported"),
    (hipErrorStreamCaptureUnsupported, c"hipErrorStreamCaptureUnsupported", c"stream capture unsupported"),
    (hipErrorStreamCaptureInvalidated, c"hipErrorStreamCaptureInvalidated", c"stream capture invalidated"),
    (hipErrorStreamCaptureMerge, c"hipErrorStreamCaptureMerge", c"stream capture merge"),
    (hipErrorStreamCaptureUnmatched, c"hipErrorStreamCaptureUnmatched", c"stream capture unmatched"),
    (hipErrorStreamCaptureUnjoined, c"hipErrorStreamCaptureUnjoined", c"capturing stream has unjoined work"),
    (hipErrorStreamCaptureIsolation, c"hipErrorStreamCaptureIsolation", c"stream capture isolation"),
    (hipErrorStreamCaptureImplicit, c"hipErrorStreamCaptureImplicit", c"stream capture implicit"),
    (hipErrorCapturedEvent, c"hipErrorCapturedEvent", c"captured event"),
    (hipErrorStreamCaptureWrongThread, c"hipErrorStreamCaptureWrongThread", c"stream capture wrong thread"),
    (hipErrorGraphExecUpdateFailure, c"hipErrorGraphExecUpdateFailure", c"graph exec update failure"),
    (hipErrorInvalidChannelDescriptor, c"hipErrorInvalidChannelDescriptor", c"invalid channel descriptor"),
    (hipErrorInvalidTexture, c"hipErrorInvalidTexture", c"invalid texture"),
    (hipErrorUnknown, c"hipErrorUnknown", c"unknown"),
    (hipErrorRuntimeMemory, c"hipErrorRuntimeMemory", c"runtime memory call returned error"),
    (hipErrorRuntimeOther, c"hipErrorRuntimeOther", c"runtime other"),
];

fn find(error: hipError_t) -> Result<(&'static CStr, &'static CStr)> {
    let found = ERRORS.iter().find(|(code, ..)| *code == error);
    found.map(|&(_, name, text)| (name, text)).ok_or(Error::invalid("there is no such error"))
}

pub(crate) fn name(error: hipError_t) -> &'static CStr {
    find(error).map_or(c"hipErrorUnknown", |(name, _)| name)
}

pub(crate) fn rtc_name(result: hiprtcResult) -> &'static CStr {
    match result {
        HIPRTC_SUCCESS => c"HIPRTC_SUCCESS",
        HIPRTC_ERROR_OUT_OF_MEMORY => c"HIPRTC_ERROR_OUT_OF_MEMORY",
        HIPRTC_ERROR_PROGRAM_CREATION_FAILURE => c"HIPRTC_ERROR_PROGRAM_CREATION_FAILURE",
        HIPRTC_ERROR_INVALID_INPUT => c"HIPRTC_ERROR_INVALID_INPUT",
        HIPRTC_ERROR_INVALID_PROGRAM => c"HIPRTC_ERROR_INVALID_PROGRAM",
        HIPRTC_ERROR_INVALID_OPTION => c"HIPRTC_ERROR_INVALID_OPTION",
        HIPRTC_ERROR_COMPILATION => c"HIPRTC_ERROR_COMPILATION",
        HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE => c"HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE",
        HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION => c"HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
        HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION => c"HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
        HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID => c"HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
        HIPRTC_ERROR_INTERNAL_ERROR => c"HIPRTC_ERROR_INTERNAL_ERROR",
        HIPRTC_ERROR_LINKING => c"HIPRTC_ERROR_LINKING",
        _ => c"Invalid HIPRTC error code",
    }
}

/// Returns the calling thread's last error, which stays until this call clears it.
#[entry]
fn hipGetLastError() -> hipError_t {
    LAST_RESULT.set(hipSuccess);
    LAST_ERROR.replace(hipSuccess)
}

/// Returns the calling thread's last error, and leaves it.
#[entry]
fn hipPeekAtLastError() -> hipError_t {
    LAST_ERROR.get()
}

/// Returns the result of the calling thread's latest call, and clears the last error.
#[entry]
fn hipExtGetLastError() -> hipError_t {
    LAST_ERROR.set(hipSuccess);
    LAST_RESULT.replace(hipSuccess)
}

/// Returns an error's name.
#[entry]
fn hipGetErrorName(error: hipError_t) -> *const c_char {
    name(error).as_ptr()
}

/// Returns a few words about an error.
#[entry]
fn hipGetErrorString(error: hipError_t) -> *const c_char {
    find(error).map_or(c"unknown error", |(_, text)| text).as_ptr()
}

/// Gives an error's name.
#[entry(no_device)]
fn hipDrvGetErrorName(error: hipError_t, name: Out<*const c_char>) -> Result {
    name.set(find(error)?.0.as_ptr())
}

/// Gives a few words about an error.
#[entry(no_device)]
fn hipDrvGetErrorString(error: hipError_t, text: Out<*const c_char>) -> Result {
    text.set(find(error)?.1.as_ptr())
}
