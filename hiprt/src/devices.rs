//! Devices.

use crate::guards::with_device;
use rosehip_abi::*;
use rosehip_core::code::architecture;
use rosehip_core::context;
use rosehip_core::device::Device;
use rosehip_core::limits::MAX_LINEAR_TEXTURE;
use rosehip_core::memory::Format;
use rosehip_core::properties::{self, VERSION};
use rosehip_core::runtime::Runtime;
use rosehip_core::{Error, Result, ensure};
use rosehip_entry_macro::entry;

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
    let [domain, bus, slot] = properties::pci(device);
    format!("{domain:04x}:{bus:02x}:{slot:02x}.0")
}

/// Starts the runtime, which any other call would also do.
#[entry]
fn hipInit(flags: c_uint) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    Ok(())
}

/// Gives the release of HIP that Rosehip provides. It needs no device.
#[entry(no_device)]
fn hipDriverGetVersion(version: Out<c_int>) -> Result {
    version.set(VERSION)
}

/// Gives the release of HIP that Rosehip provides. It needs no device.
#[entry(no_device)]
fn hipRuntimeGetVersion(version: Out<c_int>) -> Result {
    version.set(VERSION)
}

/// Counts the visible devices. With none, it gives zero and returns `hipErrorNoDevice`.
#[entry]
fn hipGetDeviceCount(count: Out<c_int>) -> hipError_t {
    count.set_if_wanted(0);
    with_device(NAME, |runtime| count.set(runtime.devices.len() as c_int))
}

/// Gives the device of an ordinal, which is the same number.
#[entry]
fn hipDeviceGet(runtime: &'static Runtime, device: Out<hipDevice_t>, ordinal: c_int) -> Result {
    device.required()?.set(runtime.device(ordinal)?.ordinal())
}

/// Gives the calling thread's device.
#[entry]
fn hipGetDevice(runtime: &'static Runtime, device: Out<c_int>) -> Result {
    device.set(runtime.current().ordinal())
}

/// Chooses the calling thread's device.
#[entry]
fn hipSetDevice(runtime: &'static Runtime, device: c_int) -> Result {
    runtime.device(device).map(|device| runtime.set_current(device))
}

/// Makes the first of a list of devices the calling thread's.
#[entry]
fn hipSetValidDevices(runtime: &'static Runtime, devices: Out<c_int>, count: c_int) -> Result {
    ensure!((0..=runtime.devices.len() as c_int).contains(&count), "the list's length is not valid");
    let listed = devices.input().slice(count as usize)?.iter().map(|&device| runtime.device(device));
    runtime.set_current(listed.collect::<Result<Vec<_>>>()?.first().copied().unwrap_or(&runtime.devices[0]));
    Ok(())
}

/// Gives the device that best meets a version, a count of compute units and a size of memory.
#[entry]
fn hipChooseDeviceR0600(runtime: &'static Runtime, device: Out<c_int>, wanted: In<hipDeviceProp_tR0600>) -> Result {
    let wanted = wanted.get()?;
    device.set(properties::choose(
        runtime,
        (wanted.major, wanted.minor),
        wanted.multiProcessorCount,
        wanted.totalGlobalMem,
    ))
}

/// `hipChooseDevice`, with the properties of HIP 5.
#[entry]
fn hipChooseDeviceR0000(runtime: &'static Runtime, device: Out<c_int>, wanted: In<hipDeviceProp_tR0000>) -> Result {
    let wanted = wanted.get()?;
    device.set(properties::choose(
        runtime,
        (wanted.major, wanted.minor),
        wanted.multiProcessorCount,
        wanted.totalGlobalMem,
    ))
}

/// Describes a device.
#[entry]
fn hipGetDevicePropertiesR0600(
    runtime: &'static Runtime,
    properties: Out<hipDeviceProp_tR0600>,
    device: c_int,
) -> Result {
    properties.required()?.set(properties::describe(runtime.device(device)?))
}

/// `hipGetDeviceProperties`, with the properties of HIP 5.
#[entry]
fn hipGetDevicePropertiesR0000(
    runtime: &'static Runtime,
    properties: Out<hipDeviceProp_tR0000>,
    device: c_int,
) -> Result {
    properties.required()?.set(properties::describe_old(runtime.device(device)?))
}

/// Gives one of a device's properties.
#[entry]
fn hipDeviceGetAttribute(
    runtime: &'static Runtime,
    value: Out<c_int>,
    attribute: hipDeviceAttribute_t,
    device: c_int,
) -> Result {
    // These two are pointers, to registers that only AMD's GPUs have.
    if [hipDeviceAttributeHdpMemFlushCntl, hipDeviceAttributeHdpRegFlushCntl].contains(&attribute) {
        return runtime.device(device).and_then(|_| value.cast().set(0usize));
    }
    value.required()?.set(properties::attribute(runtime.device(device)?, attribute)?)
}

/// Gives 10.3, or 9.0 with 64 lanes: the version of the AMD family that Rosehip stands in for.
#[entry]
fn hipDeviceComputeCapability(
    runtime: &'static Runtime,
    major: Out<c_int>,
    minor: Out<c_int>,
    device: hipDevice_t,
) -> Result {
    runtime.device(device)?;
    major.set(architecture().major).and(minor.set(architecture().minor))
}

/// Gives as much of a device's name as fits.
#[entry]
fn hipDeviceGetName(runtime: &'static Runtime, name: Out<c_char>, room: c_int, device: hipDevice_t) -> Result {
    let device = runtime.device(device)?;
    ensure!(room > 0, "there is no room for the name");
    Ok(name.set_text(device.properties().name.as_bytes(), room as usize)?)
}

/// Gives the driver's identifier for a device, or else one made from its name and driver.
#[entry]
fn hipDeviceGetUuid(runtime: &'static Runtime, uuid: Out<hipUUID>, device: hipDevice_t) -> Result {
    uuid.set(properties::describe(runtime.device(device)?).uuid)
}

/// Gives the size of a device's memory.
#[entry]
fn hipDeviceTotalMem(runtime: &'static Runtime, bytes: Out<usize>, device: hipDevice_t) -> Result {
    bytes.set(runtime.device(device)?.properties().memory_bytes)
}

/// Gives a device's place on the PCI bus. One that has none is in domain `ffff`.
#[entry]
fn hipDeviceGetPCIBusId(runtime: &'static Runtime, text: Out<c_char>, room: c_int, device: c_int) -> Result {
    let id = bus_id(runtime.device(device)?);
    text.set_text(id.as_bytes(), room.max(0) as usize)?;
    ensure!(room > id.len() as c_int, "there is no room for the identifier");
    Ok(())
}

/// Finds a device by its place on the PCI bus.
#[entry]
fn hipDeviceGetByPCIBusId(runtime: &'static Runtime, device: Out<c_int>, text: In<c_char>) -> Result {
    let text = text.text()?.to_string_lossy();
    let numbers: Vec<_> = text.split([':', '.']).take(3).map(|part| u32::from_str_radix(part, 16).ok()).collect();
    let found = runtime.devices.iter().find(|device| numbers == properties::pci(device).map(Some));
    device.set(found.ok_or(Error::invalid("no device is at that place"))?.ordinal())
}

/// Waits for all the work on the current device, and delivers what it printed.
#[entry]
fn hipDeviceSynchronize(runtime: &'static Runtime) -> Result {
    context::synchronize(runtime.current())
}

/// Frees the current device's memory, streams and textures, and gives its variables their initial values.
#[entry]
fn hipDeviceReset(runtime: &'static Runtime) -> Result {
    context::reset(runtime.current())
}

/// Gives the size of a thread's stack, the `printf` buffer or the heap.
#[entry]
fn hipDeviceGetLimit(runtime: &'static Runtime, value: Out<usize>, limit: hipLimit_t) -> Result {
    value.set(runtime.current().limit(limit)?)
}

/// Sets the size of a thread's stack, the `printf` buffer, or the heap before a kernel uses that.
#[entry]
fn hipDeviceSetLimit(runtime: &'static Runtime, limit: hipLimit_t, value: usize) -> Result {
    context::set_limit(runtime.current(), limit, value)
}

/// Gives the current device's flags.
#[entry]
fn hipGetDeviceFlags(runtime: &'static Runtime, flags: Out<c_uint>) -> Result {
    flags.set(runtime.current().settings.lock().flags)
}

/// Remembers the current device's flags. The driver decides how the host waits.
#[entry(no_effect)]
fn hipSetDeviceFlags(runtime: &'static Runtime, flags: c_uint) -> Result {
    set_flags(runtime.current(), flags)
}

/// Gives the current device's cache preference.
#[entry]
fn hipDeviceGetCacheConfig(runtime: &'static Runtime, config: Out<hipFuncCache_t>) -> Result {
    config.set(runtime.current().settings.lock().cache)
}

/// Remembers a cache preference, which is a hint.
#[entry(no_effect)]
fn hipDeviceSetCacheConfig(runtime: &'static Runtime, config: hipFuncCache_t) -> Result {
    // AMD's runtime takes any value here.
    if let Ok(config) = check_cache(config) {
        runtime.current().settings.lock().cache = config;
    }
    Ok(())
}

/// Gives the current device's size of shared memory banks.
#[entry]
fn hipDeviceGetSharedMemConfig(runtime: &'static Runtime, config: Out<hipSharedMemConfig>) -> Result {
    config.set(runtime.current().settings.lock().shared_banks)
}

/// Checks a size of shared memory banks, which stays at four bytes as on AMD's GPUs.
#[entry(no_effect)]
fn hipDeviceSetSharedMemConfig(config: hipSharedMemConfig) -> Result {
    check_banks(config).map(drop)
}

/// Says whether a device's kernels can use another's memory, as CPU devices can.
#[entry]
fn hipDeviceCanAccessPeer(runtime: &'static Runtime, answer: Out<c_int>, device: c_int, peer: c_int) -> Result {
    let (answer, device, peer) = (answer.required()?, runtime.device(device)?, runtime.device(peer)?);
    answer.set((device != peer && device.reaches(peer)).into())
}

/// Lets the current device's kernels use another device's memory.
#[entry]
fn hipDeviceEnablePeerAccess(runtime: &'static Runtime, peer: c_int, flags: c_uint) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    runtime.current().enable_peer(runtime.device(peer)?)
}

/// Undoes `hipDeviceEnablePeerAccess`.
#[entry]
fn hipDeviceDisablePeerAccess(runtime: &'static Runtime, peer: c_int) -> Result {
    runtime.current().disable_peer(runtime.device(peer)?)
}

/// Describes the link between two devices.
#[entry]
fn hipDeviceGetP2PAttribute(
    runtime: &'static Runtime,
    value: Out<c_int>,
    attribute: hipDeviceP2PAttr,
    source: c_int,
    destination: c_int,
) -> Result {
    let (value, source, destination) = (value.required()?, runtime.device(source)?, runtime.device(destination)?);
    ensure!(source != destination, hipErrorInvalidDevice, "a device has no link to itself");
    ensure!(attribute.0 <= hipDevP2PAttrHipArrayAccessSupported.0, "there is no such attribute");
    value.set((attribute != hipDevP2PAttrPerformanceRank && source.reaches(destination)).into())
}

#[entry(unsupported = "links are described in the terms of AMD's hardware")]
fn hipExtGetLinkTypeAndHopCount(device1: c_int, device2: c_int, linktype: Out<u32>, hopcount: Out<u32>) -> Result;

/// Gives the most texels that a texture over linear memory may have.
#[entry]
fn hipDeviceGetTexture1DLinearMaxWidth(
    runtime: &'static Runtime,
    width: Out<usize>,
    channels: In<hipChannelFormatDesc>,
    device: c_int,
) -> Result {
    runtime.device(device)?;
    Format::from_channels(&channels.get()?)?;
    width.set(MAX_LINEAR_TEXTURE)
}
