//! A device as HIP describes it.

use crate::code::{architecture, occupancy};
use crate::device::Device;
use crate::limits::*;
use crate::memory::{PITCH_ALIGNMENT, address_space};
use crate::runtime::Runtime;
use crate::{Error, Result};
use rosehip_abi::*;
use rosehip_backend::{DeviceKind, Features};
use rosehip_image::launch::{MAX_SHARED_BYTES, MAX_THREADS};

pub const VERSION: c_int = (HIP_VERSION_MAJOR * 10_000_000 + HIP_VERSION_MINOR * 100_000 + HIP_VERSION_PATCH) as c_int;

fn text<const N: usize>(text: &str) -> [c_char; N] {
    let text = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| text.get(index).map_or(0, |&byte| byte as c_char))
}

/// The domain, bus and device. One that is not on a PCI bus has its ordinal as a bus of a domain that none uses.
pub fn pci(device: &Device) -> [u32; 3] {
    device.properties().pci.unwrap_or([0xffff, device.index as u32, 0])
}

pub fn describe(device: &Device) -> hipDeviceProp_tR0600 {
    let found = device.properties();
    let architecture = architecture();
    let [side_1d, side_2d, side_3d, layers] =
        [MAX_TEXTURE_1D, MAX_TEXTURE_2D, MAX_TEXTURE_3D, MAX_LAYERS].map(|limit| limit as c_int);
    let made_up = *blake3::hash(found.binary_identity.as_bytes()).as_bytes();
    let uuid = found.uuid.unwrap_or(std::array::from_fn(|index| made_up[index]));
    let [domain, bus, slot] = pci(device).map(|number| number as c_int);
    let clock_khz = found.clock_mhz.saturating_mul(1000) as c_int;
    hipDeviceProp_tR0600 {
        name: text(&found.name),
        uuid: hipUUID { bytes: uuid.map(|byte| byte as c_char) },
        gcnArchName: text(architecture.name),
        major: architecture.major,
        minor: architecture.minor,
        arch: features(device),
        totalGlobalMem: found.memory_bytes,
        totalConstMem: found.memory_bytes.min(MAX_PITCH),
        l2CacheSize: found.cache_bytes.min(MAX_PITCH) as c_int,
        sharedMemPerBlock: MAX_SHARED_BYTES as usize,
        sharedMemPerBlockOptin: MAX_SHARED_BYTES as usize,
        sharedMemPerMultiprocessor: MAX_SHARED_BYTES as usize,
        maxSharedMemoryPerMultiProcessor: MAX_SHARED_BYTES as usize,
        regsPerBlock: 65536,
        regsPerMultiprocessor: 65536,
        warpSize: crate::code::warp_size() as c_int,
        memPitch: MAX_PITCH,
        maxThreadsPerBlock: MAX_THREADS as c_int,
        maxThreadsDim: [MAX_THREADS as c_int; 3],
        maxGridSize: [c_int::MAX, 65536, 65536],
        maxThreadsPerMultiProcessor: occupancy::most_threads_per_unit(found) as c_int,
        maxBlocksPerMultiProcessor: occupancy::most_blocks_per_unit(found) as c_int,
        multiProcessorCount: found.compute_units as c_int,
        clockRate: clock_khz,
        clockInstructionRate: clock_khz,
        // No driver reports its memory's clock or width. Programs divide by them, so they are not zero.
        memoryClockRate: clock_khz,
        memoryBusWidth: 64,
        textureAlignment: TEXTURE_ALIGNMENT,
        surfaceAlignment: TEXTURE_ALIGNMENT,
        texturePitchAlignment: PITCH_ALIGNMENT,
        maxTexture1D: side_1d,
        maxTexture1DMipmap: side_1d,
        maxTexture1DLinear: MAX_LINEAR_TEXTURE as c_int,
        maxTexture1DLayered: [side_1d, layers],
        maxTexture2D: [side_2d; 2],
        maxTexture2DMipmap: [side_2d; 2],
        maxTexture2DGather: [side_2d; 2],
        maxTexture2DLinear: [side_2d, side_2d, 16 * side_2d],
        maxTexture2DLayered: [side_2d, side_2d, layers],
        maxTexture3D: [side_3d; 3],
        maxTexture3DAlt: [side_3d; 3],
        maxTextureCubemap: side_2d,
        maxTextureCubemapLayered: [side_2d, layers],
        maxSurface1D: side_1d,
        maxSurface1DLayered: [side_1d, layers],
        maxSurface2D: [side_2d; 2],
        maxSurface2DLayered: [side_2d, side_2d, layers],
        maxSurface3D: [side_3d; 3],
        maxSurfaceCubemap: side_2d,
        maxSurfaceCubemapLayered: [side_2d, layers],
        pciDomainID: domain,
        pciBusID: bus,
        pciDeviceID: slot,
        integrated: matches!(found.kind, DeviceKind::Cpu | DeviceKind::IntegratedGpu).into(),
        canMapHostMemory: found.host_memory.into(),
        managedMemory: found.shared_memory.into(),
        concurrentManagedAccess: found.in_process.into(),
        directManagedMemAccessFromHost: found.in_process.into(),
        hostNativeAtomicSupported: found.in_process.into(),
        canUseHostPointerForRegisteredMem: found.in_process.into(),
        cooperativeLaunch: 1,
        deviceOverlap: 1,
        asyncEngineCount: 1,
        concurrentKernels: 1,
        unifiedAddressing: 1,
        streamPrioritiesSupported: 1,
        globalL1CacheSupported: 1,
        localL1CacheSupported: 1,
        hostRegisterSupported: 1,
        memoryPoolsSupported: 1,
        memoryPoolSupportedHandleTypes: if found.shares_memory { hipMemHandleTypePosixFileDescriptor.0 } else { 0 },
        ipcEventSupported: 1,
        singleToDoublePrecisionPerfRatio: 2,
        ..Default::default()
    }
}

fn features(device: &Device) -> hipDeviceArch_t {
    let mut arch = hipDeviceArch_t::default();
    for always in [
        hipDeviceArch_t::set_hasGlobalInt32Atomics,
        hipDeviceArch_t::set_hasGlobalFloatAtomicExch,
        hipDeviceArch_t::set_hasSharedInt32Atomics,
        hipDeviceArch_t::set_hasSharedFloatAtomicExch,
        hipDeviceArch_t::set_hasFloatAtomicAdd,
        hipDeviceArch_t::set_hasWarpVote,
        hipDeviceArch_t::set_hasWarpBallot,
        hipDeviceArch_t::set_hasWarpShuffle,
        hipDeviceArch_t::set_hasThreadFenceSystem,
        hipDeviceArch_t::set_hasFunnelShift,
        hipDeviceArch_t::set_hasSyncThreadsExt,
        hipDeviceArch_t::set_hasSurfaceFuncs,
        hipDeviceArch_t::set_has3dGrid,
    ] {
        always(&mut arch, 1);
    }
    let atomics_64 = device.properties().features.contains(Features::ATOMICS_64);
    arch.set_hasGlobalInt64Atomics(atomics_64.into());
    arch.set_hasSharedInt64Atomics(atomics_64.into());
    arch.set_hasDoubles(1);
    arch
}

/// The same, in the layout from before HIP 6.
pub fn describe_old(device: &Device) -> hipDeviceProp_tR0000 {
    let new = describe(device);
    macro_rules! carry {
            ($($field:ident)*) => { hipDeviceProp_tR0000 { $($field: new.$field,)* gcnArch: new.major * 100 + new.minor * 10, ..Default::default() } };
        }
    carry!(
        name totalGlobalMem sharedMemPerBlock regsPerBlock warpSize maxThreadsPerBlock maxThreadsDim maxGridSize
        clockRate memoryClockRate memoryBusWidth totalConstMem major minor multiProcessorCount l2CacheSize
        maxThreadsPerMultiProcessor clockInstructionRate arch concurrentKernels pciDomainID pciBusID pciDeviceID
        maxSharedMemoryPerMultiProcessor canMapHostMemory gcnArchName integrated cooperativeLaunch
        maxTexture1DLinear maxTexture1D maxTexture2D maxTexture3D memPitch textureAlignment texturePitchAlignment
        managedMemory directManagedMemAccessFromHost concurrentManagedAccess
    )
}

pub fn attribute(device: &Device, attribute: hipDeviceAttribute_t) -> Result<c_int> {
    let all = describe(device);
    let size = |bytes: usize| bytes.min(c_int::MAX as usize) as c_int;
    Ok(match attribute {
        hipDeviceAttributeEccEnabled => all.ECCEnabled,
        hipDeviceAttributeAccessPolicyMaxWindowSize => all.accessPolicyMaxWindowSize,
        hipDeviceAttributeAsyncEngineCount => all.asyncEngineCount,
        hipDeviceAttributeCanMapHostMemory => all.canMapHostMemory,
        hipDeviceAttributeCanUseHostPointerForRegisteredMem => all.canUseHostPointerForRegisteredMem,
        hipDeviceAttributeClockRate => all.clockRate,
        hipDeviceAttributeComputeMode => all.computeMode,
        hipDeviceAttributeComputePreemptionSupported => all.computePreemptionSupported,
        hipDeviceAttributeConcurrentKernels => all.concurrentKernels,
        hipDeviceAttributeConcurrentManagedAccess => all.concurrentManagedAccess,
        hipDeviceAttributeCooperativeLaunch => all.cooperativeLaunch,
        hipDeviceAttributeCooperativeMultiDeviceLaunch => all.cooperativeMultiDeviceLaunch,
        hipDeviceAttributeDeviceOverlap => all.deviceOverlap,
        hipDeviceAttributeDirectManagedMemAccessFromHost => all.directManagedMemAccessFromHost,
        hipDeviceAttributeGlobalL1CacheSupported => all.globalL1CacheSupported,
        hipDeviceAttributeHostNativeAtomicSupported => all.hostNativeAtomicSupported,
        hipDeviceAttributeIntegrated => all.integrated,
        hipDeviceAttributeIsMultiGpuBoard => all.isMultiGpuBoard,
        hipDeviceAttributeKernelExecTimeout => all.kernelExecTimeoutEnabled,
        hipDeviceAttributeL2CacheSize => all.l2CacheSize,
        hipDeviceAttributeLocalL1CacheSupported => all.localL1CacheSupported,
        hipDeviceAttributeLuid => 0,
        hipDeviceAttributeLuidDeviceNodeMask => all.luidDeviceNodeMask as c_int,
        hipDeviceAttributeComputeCapabilityMajor => all.major,
        hipDeviceAttributeManagedMemory => all.managedMemory,
        hipDeviceAttributeMaxBlocksPerMultiProcessor => all.maxBlocksPerMultiProcessor,
        hipDeviceAttributeMaxBlockDimX => all.maxThreadsDim[0],
        hipDeviceAttributeMaxBlockDimY => all.maxThreadsDim[1],
        hipDeviceAttributeMaxBlockDimZ => all.maxThreadsDim[2],
        hipDeviceAttributeMaxGridDimX => all.maxGridSize[0],
        hipDeviceAttributeMaxGridDimY => all.maxGridSize[1],
        hipDeviceAttributeMaxGridDimZ => all.maxGridSize[2],
        hipDeviceAttributeMaxSurface1D => all.maxSurface1D,
        hipDeviceAttributeMaxSurface1DLayered => all.maxSurface1DLayered[0],
        hipDeviceAttributeMaxSurface2D => all.maxSurface2D[0],
        hipDeviceAttributeMaxSurface2DLayered => all.maxSurface2DLayered[0],
        hipDeviceAttributeMaxSurface3D => all.maxSurface3D[0],
        hipDeviceAttributeMaxSurfaceCubemap => all.maxSurfaceCubemap,
        hipDeviceAttributeMaxSurfaceCubemapLayered => all.maxSurfaceCubemapLayered[0],
        hipDeviceAttributeMaxTexture1DWidth => all.maxTexture1D,
        hipDeviceAttributeMaxTexture1DLayered => all.maxTexture1DLayered[0],
        hipDeviceAttributeMaxTexture1DLinear => all.maxTexture1DLinear,
        hipDeviceAttributeMaxTexture1DMipmap => all.maxTexture1DMipmap,
        hipDeviceAttributeMaxTexture2DWidth => all.maxTexture2D[0],
        hipDeviceAttributeMaxTexture2DHeight => all.maxTexture2D[1],
        hipDeviceAttributeMaxTexture2DGather => all.maxTexture2DGather[0],
        hipDeviceAttributeMaxTexture2DLayered => all.maxTexture2DLayered[0],
        hipDeviceAttributeMaxTexture2DLinear => all.maxTexture2DLinear[0],
        hipDeviceAttributeMaxTexture2DMipmap => all.maxTexture2DMipmap[0],
        hipDeviceAttributeMaxTexture3DWidth => all.maxTexture3D[0],
        hipDeviceAttributeMaxTexture3DHeight => all.maxTexture3D[1],
        hipDeviceAttributeMaxTexture3DDepth => all.maxTexture3D[2],
        hipDeviceAttributeMaxTexture3DAlt => all.maxTexture3DAlt[0],
        hipDeviceAttributeMaxTextureCubemap => all.maxTextureCubemap,
        hipDeviceAttributeMaxTextureCubemapLayered => all.maxTextureCubemapLayered[0],
        hipDeviceAttributeMaxThreadsDim => all.maxThreadsDim[0],
        hipDeviceAttributeMaxThreadsPerBlock => all.maxThreadsPerBlock,
        hipDeviceAttributeMaxThreadsPerMultiProcessor => all.maxThreadsPerMultiProcessor,
        hipDeviceAttributeMaxPitch => size(all.memPitch),
        hipDeviceAttributeMemoryBusWidth => all.memoryBusWidth,
        hipDeviceAttributeMemoryClockRate => all.memoryClockRate,
        hipDeviceAttributeComputeCapabilityMinor => all.minor,
        hipDeviceAttributeMultiGpuBoardGroupID => all.multiGpuBoardGroupID,
        hipDeviceAttributeMultiprocessorCount => all.multiProcessorCount,
        hipDeviceAttributePageableMemoryAccess => all.pageableMemoryAccess,
        hipDeviceAttributePageableMemoryAccessUsesHostPageTables => all.pageableMemoryAccessUsesHostPageTables,
        hipDeviceAttributePciBusId => all.pciBusID,
        hipDeviceAttributePciDeviceId => all.pciDeviceID,
        hipDeviceAttributePciDomainID => all.pciDomainID,
        hipDeviceAttributePersistingL2CacheMaxSize => all.persistingL2CacheMaxSize,
        hipDeviceAttributeMaxRegistersPerBlock => all.regsPerBlock,
        hipDeviceAttributeMaxRegistersPerMultiprocessor => all.regsPerMultiprocessor,
        hipDeviceAttributeReservedSharedMemPerBlock => size(all.reservedSharedMemPerBlock),
        hipDeviceAttributeMaxSharedMemoryPerBlock => size(all.sharedMemPerBlock),
        hipDeviceAttributeSharedMemPerBlockOptin => size(all.sharedMemPerBlockOptin),
        hipDeviceAttributeSharedMemPerMultiprocessor => size(all.sharedMemPerMultiprocessor),
        hipDeviceAttributeSingleToDoublePrecisionPerfRatio => all.singleToDoublePrecisionPerfRatio,
        hipDeviceAttributeStreamPrioritiesSupported => all.streamPrioritiesSupported,
        hipDeviceAttributeSurfaceAlignment => size(all.surfaceAlignment),
        hipDeviceAttributeTccDriver => all.tccDriver,
        hipDeviceAttributeTextureAlignment => size(all.textureAlignment),
        hipDeviceAttributeTexturePitchAlignment => size(all.texturePitchAlignment),
        hipDeviceAttributeTotalConstantMemory => size(all.totalConstMem),
        hipDeviceAttributeTotalGlobalMem => size(all.totalGlobalMem),
        hipDeviceAttributeUnifiedAddressing => all.unifiedAddressing,
        hipDeviceAttributeWarpSize => all.warpSize,
        hipDeviceAttributeMemoryPoolsSupported => all.memoryPoolsSupported,
        hipDeviceAttributeVirtualMemoryManagementSupported => address_space(device).is_ok().into(),
        hipDeviceAttributeHostRegisterSupported => all.hostRegisterSupported,
        hipDeviceAttributeMemoryPoolSupportedHandleTypes => all.memoryPoolSupportedHandleTypes as c_int,
        hipDeviceAttributeClockInstructionRate => all.clockInstructionRate,
        hipDeviceAttributeMaxSharedMemoryPerMultiprocessor => size(all.maxSharedMemoryPerMultiProcessor),
        hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc => all.cooperativeMultiDeviceUnmatchedFunc,
        hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim => all.cooperativeMultiDeviceUnmatchedGridDim,
        hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim => all.cooperativeMultiDeviceUnmatchedBlockDim,
        hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem => all.cooperativeMultiDeviceUnmatchedSharedMem,
        hipDeviceAttributeIsLargeBar => all.isLargeBar,
        hipDeviceAttributeAsicRevision => all.asicRevision,
        hipDeviceAttributeCanUseStreamWaitValue => 1,
        hipDeviceAttributeImageSupport => 1,
        hipDeviceAttributePhysicalMultiProcessorCount => all.multiProcessorCount,
        hipDeviceAttributeFineGrainSupport => all.hostNativeAtomicSupported,
        hipDeviceAttributeWallClockRate => all.clockInstructionRate,
        hipDeviceAttributeHostNumaId => -1,
        hipDeviceAttributeNumberOfXccs => 1,
        hipDeviceAttributeMaxAvailableVgprsPerThread => 256,
        hipDeviceAttributePciChipId => 0,
        _ => return Err(Error::invalid("there is no such attribute")),
    })
}

/// The first device that meets the most of the requirements, each of which is zero if it does not matter.
pub fn choose(runtime: &Runtime, version: (c_int, c_int), units: c_int, memory: usize) -> c_int {
    let score = |device: &&Device| {
        let has = describe(device);
        let met = [(has.major, has.minor) >= version, has.multiProcessorCount >= units, has.totalGlobalMem >= memory];
        met.iter().filter(|&&met| !met).count()
    };
    runtime.devices.iter().min_by_key(score).map_or(0, Device::ordinal)
}
