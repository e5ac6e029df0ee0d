//! One image, and its variables on each device.
//!
//! Registering a module only notes its address. It is decoded, and its arena made on a device, when first needed.

use super::clock::Ticking;
use super::{Function, registry};
use crate::checks::What;
use crate::device::Device;
use crate::handles::Table;
use crate::lock::{self, Mutex};
use crate::memory::{Kind, Region};
use crate::runtime::Runtime;
use crate::{Drain, Error, Result, ensure, lazily};
use rosehip_abi::*;
use rosehip_image::launch::CLOCK;
use rosehip_image::{Image, MAX_BYTES, Variable, bundle};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

static MODULES: Table<Module> = Table::new();

/// clang gives a `__managed__` variable's name to a pointer, and puts its initial value under this suffix.
const MANAGED_SUFFIX: &str = ".managed";

pub struct Module {
    handle: usize,
    /// It borrows from `source`, so it is declared, and dropped, first.
    decoded: OnceLock<Result<Decoded>>,
    source: Source,
    arenas: OnceLock<Box<[OnceLock<Arena>]>>,
    /// The memory and the size of each `__managed__` variable, which all devices share.
    managed: Mutex<FxHashMap<String, (Region, usize)>, { lock::MANAGED_VARIABLES }>,
    /// The functions that have been asked for by name.
    functions: Mutex<FxHashMap<String, Arc<Function>>, { lock::MODULE_FUNCTIONS }>,
}

struct Arena {
    /// It writes to the memory, so it is declared, and dropped, first.
    _clock: Option<Ticking>,
    memory: Region,
}

enum Source {
    /// The address of a bundle in a loaded program or library.
    Program(usize),
    Copied(Vec<u8>),
}

struct Decoded {
    image: Image<'static>,
    kernels: FxHashMap<Box<str>, usize>,
}

/// # Safety
/// `address` is that of a whole bundle or image, or of something that starts as neither does.
unsafe fn image_at<'a>(address: usize) -> Result<&'a [u8]> {
    Ok(bundle::find_image(|offset: usize, length: usize| {
        // SAFETY: only bytes that the bundle's own headers promise are asked for.
        Some(unsafe { std::slice::from_raw_parts(address.checked_add(offset)? as *const u8, length) })
    })?)
}

impl Module {
    fn new(source: Source) -> Arc<Self> {
        let (decoded, arenas, managed, functions) = Default::default();
        MODULES.add(|handle| Self { handle, decoded, source, arenas, managed, functions })
    }

    /// # Safety
    /// `bundle` stays in place until the module is unloaded.
    pub unsafe fn register(bundle: *const c_void) -> Arc<Self> {
        Self::new(Source::Program(bundle as usize))
    }

    pub fn load_data(data: In<c_void>) -> Result<Arc<Self>> {
        ensure!(!data.is_null(), "the image is null");
        // SAFETY: the caller's pointer is valid for what it holds.
        Self::load(unsafe { image_at(data.address()) }?)
    }

    pub fn load_file(path: &std::path::Path) -> Result<Arc<Self>> {
        ensure!(!path.as_os_str().is_empty(), "the path is empty");
        let unreadable = |error| Error::new(hipErrorFileNotFound, format!("{}: {error}", path.display()));
        let file = std::fs::metadata(path).map_err(unreadable)?;
        ensure!(file.is_file(), hipErrorInvalidImage, "that is not a plain file");
        rosehip_image::Error::limit(file.len() as usize, MAX_BYTES, "bytes")?;
        let bytes = std::fs::read(path).map_err(unreadable)?;
        Self::load(bundle::find_image(bundle::reader(&bytes))?)
    }

    fn load(image: &[u8]) -> Result<Arc<Self>> {
        let module = Self::new(Source::Copied(image.into()));
        let ready = module.image().and_then(|image| {
            image.functions.iter().try_for_each(rosehip_image::Function::check)?;
            image.arena.variables.iter().try_for_each(|variable| {
                let Some(name) = variable.name.as_ref().and_then(|name| name.strip_suffix(MANAGED_SUFFIX)) else {
                    return Ok(());
                };
                module.add_managed(name, &variable.initial, variable.size as usize).map(drop)
            })
        });
        ready.inspect_err(|_| _ = MODULES.remove(module.handle)).map(|()| module.clone())
    }

    pub fn get(handle: hipModule_t) -> Result<Arc<Self>> {
        MODULES.get(handle as usize).ok_or(Error::new(hipErrorInvalidHandle, "that is not a loaded module"))
    }

    pub fn handle(&self) -> hipModule_t {
        self.handle as hipModule_t
    }

    /// Forgets the module, after the work that may use its variables.
    pub fn unload(&self, drain: Drain) -> Result {
        let result = if self.is_in_use() { drain()? } else { Ok(()) };
        self.forget();
        result
    }

    pub(crate) fn is_in_use(&self) -> bool {
        self.arenas.get().is_some() || !self.managed.lock().is_empty()
    }

    /// Returns the functions that the program had registered.
    pub(crate) fn forget(&self) -> Vec<Arc<Function>> {
        MODULES.remove(self.handle);
        Function::forget_all(self);
        self.functions.lock().clear();
        registry::forget(self)
    }

    fn decoded(&self) -> Result<&Decoded> {
        let decode = || {
            // SAFETY: a program's bundle outlives its module. Copied bytes never move or change, and outlive the
            // result, which is lent out only for as long as the module is.
            let bytes: &'static [u8] = unsafe {
                match &self.source {
                    Source::Program(address) => image_at(*address)?,
                    Source::Copied(bytes) => std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()),
                }
            };
            let image = Image::decode(bytes)?;
            let kernels = image.kernels.iter().enumerate().map(|(index, kernel)| (kernel.name.as_ref().into(), index));
            Ok(Decoded { kernels: kernels.collect(), image })
        };
        self.decoded.get_or_init(decode).as_ref().map_err(Error::clone)
    }

    pub(super) fn image(&self) -> Result<&Image<'_>> {
        Ok(&self.decoded()?.image)
    }

    pub(super) fn kernel_index(&self, name: &str) -> Result<Option<usize>> {
        Ok(self.decoded()?.kernels.get(name).copied())
    }

    pub fn function(self: &Arc<Self>, name: &str) -> Result<Arc<Function>> {
        ensure!(self.kernel_index(name)?.is_some(), hipErrorNotFound, "the module has no kernel of that name");
        Ok(self.functions.lock().entry(name.into()).or_insert_with(|| Function::new(self.clone(), name, 0)).clone())
    }

    pub fn kernel_names(&self) -> Result<impl ExactSizeIterator<Item = &str>> {
        Ok(self.image()?.kernels.iter().map(|kernel| kernel.name.as_ref()))
    }

    fn variable(&self, name: &str) -> Result<Option<&Variable<'_>>> {
        Ok(self.image()?.arena.variables.iter().find(|variable| variable.name.as_deref() == Some(name)))
    }

    /// The address and size of a variable on a device.
    pub fn global(&self, device: &'static Device, name: &str) -> Result<(usize, usize)> {
        ensure!(!name.is_empty(), "the name is empty");
        if let Some((memory, size)) = self.managed.lock().get(name) {
            return Ok((memory.address(), *size));
        }
        let missing = || Error::new(hipErrorNotFound, format!("the module has no variable {}", crate::demangled(name)));
        let variable = self.variable(name)?.ok_or_else(missing)?;
        Ok((self.arena(device)? + variable.offset as usize, variable.size as usize))
    }

    /// Returns the variable's address.
    pub(super) fn add_managed(&self, name: &str, initial: &[u8], size: usize) -> Result<usize> {
        let memory =
            Region::of_kind(Runtime::get().current(), Kind::Managed, size, |_| What::Other("a managed variable"))?;
        let address = memory.address();
        // SAFETY: the memory is new, of this size, and the host may touch it.
        let bytes = unsafe { std::slice::from_raw_parts_mut(address as *mut u8, size) };
        bytes.fill(0);
        bytes[..initial.len()].copy_from_slice(initial);
        self.managed.lock().insert(name.into(), (memory, size));
        Ok(address)
    }

    /// The address of the module's variables on a device.
    pub(super) fn arena(&self, device: &'static Device) -> Result<usize> {
        let layout = &self.image()?.arena;
        let arenas = self.arenas.get_or_init(|| Runtime::get().devices.iter().map(|_| OnceLock::new()).collect());
        if layout.size == 0 {
            return Ok(0);
        }
        let alignment = layout.alignment.max(1) as usize;
        let arena = lazily(&arenas[device.index], || {
            let size = (layout.size as usize).saturating_add(alignment);
            let memory = Region::of_kind(device, Kind::Device, size, |start| {
                variables(layout, start.next_multiple_of(alignment) - start)
            })?;
            let start = memory.address().next_multiple_of(alignment);
            self.initialise(device, start)?;
            Ok(Arena { _clock: self.start_clock(device, start)?, memory })
        })?;
        Ok(arena.memory.address().next_multiple_of(alignment))
    }

    fn start_clock(&self, device: &Device, arena: usize) -> Result<Option<Ticking>> {
        let Some(clock) = self.variable(CLOCK)?.filter(|_| device.properties().in_process) else { return Ok(None) };
        let address = arena + clock.offset as usize;
        ensure!(clock.size == 8 && address.is_multiple_of(8), hipErrorInvalidImage, "the module's clock is damaged");
        // SAFETY: the word lies in the arena, which outlives its clock.
        let ticking = unsafe { Ticking::start(address, device.properties().clock_mhz) };
        ticking.map(Some).map_err(Error::no_thread)
    }

    fn initialise(&self, device: &Device, arena: usize) -> Result {
        let layout = &self.image()?.arena;
        let managed = self.managed.lock();
        let pointer = |variable: &Variable<'_>| Some(managed.get(variable.name.as_deref()?)?.0.address().to_le_bytes());
        // Only the part up to the last value that is not zero is built on the host.
        let mut bytes = Vec::new();
        fn part(bytes: &mut Vec<u8>, offset: u64, length: usize) -> &mut [u8] {
            bytes.resize(bytes.len().max(offset as usize + length), 0);
            &mut bytes[offset as usize..][..length]
        }
        for variable in &layout.variables {
            let pointer = pointer(variable).filter(|_| variable.size == 8);
            let initial = pointer.as_ref().map_or(&variable.initial[..], |pointer| pointer);
            if !initial.is_empty() {
                part(&mut bytes, variable.offset, initial.len()).copy_from_slice(initial);
            }
        }
        drop(managed);
        for &offset in &layout.relocations {
            let word = part(&mut bytes, offset, 8);
            let address = bytemuck::pod_read_unaligned::<u64>(word).wrapping_add(arena as u64);
            word.copy_from_slice(&address.to_le_bytes());
        }
        if bytes.len() < layout.size as usize {
            device.clear(arena + bytes.len(), layout.size as usize - bytes.len())?;
        }
        if bytes.is_empty() { Ok(()) } else { device.write(arena, &bytes) }
    }
}

/// The variables of an arena that starts at this offset in its memory.
fn variables(layout: &rosehip_image::Arena<'_>, start: usize) -> What {
    let part = |variable: &Variable<'_>| {
        (start + variable.offset as usize, variable.size as usize, variable.name.as_deref().map(String::from))
    };
    let mut parts: Vec<_> = layout.variables.iter().map(part).collect();
    parts.sort();
    What::Variables(parts)
}

/// Gives every variable on a device its initial value.
pub fn reset_variables(device: &'static Device) -> Result {
    let has_arena = |module: &Module| module.arenas.get().is_some_and(|arenas| arenas[device.index].get().is_some());
    MODULES.find_all(has_arena).iter().try_for_each(|module| module.initialise(device, module.arena(device)?))
}

/// The width of the warps in the program's own device code.
pub fn warp_size() -> u32 {
    static WIDTH: OnceLock<u32> = OnceLock::new();
    *WIDTH.get_or_init(|| {
        let mut modules = MODULES.find_all(|module| matches!(module.source, Source::Program(_)));
        // Libraries register first, so the last module is the program's.
        modules.sort_by_key(|module| std::cmp::Reverse(module.handle));
        let images = modules.iter().filter_map(|module| module.image().ok());
        let with_kernels = images.clone().filter(|image| !image.kernels.is_empty());
        with_kernels.chain(images).next().map_or(32, |image| image.warp_size)
    })
}
