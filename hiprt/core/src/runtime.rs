//! The devices that a program sees, each thread's current one, and the end of the process.

use crate::code::Forced;
use crate::device::Device;
use crate::float_mode::DefaultFloatMode;
use crate::{Error, Result, ensure, trace};
use rosehip_abi::*;
use rosehip_backend::{Adapter, Discovery, Unusable};
use std::cell::{Cell, RefCell};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// It starts on first use and is never dropped, so static destructors can call it.
pub struct Runtime {
    pub devices: Vec<Device>,
    pub unusable: Vec<Unusable>,
    advice: &'static str,
    pub(crate) forced: Result<Forced>,
    /// Each launch waits for its kernel.
    pub(crate) blocks_launches: bool,
}

static RUNTIME: OnceLock<Runtime> = OnceLock::new();
static ENDING: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);
static DRIVERS_GONE: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
    /// The devices that were current before each push of a context.
    static PUSHED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    static EXIT_WATCH: ExitWatch = const { ExitWatch };
}

impl Runtime {
    pub fn start(discover: impl FnOnce() -> Discovery) -> &'static Self {
        RUNTIME.get_or_init(|| {
            let _mode = DefaultFloatMode::enter();
            // SAFETY: the handler only stores a flag.
            unsafe { libc::pthread_atfork(None, None, Some(on_fork)) };
            let Discovery { mut usable, mut unusable, advice } = discover();
            usable.sort_by_key(|adapter| adapter.properties().kind);
            let visible = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"]
                .into_iter()
                .find_map(|name| Some((name, std::env::var_os(name)?.to_string_lossy().into_owned())));
            if let Some((name, list)) = visible {
                usable = keep_visible(usable, name, &list, &mut unusable);
            }
            let devices = usable.into_iter().enumerate().map(|(index, adapter)| Device::new(index, adapter)).collect();
            // SAFETY: the handler takes nothing and does not unwind.
            unsafe { libc::atexit(on_exit) };
            watch_for_exit();
            trace::start();
            let blocks_launches = std::env::var_os("HIP_LAUNCH_BLOCKING").is_some_and(|on| !on.is_empty() && on != "0");
            Self { devices, unusable, advice, forced: Forced::from_environment(), blocks_launches }
        })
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

    /// Waits for every device.
    pub(crate) fn synchronize(&self) -> Result {
        self.devices.iter().map(Device::drain).fold(Ok(()), Result::and)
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

/// Whether the runtime started in a parent of this process. A forked child has none of the drivers' threads, and may
/// have locks that nothing will release, so it must touch neither.
#[inline]
pub fn is_forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}

extern "C" fn on_fork() {
    FORKED.store(true, Ordering::Relaxed);
}

/// Whether the process has begun to exit.
pub(crate) fn is_ending() -> bool {
    ENDING.load(Ordering::Relaxed)
}

/// Refuses to use a driver once the exit has reached the point after which it may have destroyed its own state.
#[inline(always)]
pub(crate) fn require_drivers() -> Result {
    #[cold]
    fn gone() -> Error {
        let reason =
            "the drivers have shut down: an object that was made before the first HIP call is destroyed after them";
        Error::loud(hipErrorDeinitialized, reason)
    }
    if DRIVERS_GONE.load(Ordering::Relaxed) { Err(gone()) } else { Ok(()) }
}

/// Work in flight must end before a driver's static destructors run, and a driver registers some of those late. The
/// main thread's own destructors run before all of them, so one of those waits.
pub(crate) fn watch_for_exit() {
    // SAFETY: both calls only return a number.
    if unsafe { libc::gettid() == libc::getpid() } {
        _ = EXIT_WATCH.try_with(|_| ());
    }
}

struct ExitWatch;

impl Drop for ExitWatch {
    fn drop(&mut self) {
        finish_work();
    }
}

extern "C" fn on_exit() {
    finish_work();
    if !is_forked() {
        trace::finish();
    }
    DRIVERS_GONE.store(true, Ordering::Relaxed);
}

fn finish_work() {
    let _mode = DefaultFloatMode::enter();
    ENDING.store(true, Ordering::Relaxed);
    // A callback that ends the process would be waiting for itself.
    if let Some(runtime) = RUNTIME.get().filter(|_| !crate::stream::in_callback() && !is_forked()) {
        for device in &runtime.devices {
            if let Err(error) = device.drain() {
                log::error!("at exit: {}", error.reason);
            }
        }
        trace::collect();
    }
}
