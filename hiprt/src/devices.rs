//! Devices.

use crate::entry::{entry, unsupported};
use rosehip_abi::*;
use rosehip_core::device::Device;
use rosehip_core::properties::{VERSION, architecture};
use rosehip_core::{Error, Result, ensure};

pub(crate) fn set_flags(device: &Device, flags: c_uint) -> Result {
    let known = hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax;
    ensure!(flags & !known == 0 && (flags & hipDeviceScheduleMask).count_ones() <= 1, "the flags are not valid");
    device.settings.lock().flags = flags & hipDeviceScheduleMask;
    Ok(())
}

pub(crate) fn check_cache(config: hipFuncCache_t) -> Result<hipFuncCache_t> {
    ensure!(config.0 <= hipFuncCachePreferEqual.0, "there is no such cache preference");
    Ok(config)
}

pub(crate) fn check_banks(config: hipSharedMemConfig) -> Result<hipSharedMemConfig> {
    ensure!(config.0 <= hipSharedMemBankSizeEightByte.0, "there is no such bank size");
    Ok(config)
}

fn bus_id(device: &Device) -> String {
    let [domain, bus, slot] = device.pci();
    format!("{domain:04x}:{bus:02x}:{slot:02x}.0")
}

/// Starts the runtime, which any other call would also do.
#[unsafe(no_mangle)]
pub extern "C" fn hipInit(flags: c_uint) -> hipError_t {
    entry("hipInit", |_| {
        ensure!(flags == 0, "the flags must be zero");
        Ok(())
    })
}

/// Gives the release of HIP that Rosehip provides. It needs no device.
#[unsafe(no_mangle)]
pub extern "C" fn hipDriverGetVersion(version: Out<c_int>) -> hipError_t {
    crate::entry::without_device("hipDriverGetVersion", || version.set(VERSION))
}

/// Gives the release of HIP that Rosehip provides. It needs no device.
#[unsafe(no_mangle)]
pub extern "C" fn hipRuntimeGetVersion(version: Out<c_int>) -> hipError_t {
    crate::entry::without_device("hipRuntimeGetVersion", || version.set(VERSION))
}

/// Counts the visible devices. With none, it gives zero and returns `hipErrorNoDevice`.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetDeviceCount(count: Out<c_int>) -> hipError_t {
    count.set_if_wanted(0);
    entry("hipGetDeviceCount", |runtime| count.set(runtime.devices.len() as c_int))
}

/// Gives the device of an ordinal, which is the same number.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGet(device: Out<hipDevice_t>, ordinal: c_int) -> hipError_t {
    entry("hipDeviceGet", |runtime| device.required()?.set(runtime.device(ordinal)?.ordinal()))
}

/// Gives the calling thread's device.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetDevice(device: Out<c_int>) -> hipError_t {
    entry("hipGetDevice", |runtime| device.set(runtime.current().ordinal()))
}

/// Chooses the calling thread's device.
#[unsafe(no_mangle)]
pub extern "C" fn hipSetDevice(device: c_int) -> hipError_t {
    entry("hipSetDevice", |runtime| runtime.device(device).map(|device| runtime.set_current(device)))
}

/// Makes the first of a list of devices the calling thread's.
#[unsafe(no_mangle)]
pub extern "C" fn hipSetValidDevices(devices: Out<c_int>, count: c_int) -> hipError_t {
    entry("hipSetValidDevices", |runtime| {
        ensure!((0..=runtime.devices.len() as c_int).contains(&count), "the list's length is not valid");
        let listed = devices.input().slice(count as usize)?.iter().map(|&device| runtime.device(device));
        runtime.set_current(listed.collect::<Result<Vec<_>>>()?.first().copied().unwrap_or(&runtime.devices[0]));
        Ok(())
    })
}

/// Gives the device that best meets a version, a count of compute units and a size of memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipChooseDeviceR0600(device: Out<c_int>, wanted: In<hipDeviceProp_tR0600>) -> hipError_t {
    entry("hipChooseDeviceR0600", |runtime| {
        let wanted = wanted.get()?;
        device.set(runtime.choose((wanted.major, wanted.minor), wanted.multiProcessorCount, wanted.totalGlobalMem))
    })
}

/// `hipChooseDevice`, with the properties of HIP 5.
#[unsafe(no_mangle)]
pub extern "C" fn hipChooseDeviceR0000(device: Out<c_int>, wanted: In<hipDeviceProp_tR0000>) -> hipError_t {
    entry("hipChooseDeviceR0000", |runtime| {
        let wanted = wanted.get()?;
        device.set(runtime.choose((wanted.major, wanted.minor), wanted.multiProcessorCount, wanted.totalGlobalMem))
    })
}

/// Describes a device.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetDevicePropertiesR0600(properties: Out<hipDeviceProp_tR0600>, device: c_int) -> hipError_t {
    entry("hipGetDevicePropertiesR0600", |runtime| properties.required()?.set(runtime.device(device)?.describe()))
}

/// `hipGetDeviceProperties`, with the properties of HIP 5.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetDevicePropertiesR0000(properties: Out<hipDeviceProp_tR0000>, device: c_int) -> hipError_t {
    entry("hipGetDevicePropertiesR0000", |runtime| properties.required()?.set(runtime.device(device)?.describe_old()))
}

/// Gives one of a device's properties.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetAttribute(
    value: Out<c_int>,
    attribute: hipDeviceAttribute_t,
    device: c_int,
) -> hipError_t {
    entry("hipDeviceGetAttribute", |runtime| {
        // These two are pointers, to registers that only AMD's GPUs have.
        if [hipDeviceAttributeHdpMemFlushCntl, hipDeviceAttributeHdpRegFlushCntl].contains(&attribute) {
            return runtime.device(device).and_then(|_| value.cast().set(0usize));
        }
        value.required()?.set(runtime.device(device)?.attribute(attribute)?)
    })
}

/// Gives 10.1, the version of the AMD family that Rosehip stands in for.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceComputeCapability(major: Out<c_int>, minor: Out<c_int>, device: hipDevice_t) -> hipError_t {
    entry("hipDeviceComputeCapability", |runtime| {
        runtime.device(device)?;
        major.set(architecture().major).and(minor.set(architecture().minor))
    })
}

/// Gives as much of a device's name as fits.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetName(name: Out<c_char>, room: c_int, device: hipDevice_t) -> hipError_t {
    entry("hipDeviceGetName", |runtime| {
        let device = runtime.device(device)?;
        ensure!(room > 0, "there is no room for the name");
        Ok(name.set_text(device.properties().name.as_bytes(), room as usize)?)
    })
}

/// Gives the driver's identifier for a device, or else one made from its name and driver.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetUuid(uuid: Out<hipUUID>, device: hipDevice_t) -> hipError_t {
    entry("hipDeviceGetUuid", |runtime| uuid.set(runtime.device(device)?.describe().uuid))
}

/// Gives the size of a device's memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceTotalMem(bytes: Out<usize>, device: hipDevice_t) -> hipError_t {
    entry("hipDeviceTotalMem", |runtime| bytes.set(runtime.device(device)?.properties().memory_bytes))
}

/// Gives a device's place on the PCI bus. One that has none is in domain `ffff`.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetPCIBusId(text: Out<c_char>, room: c_int, device: c_int) -> hipError_t {
    entry("hipDeviceGetPCIBusId", |runtime| {
        let id = bus_id(runtime.device(device)?);
        text.set_text(id.as_bytes(), room.max(0) as usize)?;
        ensure!(room > id.len() as c_int, "there is no room for the identifier");
        Ok(())
    })
}

/// Finds a device by its place on the PCI bus.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetByPCIBusId(device: Out<c_int>, text: In<c_char>) -> hipError_t {
    entry("hipDeviceGetByPCIBusId", |runtime| {
        let text = text.text()?.to_string_lossy();
        let numbers: Vec<_> = text.split([':', '.']).take(3).map(|part| u32::from_str_radix(part, 16).ok()).collect();
        let found = runtime.devices.iter().find(|device| numbers == device.pci().map(Some));
        device.set(found.ok_or(Error::invalid("no device is at that place"))?.ordinal())
    })
}

/// Waits for all the work on the current device, and delivers what it printed.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSynchronize() -> hipError_t {
    entry("hipDeviceSynchronize", |runtime| runtime.current().synchronize())
}

/// Frees the current device's memory, streams and textures, and gives its variables their initial values.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceReset() -> hipError_t {
    entry("hipDeviceReset", |runtime| runtime.current().reset())
}

/// Gives the size of a thread's stack, the `printf` buffer or the heap.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetLimit(value: Out<usize>, limit: hipLimit_t) -> hipError_t {
    entry("hipDeviceGetLimit", |runtime| value.set(runtime.current().limit(limit)?))
}

/// Sets the size of a thread's stack, the `printf` buffer, or the heap before a kernel uses that.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSetLimit(limit: hipLimit_t, value: usize) -> hipError_t {
    entry("hipDeviceSetLimit", |runtime| runtime.current().set_limit(limit, value))
}

/// Gives the current device's flags.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetDeviceFlags(flags: Out<c_uint>) -> hipError_t {
    entry("hipGetDeviceFlags", |runtime| flags.set(runtime.current().settings.lock().flags))
}

/// Remembers the current device's flags. The driver decides how the host waits.
#[unsafe(no_mangle)]
pub extern "C" fn hipSetDeviceFlags(flags: c_uint) -> hipError_t {
    entry("hipSetDeviceFlags", |runtime| set_flags(runtime.current(), flags))
}

/// Gives the current device's cache preference.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetCacheConfig(config: Out<hipFuncCache_t>) -> hipError_t {
    entry("hipDeviceGetCacheConfig", |runtime| config.set(runtime.current().settings.lock().cache))
}

/// Remembers a cache preference, which is a hint.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSetCacheConfig(config: hipFuncCache_t) -> hipError_t {
    entry("hipDeviceSetCacheConfig", |runtime| {
        // AMD's runtime takes any value here.
        if let Ok(config) = check_cache(config) {
            runtime.current().settings.lock().cache = config;
        }
        Ok(())
    })
}

/// Gives the current device's size of shared memory banks.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetSharedMemConfig(config: Out<hipSharedMemConfig>) -> hipError_t {
    entry("hipDeviceGetSharedMemConfig", |runtime| config.set(runtime.current().settings.lock().shared_banks))
}

/// Checks a size of shared memory banks, which stays at four bytes as on AMD's GPUs.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSetSharedMemConfig(config: hipSharedMemConfig) -> hipError_t {
    entry("hipDeviceSetSharedMemConfig", |_| check_banks(config).map(drop))
}

/// Says whether a device's kernels can use another's memory, as CPU devices can.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceCanAccessPeer(answer: Out<c_int>, device: c_int, peer: c_int) -> hipError_t {
    entry("hipDeviceCanAccessPeer", |runtime| {
        let (answer, device, peer) = (answer.required()?, runtime.device(device)?, runtime.device(peer)?);
        answer.set((device != peer && device.reaches(peer)).into())
    })
}

/// Lets the current device's kernels use another device's memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceEnablePeerAccess(peer: c_int, flags: c_uint) -> hipError_t {
    entry("hipDeviceEnablePeerAccess", |runtime| {
        ensure!(flags == 0, "the flags must be zero");
        runtime.current().enable_peer(runtime.device(peer)?)
    })
}

/// Undoes `hipDeviceEnablePeerAccess`.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceDisablePeerAccess(peer: c_int) -> hipError_t {
    entry("hipDeviceDisablePeerAccess", |runtime| runtime.current().disable_peer(runtime.device(peer)?))
}

/// Describes the link between two devices.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetP2PAttribute(
    value: Out<c_int>,
    attribute: hipDeviceP2PAttr,
    source: c_int,
    destination: c_int,
) -> hipError_t {
    entry("hipDeviceGetP2PAttribute", |runtime| {
        let (value, source, destination) = (value.required()?, runtime.device(source)?, runtime.device(destination)?);
        ensure!(source != destination, hipErrorInvalidDevice, "a device has no link to itself");
        ensure!(attribute.0 <= hipDevP2PAttrHipArrayAccessSupported.0, "there is no such attribute");
        value.set((attribute != hipDevP2PAttrPerformanceRank && source.reaches(destination)).into())
    })
}

/// Not supported: links are described in the terms of AMD's hardware.
#[unsafe(no_mangle)]
pub extern "C" fn hipExtGetLinkTypeAndHopCount(
    _device1: c_int,
    _device2: c_int,
    _linktype: Out<u32>,
    _hopcount: Out<u32>,
) -> hipError_t {
    unsupported("hipExtGetLinkTypeAndHopCount", "links are described in the terms of AMD's hardware")
}

/// Not supported: its declaration in HIP 6.4 cannot return a width.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetTexture1DLinearMaxWidth(_mem_pool: Out<hipMemPool_t>, _device: c_int) -> hipError_t {
    unsupported("hipDeviceGetTexture1DLinearMaxWidth", "its declaration in HIP 6.4 cannot return a width")
}
