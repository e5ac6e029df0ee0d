//! Finds the installed drivers, and what each offers to all of its devices.

use crate::adapter::Adapter;
use crate::call::{Handle, Owned, all, call, structure, text};
use level_zero_sys::*;
use parking_lot::{Mutex, RwLock};
use rosehip_backend::{Discovery, Error, Ranges, Result, Unusable};
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock, Weak};

pub type Context = Owned<_ze_context_handle_t>;

pub struct Driver {
    pub loader: &'static Loader,
    handle: Handle<_ze_driver_handle_t>,
    pub description: String,
    pub api_version: u32,
    /// Its lists can keep their commands in order, which costs less than a barrier after each.
    pub orders_lists: bool,
    /// It can be asked to allocate more than a device's stated limit, which is 4 GiB on most.
    pub relaxes_limits: bool,
    pub has_float_atomics: bool,
    /// The allocations that move between the host and its devices.
    pub managed: RwLock<Ranges<()>>,
    /// Both the loader and the driver have this from version 1.6.
    pub synchronize_list: Option<SynchronizeList>,
    context: Mutex<Weak<Context>>,
}

/// Adds what Level Zero offers to `found`.
pub fn discover(found: &mut Discovery) {
    for driver in drivers().unwrap_or_else(|error| vec![Err(error)]) {
        let mut refuse = |name, reason| found.unusable.push(Unusable { name, reason });
        let driver = match driver {
            Ok(driver) => Arc::new(driver),
            Err(error) => {
                refuse("Level Zero".into(), error.to_string());
                continue;
            }
        };
        // SAFETY: the driver is live, and `all` passes room for the count that it gives.
        let query = |count: &mut u32, out| unsafe { call!(driver.loader, zeDeviceGet(driver.handle.0, count, out)) };
        match all(null_mut(), query) {
            Err(error) => refuse(driver.description.clone(), error.to_string()),
            Ok(devices) if devices.is_empty() => refuse(driver.description.clone(), "it finds no device".into()),
            Ok(devices) => {
                for device in devices {
                    match Adapter::examine(driver.clone(), Handle(device)) {
                        Ok(adapter) => found.usable.push(Box::new(adapter)),
                        Err(unusable) => found.unusable.push(unusable),
                    }
                }
            }
        }
    }
}

fn loader() -> Result<&'static Loader> {
    static LOADER: OnceLock<Result<Loader>> = OnceLock::new();
    // SAFETY: the library of this name is the loader, whose functions have the types that its headers give.
    let open = || unsafe { Loader::new(LOADER_FILE) };
    let explain = |error: String| {
        Error::Unsupported(if error.starts_with(&format!("{LOADER_FILE}: cannot open shared object file")) {
            format!("its loader, {LOADER_FILE}, is not installed")
        } else {
            format!("its loader, {LOADER_FILE}, is damaged or older than version 1.3: {error}")
        })
    };
    LOADER.get_or_init(|| open().map_err(|error| explain(error.to_string()))).as_ref().map_err(Error::clone)
}

/// One driver that fails, such as that of an NPU, must not hide the others.
fn drivers() -> Result<Vec<Result<Driver>>> {
    let loader = loader()?;
    // Only a process's first call counts, so asking for GPUs alone would hide other devices from the program itself.
    // SAFETY: the call takes only flags.
    let handles = match unsafe { loader.zeInit(0) } {
        ZE_RESULT_ERROR_UNINITIALIZED => Vec::new(),
        result => {
            crate::call::check(result, "zeInit")?;
            // SAFETY: `all` passes room for the count that it gives.
            all(null_mut(), |count, out| unsafe { call!(loader, zeDriverGet(count, out)) })?
        }
    };
    if handles.is_empty() {
        return Err(Error::Unsupported("its loader finds no driver with a device".into()));
    }
    Ok(handles.into_iter().map(|handle| Driver::examine(loader, Handle(handle))).collect())
}

impl Driver {
    fn examine(loader: &'static Loader, handle: Handle<_ze_driver_handle_t>) -> Result<Self> {
        let mut api_version = 0;
        let mut properties = structure!(ze_driver_properties_t, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
        // SAFETY: the driver is live, and each call has room for what it writes.
        let extensions = unsafe {
            call!(loader, zeDriverGetApiVersion(handle.0, &mut api_version))?;
            call!(loader, zeDriverGetProperties(handle.0, &mut properties))?;
            all(ze_driver_extension_properties_t::default(), |count, out| {
                call!(loader, zeDriverGetExtensionProperties(handle.0, count, out))
            })?
        };
        let has = |name: &[u8]| {
            let name = CStr::from_bytes_with_nul(name).unwrap_or_default().to_string_lossy();
            extensions.iter().any(|extension| text(&extension.name) == name)
        };
        let [major, minor, high, low] = properties.driverVersion.to_be_bytes();
        let build = u16::from_be_bytes([high, low]);
        // Intel's driver had in-order lists, on which this extension rests, long before it reported version 1.7.
        let orders_lists =
            api_version >= make_version(1, 7) || has(ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME.to_bytes_with_nul());
        Ok(Self {
            loader,
            handle,
            description: format!("Level Zero {}.{}, {major}.{minor}.{build}", api_version >> 16, api_version & 0xffff),
            api_version,
            orders_lists,
            relaxes_limits: has(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME),
            has_float_atomics: has(ZE_FLOAT_ATOMICS_EXT_NAME),
            managed: RwLock::default(),
            synchronize_list: loader.synchronize_list().filter(|_| orders_lists || api_version >= make_version(1, 6)),
            context: Mutex::default(),
        })
    }

    /// All of a driver's devices share one context, so that each can copy from host memory that another allocated.
    pub fn context(&self) -> Result<Arc<Context>> {
        let mut shared = self.context.lock();
        if let Some(context) = shared.upgrade() {
            return Ok(context);
        }
        let wanted = structure!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
        // SAFETY: the driver is live, and the two functions are a pair.
        let context = Arc::new(unsafe {
            Owned::new(self.loader.zeContextDestroy, |out| {
                call!(self.loader, zeContextCreate(self.handle.0, &wanted, out))
            })
        }?);
        *shared = Arc::downgrade(&context);
        Ok(context)
    }
}
