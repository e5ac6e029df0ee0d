//! A kernel: its builds on each device, and its attributes.

use super::builds::{Builds, Variant};
use super::cache::{Outcome, Request};
use super::forms::Forced;
use super::known::{Known, Place};
use super::textures::{self, Bindings};
use super::{Module, Shape, lowering, registry, stand_ins};
use crate::device::Device;
use crate::handles::{self, Table};
use crate::lock::{self, Mutex};
use crate::runtime::Runtime;
use crate::{Error, Result, checks, crash, demangled, lazily, trace};
use rosehip_abi::*;
use rosehip_codegen::checks::Site;
use rosehip_codegen::{BlockShape, Target, Textures};
use rosehip_image::checks::Checks;
use rosehip_image::launch::{LEAST_STACK_BYTES, MAX_SHARED_BYTES, MAX_THREADS};
use rosehip_image::premises::{self, Grants};
use rosehip_image::{Features, FormKind, Kernel};
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// How many of each may get code of their own, which bounds the builds of a kernel whose launches keep changing.
const SETS_OF_TEXTURES: usize = 3;
const SETS_OF_GRANTS: usize = 4;

static FUNCTIONS: Table<Function> = Table::new();

pub struct Function {
    handle: OnceLock<usize>,
    pub module: Arc<Module>,
    name: CString,
    /// For those who cannot demangle the other when they need it.
    readable_name: OnceLock<CString>,
    /// The places that its findings number, and the checks that they are for.
    sites: Mutex<Option<(Checks, Arc<[Site]>)>, { lock::LEAF }>,
    /// Zero if the function came from a loaded module.
    host_address: usize,
    found: OnceLock<Found>,
    dynamic_shared_limit: AtomicI32,
    carveout: AtomicI32,
}

struct Found {
    /// It lies in the module, and is lent out only for as long as the function holds that.
    kernel: &'static Kernel<'static>,
    /// The address of the module's variables on each device.
    arenas: Box<[OnceLock<usize>]>,
    /// For each device.
    builds: Box<[Builds]>,
    textures: Known<Textures, SETS_OF_TEXTURES>,
    grants: Known<Grants, SETS_OF_GRANTS>,
}

impl Function {
    pub(super) fn new(module: Arc<Module>, name: &str, host_address: usize) -> Arc<Self> {
        let (handle, found, readable_name, sites) = Default::default();
        let name = CString::new(name).unwrap_or_default();
        let (dynamic_shared_limit, carveout) = (AtomicI32::new(-1), AtomicI32::new(0));
        Arc::new(Self {
            handle,
            module,
            name,
            readable_name,
            sites,
            host_address,
            found,
            dynamic_shared_limit,
            carveout,
        })
    }

    /// The kernel that the host knows by `address`, or whose handle that is.
    #[inline]
    pub fn at(address: *const c_void) -> Result<Arc<Self>> {
        let found = registry::function(address as usize).or_else(|| FUNCTIONS.get(address as usize));
        found.ok_or(Error::new(hipErrorInvalidDeviceFunction, "that is not a kernel"))
    }

    pub fn get(handle: hipFunction_t) -> Result<Arc<Self>> {
        FUNCTIONS.get(handle as usize).ok_or(Error::new(hipErrorInvalidHandle, "that is not a live function"))
    }

    pub fn handle(self: &Arc<Self>) -> hipFunction_t {
        *self.handle.get_or_init(|| {
            let handle = handles::fresh();
            FUNCTIONS.insert(handle, self.clone());
            handle
        }) as hipFunction_t
    }

    /// What [`Function::at`] takes.
    pub(crate) fn address(self: &Arc<Self>) -> *mut c_void {
        if self.host_address == 0 { self.handle().cast() } else { self.host_address as *mut c_void }
    }

    pub(super) fn forget_all(module: &Module) {
        FUNCTIONS.remove_where(|function| std::ptr::eq(&*function.module, module));
    }

    pub fn mangled_name(&self) -> &CStr {
        &self.name
    }

    pub(crate) fn name(&self) -> String {
        demangled(&self.name.to_string_lossy())
    }

    #[inline]
    pub(super) fn name_address(&self) -> u64 {
        self.readable_name.get_or_init(|| CString::new(self.name()).unwrap_or_default()).as_ptr() as u64
    }

    /// Only a function that has a handle can be found so.
    pub(crate) fn with_name_at(address: u64) -> Option<Arc<Self>> {
        FUNCTIONS
            .find_all(|function| function.readable_name.get().is_some_and(|name| name.as_ptr() as u64 == address))
            .pop()
    }

    /// They are worked out again, since a cached build has none.
    pub(super) fn sites(&self, checks: Checks) -> Result<Arc<[Site]>> {
        if let Some((_, sites)) = self.sites.lock().as_ref().filter(|(known, _)| *known == checks) {
            return Ok(sites.clone());
        }
        let sites: Arc<[Site]> = lowering::sites(self.module.image()?, self.kernel()?, checks)?.into();
        *self.sites.lock() = Some((checks, sites.clone()));
        Ok(sites)
    }

    #[inline(always)]
    fn found(&self) -> Result<&Found> {
        lazily(&self.found, || {
            let missing = || self.refusal(hipErrorInvalidDeviceFunction, "it is not in the program's device code");
            let index = self.module.kernel_index(&self.name.to_string_lossy())?.ok_or_else(missing)?;
            // SAFETY: a decoded image never moves or changes, and `self.module` keeps it for as long as this is kept.
            let kernel =
                unsafe { &*std::ptr::from_ref(&self.module.image()?.kernels[index]).cast::<Kernel<'static>>() };
            let devices = Runtime::get().devices.len();
            let builds = (0..devices).map(|_| Builds::default()).collect();
            Ok(Found {
                kernel,
                arenas: (0..devices).map(|_| OnceLock::new()).collect(),
                builds,
                textures: Known::default(),
                grants: Known::default(),
            })
        })
    }

    #[inline(always)]
    pub(crate) fn kernel(&self) -> Result<&Kernel<'_>> {
        Ok(self.found()?.kernel)
    }

    #[inline(always)]
    pub(super) fn arena(&self, device: &'static Device) -> Result<usize> {
        lazily(&self.found()?.arenas[device.index], || self.module.arena(device)).copied()
    }

    #[inline(always)]
    pub(super) fn textures(&self, arguments: &[u8], sampled_on: Option<&Device>) -> Result<(Place, Bindings)> {
        let Found { kernel, textures: known, .. } = self.found()?;
        if kernel.textures.is_empty() {
            return Ok(Default::default());
        }
        let (own, bindings) = textures::passed(kernel, arguments, sampled_on);
        Ok(known.place_of(&own).map(|place| (Some(place), bindings)).unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn grants(&self, shape: &Shape, arguments: &[u8]) -> Result<Place> {
        let Found { kernel, grants: known, .. } = self.found()?;
        if kernel.premises.is_empty() {
            return Ok(None);
        }
        Ok(known.place_of(&premises::grants(&kernel.premises, shape.grid, shape.block, arguments)))
    }

    #[cold]
    pub(super) fn refusal(&self, code: hipError_t, reason: &str) -> Error {
        Error::loud(code, format!("cannot run {}: {reason}", self.name()))
    }

    #[inline(always)]
    pub(super) fn build(&self, device: &Device, mut variant: Variant, block: [u32; 3]) -> Result<&Outcome> {
        if self.kernel()?.needs.stack {
            let limit = device.settings.lock().stack_bytes.next_multiple_of(16) as u32;
            variant.layout.stack_bytes = limit.max(LEAST_STACK_BYTES);
        }
        self.found()?.builds[device.index]
            .find(variant, block, device.properties().dialect, |shape| self.build_for(device, variant, shape))
    }

    #[cold]
    fn build_for(
        &self,
        device: &Device,
        Variant { form, layout, textures, grants, fusable_axes }: Variant,
        shape: BlockShape,
    ) -> Result<Outcome> {
        let kernel = self.kernel()?;
        let properties = device.properties();
        if let Some(need) =
            kernel.needs.atomics_64.as_ref().filter(|_| !properties.features.contains(Features::ATOMICS_64))
        {
            return Err(self.refusal(hipErrorNotSupported, &format!("{need}, which {} lacks", properties.name)));
        }
        // Libraries choose a kernel by the GPU that the device passes for, and leave those for other GPUs empty.
        let (own, program) = (self.module.image()?.warp_size, super::warp_size());
        if kernel.needs.is_empty && own != program {
            let reason = format!("it is empty when built for warps of {own}, and the program's have {program} lanes");
            return Err(self.refusal(hipErrorNoBinaryForGpu, &reason));
        }
        let workarounds = properties.workarounds | Forced::get()?.workarounds;
        let image = self.module.image()?;
        let textures = self.found()?.textures.get(textures);
        let has_images = textures.iter().flatten().any(|texture| texture.sampling.is_some());
        let mut request = Request {
            device,
            image,
            kernel: kernel.twin.map_or(kernel, |twin| &image.kernels[twin as usize]),
            target: Target {
                dialect: properties.dialect,
                form,
                shape,
                layout,
                features: properties.features,
                workarounds,
                cache_bytes: properties.cache_bytes.try_into().unwrap_or(u32::MAX),
                register_bytes: properties.register_bytes,
                textures,
                grants: self.found()?.grants.get(grants),
                fusable_axes,
                forced_tiles: None,
                checks: checks::of(device, form == FormKind::Block)
                    .map_err(|error| self.refusal(error.code, &error.reason))?,
            },
            name: &format!("{} ({}{})", self.name(), form.name(), if has_images { ", with images" } else { "" }),
        };
        let mut outcome = request.load_or_build();
        // Not every driver says whether it can read a clock.
        let may_lack_clock = kernel.needs.clock && request.target.features.contains(Features::CLOCK);
        if may_lack_clock && outcome.as_ref().is_err_and(|error| error.code == hipErrorInvalidKernelFile) {
            request.target.features -= Features::CLOCK;
            outcome = request.load_or_build();
        }
        let outcome = outcome.map_err(|error| self.refusal(error.code, &error.reason))?;
        if let Outcome::Built(_, code) = &outcome {
            if properties.in_process {
                crash::watch();
            }
            trace::name_kernel(&***code, || self.name());
            stand_ins::announce(&kernel.needs, request.target.features, properties, || self.name());
        }
        Ok(outcome)
    }

    pub fn attributes(&self) -> Result<hipFuncAttributes> {
        let kernel = self.kernel()?;
        let architecture = super::architecture();
        let version = architecture.major * 10 + architecture.minor;
        Ok(hipFuncAttributes {
            binaryVersion: version,
            ptxVersion: version,
            localSizeBytes: kernel.private_bytes as usize,
            sharedSizeBytes: kernel.shared_bytes as usize,
            maxThreadsPerBlock: kernel.max_threads.min(MAX_THREADS) as c_int,
            maxDynamicSharedSizeBytes: match self.dynamic_shared_limit.load(Relaxed) {
                ..0 => MAX_SHARED_BYTES.saturating_sub(kernel.shared_bytes) as c_int,
                limit => limit,
            },
            preferredShmemCarveout: self.carveout.load(Relaxed),
            ..Default::default()
        })
    }

    pub fn attribute(&self, attribute: hipFunction_attribute) -> Result<c_int> {
        let all = self.attributes()?;
        Ok(match attribute {
            HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => all.maxThreadsPerBlock,
            HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => all.sharedSizeBytes as c_int,
            HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => all.constSizeBytes as c_int,
            HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => all.localSizeBytes as c_int,
            HIP_FUNC_ATTRIBUTE_NUM_REGS => all.numRegs,
            HIP_FUNC_ATTRIBUTE_PTX_VERSION => all.ptxVersion,
            HIP_FUNC_ATTRIBUTE_BINARY_VERSION => all.binaryVersion,
            HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA => all.cacheModeCA,
            HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => all.maxDynamicSharedSizeBytes,
            HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => all.preferredShmemCarveout,
            _ => return Err(Error::invalid("there is no such attribute")),
        })
    }

    /// As on AMD's platform, these are remembered and limit nothing.
    pub fn set_attribute(&self, attribute: hipFuncAttribute, value: c_int) -> Result {
        let room = MAX_SHARED_BYTES.saturating_sub(self.kernel()?.shared_bytes) as c_int;
        match attribute {
            hipFuncAttributeMaxDynamicSharedMemorySize if (0..=room).contains(&value) => &self.dynamic_shared_limit,
            hipFuncAttributePreferredSharedMemoryCarveout if (-1..=100).contains(&value) => &self.carveout,
            _ => return Err(Error::invalid("the attribute cannot be set to that")),
        }
        .store(value, Relaxed);
        Ok(())
    }
}
