//! What particular drivers need or allow beyond what the OpenCL specification says.

use crate::memory::{Mechanism, Offer};
use opencl3::device::{
    CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, CL_EXEC_NATIVE_KERNEL, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::platform::Platform;
use rosehip_backend::{DeviceKind, Features, Workarounds};

/// Those of PoCL 7.1, on LLVM 19.
const POCL_FAULTS: Workarounds = Workarounds::REPEATED_LOADS
    .union(Workarounds::FALSE_UNIFORMITY)
    .union(Workarounds::LOST_EXTENSIONS)
    .union(Workarounds::EAGER_INLINING)
    .union(Workarounds::UNSKIPPABLE_BARRIERS);
/// Left to work across work-items, its vectoriser gets about one random kernel in 250 wrong.
const INTEL_CPU_FAULTS: Workarounds = Workarounds::FAULTY_VECTORISER
    .union(Workarounds::SHARED_NEGATIONS)
    .union(Workarounds::LOST_FILLS)
    .union(Workarounds::SPLIT_LOADS);

#[derive(Clone)]
pub struct Quirks {
    pub build_options: String,
    /// Those for which OpenCL has no query.
    pub features: Features,
    pub workarounds: Workarounds,
    /// Zero unless the device is a CPU.
    pub register_bytes: u32,
    /// The driver runs kernels on this process's own threads, as PoCL and Intel's CPU driver do. Such a kernel
    /// reaches all memory without being told of it, and telling PoCL costs time for every live allocation at
    /// every launch.
    pub in_process: bool,
    /// The queue can call a host function, which walks the rows of a box faster than a command for each row. It also
    /// fills with a wide pattern ten times as fast as Intel's CPU driver does.
    pub host_functions: bool,
    /// PoCL compiles a kernel a second time to give its binary, which for a rocThrust kernel takes over half a second.
    /// Its own cache then spares all but about 40 ms of each later build, so large modules are left to that.
    pub largest_saved_module: usize,
    /// PoCL's threads wake for each command, and contend with the one that enqueues. From this many commands, holding
    /// them back until all are enqueued saves more than it costs.
    pub smallest_batch: usize,
    /// Intel's CPU driver runs a marker, and takes its time, with no flush. Flushing adds a fifth to the cost.
    pub markers_need_flush: bool,
    /// A wait in that driver polls, and so keeps interrupting a callback's threads.
    pub spins_in_waits: bool,
    /// What Intel's CPU driver builds must be checked for the faults that lowering cannot avoid.
    pub intel_cpu_compiler: bool,
    /// It also has a pass that must be turned off: see [`crate::intel_avx512`].
    pub has_faulty_pass: bool,
    /// PoCL treats a sub-group's operation as a barrier for the whole work-group.
    pub has_true_sub_groups: bool,
    /// Intel's GPU driver ignores a kernel's indirect access if it is enqueued behind a user event. The memory is then
    /// not made resident, and managed memory is not moved to the device.
    pub mishandles_gates: bool,
    /// It may also read ordinary host memory as it enqueues a copy that has no wait list, though earlier commands have
    /// yet to write that memory.
    pub copies_early: bool,
    /// PoCL opens a library when a kernel first runs: see [`crate::first_runs`].
    pub opens_kernels_late: bool,
    /// Its threads are not bound to processors, and the user has not chosen that: see [`crate::pinning`].
    pub has_wandering_threads: bool,
    /// It allocates more than this size, its stated limit, only when asked to.
    pub relaxed_above: Option<u64>,
}

/// Mesa's llvmpipe calls itself a CPU, but runs work-items in the lanes of vectors, and has fewer threads than it has
/// compute units.
pub fn imitates_gpu(device: &Device) -> bool {
    device.name().is_ok_and(|name| name.starts_with("llvmpipe"))
}

impl Quirks {
    /// Where the memory is forced, a CPU driver is treated as a GPU's, which is how those paths are tested.
    pub fn of(device: &Device, kind: DeviceKind, offer: &Offer) -> Self {
        // Without a language version, Intel's CPU driver lacks the built-ins for generic pointers.
        let modern = device.version().is_ok_and(|version| !version.starts_with("OpenCL 2"));
        let mut build_options = String::from(if modern { "-cl-std=CL3.0" } else { "-cl-std=CL2.0" });
        let rounds_division =
            device.single_fp_config().is_ok_and(|bits| bits & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0);
        if rounds_division {
            build_options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        let in_process = !offer.forced
            && kind == DeviceKind::Cpu
            && device.svm_mem_capability() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM != 0;
        let host_functions =
            in_process && device.execution_capabilities().is_ok_and(|bits| bits & CL_EXEC_NATIVE_KERNEL != 0);
        let is_pocl = device.version().is_ok_and(|version| version.contains("PoCL"));
        let is_rusticl = device.platform().is_ok_and(|id| Platform::new(id).name().is_ok_and(|name| name == "rusticl"));
        let is_intel = device.vendor().is_ok_and(|vendor| vendor == "Intel(R) Corporation");
        let acts_as_intel_gpu = is_intel && !in_process && offer.mechanism == Mechanism::Usm;
        let is_intel_gpu = acts_as_intel_gpu && kind != DeviceKind::Cpu;
        if is_intel_gpu {
            // This keeps 32-bit offsets out of a kernel's addresses.
            build_options += " -cl-intel-greater-than-4GB-buffer-required";
        }
        if is_pocl {
            // It would strip a module's lines. Its code is the same either way.
            build_options += " -g";
        }
        let has_own_cache = is_pocl && std::env::var_os("POCL_KERNEL_CACHE").is_none_or(|setting| setting != "0");
        let largest_saved_module = if has_own_cache { 32 << 10 } else { usize::MAX };
        let is_intel_cpu = is_intel && kind == DeviceKind::Cpu;
        let floats = device.native_vector_width_float().ok().filter(|_| kind == DeviceKind::Cpu);
        let register_bytes = floats.map_or(0, |floats| 4 * floats);
        let faults = [
            // Every CPU rounds correctly, whatever its driver says.
            (!rounds_division && kind != DeviceKind::Cpu, Workarounds::ROUGH_DIVISION),
            (is_pocl, POCL_FAULTS),
            (is_pocl && register_bytes == 64, Workarounds::HALF_REGISTERS),
            // PoCL copies an argument of over 16 bytes twice for each launch, under a lock for which its threads contend.
            (is_pocl && in_process, Workarounds::SLOW_PARAMETERS),
            (is_intel_cpu, INTEL_CPU_FAULTS),
            // An atomic load would serve on Intel's too, but Ponte Vecchio ends the process at one on pinned memory.
            (is_intel_gpu, Workarounds::CACHED_VOLATILES),
            (!is_intel_gpu && kind != DeviceKind::Cpu, Workarounds::STALE_VOLATILES),
            (is_rusticl, Workarounds::NO_GENERIC_POINTERS),
        ];
        let mut features = if in_process { crate::intrinsics::offered(device, is_intel) } else { Features::empty() };
        features.set(Features::LINES, in_process && (is_pocl || is_intel));
        Self {
            build_options,
            features,
            workarounds: faults.into_iter().filter(|&(has, _)| has).map(|(_, fault)| fault).collect(),
            register_bytes,
            in_process,
            host_functions,
            largest_saved_module,
            smallest_batch: if is_pocl { 8 } else { usize::MAX },
            markers_need_flush: !(is_intel && in_process),
            spins_in_waits: is_intel && in_process,
            intel_cpu_compiler: is_intel_cpu,
            has_faulty_pass: is_intel_cpu
                && device.driver_version().is_ok_and(|version| crate::intel_avx512::has_option(&version)),
            has_true_sub_groups: !is_pocl,
            mishandles_gates: acts_as_intel_gpu,
            copies_early: acts_as_intel_gpu,
            opens_kernels_late: is_pocl && in_process,
            has_wandering_threads: is_pocl && host_functions && std::env::var_os("POCL_AFFINITY").is_none(),
            relaxed_above: is_intel_gpu.then(|| device.max_mem_alloc_size().ok()).flatten(),
        }
    }

    /// Programs divide readings of the clock by this. Intel's CPU driver counts nanoseconds, whatever rate it reports.
    pub fn clock_mhz(&self, reported: u32) -> u32 {
        if self.intel_cpu_compiler || reported == 0 { 1000 } else { reported }
    }

    /// The size of the last level of cache. Intel's CPU driver reports a core's own.
    pub fn cache_bytes(&self, reported: usize) -> usize {
        let from_system = || {
            let size = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index3/size").ok()?;
            size.trim().strip_suffix('K')?.parse::<usize>().ok().map(|kibibytes| kibibytes << 10)
        };
        self.in_process.then(from_system).flatten().unwrap_or(reported)
    }

    /// Whether the calling thread should copy this much itself. Handing a copy to a CPU driver's threads costs 5 to
    /// 90 µs, which only a large one wins back by being shared among them.
    pub fn copies_on_host(&self, bytes: usize) -> bool {
        self.in_process && bytes <= 256 << 10
    }

    /// Asks for huge pages under a large allocation, which spares kernels most of their page faults and TLB misses.
    pub fn advise(&self, address: usize, size: usize) {
        const HUGE_PAGE: usize = 2 << 20;
        if self.in_process && size >= 2 * HUGE_PAGE {
            let start = address.next_multiple_of(HUGE_PAGE);
            let length = (address + size - start) / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: the range lies within the allocation, and this advice does not change its contents.
            unsafe { libc::madvise(start as *mut _, length, libc::MADV_HUGEPAGE) };
        }
    }
}
