//! This library as a file, and its own symbols.

use std::ffi::{CStr, CString, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

fn path() -> Option<&'static CStr> {
    // SAFETY: the struct is plain pointers, which `dladdr` fills with a name that lasts while the library is loaded.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        let known = libc::dladdr(path as *const c_void, &mut found) != 0 && !found.dli_fname.is_null();
        known.then(|| CStr::from_ptr(found.dli_fname))
    }
}

/// The installed tree that holds this library.
pub fn prefix() -> Option<PathBuf> {
    Some(std::fs::canonicalize(OsStr::from_bytes(path()?.to_bytes())).ok()?.ancestors().nth(2)?.to_owned())
}

/// The address of one of HIP's calls, or null.
pub fn function(name: &str) -> *mut c_void {
    let name = CString::new(name).ok().filter(|_| name.trim_start_matches('_').starts_with("hip"));
    let (Some(path), Some(name)) = (path(), name) else { return std::ptr::null_mut() };
    // SAFETY: both strings have terminators, and opening a library that is already loaded runs none of its code.
    unsafe { libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD), name.as_ptr()) }
}
