//! The devices that a program sees, and each thread's current one.

use crate::device::Device;
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::{Adapter, Discovery, Unusable};
use std::cell::{Cell, RefCell};
use std::sync::OnceLock;

/// It starts on first use and is never dropped, so static destructors can call it.
pub struct Runtime {
    pub devices: Vec<Device>,
    pub unusable: Vec<Unusable>,
    advice: &'static str,
    /// Each launch waits for its kernel.
    pub(crate) blocks_launches: bool,
}

static RUNTIME: OnceLock<Runtime> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
    /// The devices that were current before each push of a context.
    static PUSHED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

impl Runtime {
    pub(crate) fn get_or_start(start: impl FnOnce() -> Self) -> &'static Self {
        RUNTIME.get_or_init(start)
    }

    pub(crate) fn new(Discovery { mut usable, mut unusable, advice }: Discovery) -> Self {
        usable.sort_by_key(|adapter| adapter.properties().kind);
        let visible = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"]
            .into_iter()
            .find_map(|name| Some((name, std::env::var_os(name)?.to_string_lossy().into_owned())));
        if let Some((name, list)) = visible {
            usable = keep_visible(usable, name, &list, &mut unusable);
        }
        let devices = usable.into_iter().enumerate().map(|(index, adapter)| Device::new(index, adapter)).collect();
        let blocks_launches = std::env::var_os("HIP_LAUNCH_BLOCKING").is_some_and(|on| !on.is_empty() && on != "0");
        Self { devices, unusable, advice, blocks_launches }
    }

    /// The runtime, for code that holds an object which only a started runtime can make.
    pub(crate) fn get() -> &'static Self {
        RUNTIME.wait()
    }

    /// One line that says what was found and what to do about it.
    pub fn why_no_device(&self) -> String {
        let found: Vec<_> = self.unusable.iter().map(|found| format!("{}: {}", found.name, found.reason)).collect();
        format!("no usable device ({}). {}", found.join("; "), self.advice)
    }

    pub fn device(&'static self, index: c_int) -> Result<&'static Device> {
        let device = usize::try_from(index).ok().and_then(|index| self.devices.get(index));
        device.ok_or(Error::new(hipErrorInvalidDevice, "there is no device of that number"))
    }

    pub fn location(&'static self, location: hipMemLocation) -> Result<&'static Device> {
        ensure!(location.type_ == hipMemLocationTypeDevice, "the location is not a device");
        self.device(location.id)
    }

    /// The device for a pool, or for physical memory, of this type and at this location.
    pub(crate) fn device_for(&'static self, kind: hipMemAllocationType, at: hipMemLocation) -> Result<&'static Device> {
        let known = [hipMemAllocationTypePinned, hipMemAllocationTypeUncached];
        ensure!(known.contains(&kind), "there is no such type of allocation");
        if is_host(at) {
            return Err(Error::loud(hipErrorNotSupported, "pools and physical memory lie only on devices"));
        }
        self.location(at).map_err(|error| error.with_code(hipErrorInvalidValue))
    }

    /// The device that a pool with these properties would be on.
    pub(crate) fn pool_device(&'static self, properties: &hipMemPoolProps) -> Result<&'static Device> {
        self.device_for(properties.allocType, properties.location)
    }

    /// The calling thread's device. There is at least one device.
    pub fn current(&'static self) -> &'static Device {
        &self.devices[CURRENT.get()]
    }

    pub fn set_current(&self, device: &Device) {
        CURRENT.set(device.index);
    }

    /// As on AMD's platform, a device has one context, so a context is another name for a device.
    pub fn context(&'static self, handle: hipCtx_t) -> Result<&'static Device> {
        let device = self.devices.iter().find(|device| device.context() == handle);
        device.ok_or(Error::new(hipErrorInvalidContext, "that is not a context"))
    }

    pub fn push_context(&self, device: &Device) -> Result {
        let pushed = PUSHED.try_with(|stack| stack.borrow_mut().push(CURRENT.replace(device.index)));
        ensure!(pushed.is_ok(), hipErrorDeinitialized, "the thread is ending");
        Ok(())
    }

    /// Returns the device that was current.
    pub fn pop_context(&'static self) -> Result<&'static Device> {
        let earlier = PUSHED.try_with(|stack| stack.borrow_mut().pop()).ok().flatten();
        let earlier = earlier.ok_or(Error::new(hipErrorInvalidContext, "this thread has pushed no context"))?;
        Ok(&self.devices[CURRENT.replace(earlier)])
    }
}

pub fn is_host(location: hipMemLocation) -> bool {
    [hipMemLocationTypeHost, hipMemLocationTypeHostNuma, hipMemLocationTypeHostNumaCurrent].contains(&location.type_)
}

/// What a higher layer keeps for each device.
pub(crate) struct PerDevice<T>(OnceLock<Box<[T]>>);

impl<T: Default> PerDevice<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    pub fn of(&self, device: &Device) -> &T {
        &self.0.get_or_init(|| Runtime::get().devices.iter().map(|_| T::default()).collect())[device.index]
    }
}

/// Keeps the listed devices in the list's order. As in CUDA, the list ends at its first bad entry.
fn keep_visible(
    adapters: Vec<Box<dyn Adapter>>,
    variable: &str,
    list: &str,
    hidden: &mut Vec<Unusable>,
) -> Vec<Box<dyn Adapter>> {
    let mut adapters: Vec<_> = adapters.into_iter().map(Some).collect();
    let visible = list.split(',').map_while(|entry| adapters.get_mut(entry.trim().parse::<usize>().ok()?)?.take());
    let visible = visible.collect();
    hidden.extend(adapters.iter().flatten().map(|adapter| Unusable {
        name: format!("{} ({})", adapter.properties().name, adapter.properties().driver),
        reason: format!("it is hidden by {variable}={list}"),
    }));
    visible
}
