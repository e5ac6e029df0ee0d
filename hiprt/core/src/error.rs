//! A HIP error code with the reason for it.

use rosehip_abi::*;
use std::borrow::Cow;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: hipError_t,
    pub reason: Cow<'static, str>,
    /// The program would have run on an AMD GPU, so its author has no cause to look for this error, and the reason
    /// is printed unasked.
    pub loud: bool,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// The result of a wait. The outer error says that the work is still running, so that its memory must not be freed. The
/// inner one is a fault of work that has ended.
pub type Drained = Result<Result>;

/// A wait for all the work on every device, for a layer that knows nothing of streams.
pub type Drain = fn() -> Drained;

impl Error {
    #[inline]
    pub fn new(code: hipError_t, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { code, reason: reason.into(), loud: false }
    }

    pub fn loud(code: hipError_t, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { loud: true, ..Self::new(code, reason) }
    }

    #[inline]
    pub fn invalid(reason: &'static str) -> Self {
        Self::new(hipErrorInvalidValue, reason)
    }

    /// For a wait that was given up, because it could never have ended.
    pub(crate) fn endless_wait(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::loud(hipErrorLaunchTimeOut, reason)
    }

    pub(crate) fn is_endless_wait(&self) -> bool {
        self.code == hipErrorLaunchTimeOut
    }

    pub(crate) fn no_thread(error: std::io::Error) -> Self {
        Self::loud(hipErrorOperatingSystem, format!("cannot start a thread: {error}"))
    }

    /// The same reason, for a call that HIP gives another code.
    pub fn with_code(self, code: hipError_t) -> Self {
        Self { code, ..self }
    }
}

/// Returns an error unless a condition holds. The code is `hipErrorInvalidValue` if none is given.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $reason:literal) => {
        if !$condition {
            return Err($crate::Error::invalid($reason));
        }
    };
    ($condition:expr, $code:expr, $reason:literal) => {
        if !$condition {
            return Err($crate::Error::new($code, $reason));
        }
    };
}

impl From<NullPointer> for Error {
    fn from(_: NullPointer) -> Self {
        Self::invalid("a required pointer is null")
    }
}

impl From<rosehip_backend::Error> for Error {
    fn from(error: rosehip_backend::Error) -> Self {
        use rosehip_backend::Error::*;
        let code = match error {
            OutOfMemory => return Self::new(hipErrorOutOfMemory, error.to_string()),
            Unsupported(_) => hipErrorNotSupported,
            Build(_) => hipErrorInvalidKernelFile,
            Lost(_) => hipErrorLaunchFailure,
            TooLarge(_) => hipErrorLaunchOutOfResources,
            Deadlock(_) => return Self::endless_wait(error.to_string()),
            Driver(_) => hipErrorUnknown,
        };
        Self::loud(code, error.to_string())
    }
}

impl From<rosehip_image::Error> for Error {
    fn from(error: rosehip_image::Error) -> Self {
        let for_other_hardware = matches!(error, rosehip_image::Error::ForAmdHardware);
        Self::loud(if for_other_hardware { hipErrorNoBinaryForGpu } else { hipErrorInvalidImage }, error.to_string())
    }
}
