//! Calling the loader: results, handles that destroy themselves, and the API's ways of returning lists.

use level_zero_sys::*;
use rosehip_backend::{Error, Result};
use std::ffi::c_char;
use std::ptr::null_mut;

/// Calls one of the loader's functions, and names it in any error.
macro_rules! call {
    ($loader:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $crate::call::check(($loader.$function)($($argument),*), stringify!($function))
    };
}
pub(crate) use call;

#[inline(always)]
pub fn check(result: ze_result_t, function: &str) -> Result<()> {
    if result == ZE_RESULT_SUCCESS { Ok(()) } else { Err(failure(result, function)) }
}

#[cold]
fn failure(result: ze_result_t, function: &str) -> Error {
    macro_rules! name_among {
        ($($known:ident),*) => { match result { $($known => stringify!($known),)* _ => "a ZE_RESULT_ERROR" } };
    }
    if matches!(result, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY | ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) {
        return Error::OutOfMemory;
    } else if result == ZE_RESULT_ERROR_DEVICE_LOST {
        return Error::Lost("the driver has reset the device, after a kernel faulted or ran too long".into());
    }
    let name = name_among!(
        ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE,
        ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
        ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS,
        ZE_RESULT_ERROR_INVALID_ARGUMENT,
        ZE_RESULT_ERROR_INVALID_ENUMERATION,
        ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
        ZE_RESULT_ERROR_INVALID_KERNEL_NAME,
        ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
        ZE_RESULT_ERROR_INVALID_NULL_HANDLE,
        ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
        ZE_RESULT_ERROR_MODULE_LINK_FAILURE,
        ZE_RESULT_ERROR_UNINITIALIZED,
        ZE_RESULT_ERROR_UNKNOWN,
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
        ZE_RESULT_ERROR_UNSUPPORTED_SIZE
    );
    let text = format!("{function} returned {name} ({result:#x})");
    match result {
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE | ZE_RESULT_ERROR_UNSUPPORTED_SIZE => Error::Unsupported(text),
        ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION => Error::TooLarge(text),
        _ => Error::Driver(text),
    }
}

/// Logs a failure to release something, unless the reason is that the process is ending and the loader has gone.
pub fn note_release(result: ze_result_t, what: &str) {
    if !matches!(result, ZE_RESULT_SUCCESS | ZE_RESULT_ERROR_UNINITIALIZED) {
        log::error!("{}", failure(result, &format!("releasing {what}")));
    }
}

/// The handle of a driver's object, which lasts as long as the process or as whatever owns it.
pub struct Handle<T>(pub *mut T);

// SAFETY: no object belongs to a thread. Those that only one thread may use at a time are kept behind a lock.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

/// An object that is destroyed when this is dropped, which must wait until the device has finished with it.
pub struct Owned<T> {
    handle: Handle<T>,
    destroy: unsafe extern "C" fn(*mut T) -> ze_result_t,
}

impl<T> Owned<T> {
    /// Owns the handle that `create` writes, if it succeeds.
    ///
    /// # Safety
    /// `destroy` is the function that destroys such an object.
    pub unsafe fn new(
        destroy: unsafe extern "C" fn(*mut T) -> ze_result_t,
        create: impl FnOnce(&mut *mut T) -> Result<()>,
    ) -> Result<Self> {
        let mut handle = null_mut();
        create(&mut handle)?;
        Ok(Self { handle: Handle(handle), destroy })
    }

    pub fn get(&self) -> *mut T {
        self.handle.0
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and nothing else owns it.
        note_release(unsafe { (self.destroy)(self.handle.0) }, std::any::type_name::<T>());
    }
}

/// Calls `query` for a count, and again to fill that many copies of `blank`.
pub fn all<T: Clone>(blank: T, query: impl Fn(&mut u32, *mut T) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    query(&mut count, null_mut())?;
    let mut items = vec![blank; count as usize];
    if count > 0 {
        query(&mut count, items.as_mut_ptr())?;
    }
    items.truncate(count as usize);
    Ok(items)
}

/// The text before the first zero.
pub fn text(characters: &[c_char]) -> String {
    let bytes: Vec<u8> = characters.iter().flat_map(|c| c.to_ne_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).trim().to_owned()
}

/// A structure of the API with its type and the given fields set, and all else zero.
macro_rules! structure {
    ($type:ident, $stype:expr $(, $field:ident: $value:expr)* $(,)?) => {
        $type { stype: $stype, $($field: $value,)* ..Default::default() }
    };
}
pub(crate) use structure;
