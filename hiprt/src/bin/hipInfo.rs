//! Lists the devices that HIP programs see, and says why any other is unusable. It fails if none is usable.

#![allow(non_snake_case, reason = "the program has the name of AMD's")]

use rosehip_backend::DeviceKind;
use rosehip_core::device::Device;
use rosehip_core::properties::ARCHITECTURE;
use std::io::{self, Write};
use std::process::ExitCode;

fn describe(out: &mut impl Write, device: &Device) -> io::Result<()> {
    let (found, hip) = (device.properties(), device.describe());
    let kind = match found.kind {
        DeviceKind::DiscreteGpu => "discrete GPU",
        DeviceKind::IntegratedGpu => "integrated GPU",
        DeviceKind::Accelerator => "accelerator",
        DeviceKind::Cpu => "CPU",
    };
    let yes_or_no = |has: bool| String::from(if has { "yes" } else { "no" });
    writeln!(out, "device {}: {}", device.index, found.name)?;
    for (name, value) in [
        ("driver", found.driver.clone()),
        ("kind", kind.into()),
        ("gcnArchName", ARCHITECTURE.into()),
        ("multiProcessorCount", hip.multiProcessorCount.to_string()),
        ("clockRate", format!("{} MHz", found.clock_mhz)),
        ("totalGlobalMem", format!("{:.1} GiB", hip.totalGlobalMem as f64 / f64::from(1 << 30))),
        ("sharedMemPerBlock", format!("{} KiB", hip.sharedMemPerBlock >> 10)),
        ("maxThreadsPerBlock", hip.maxThreadsPerBlock.to_string()),
        ("warpSize", hip.warpSize.to_string()),
        ("double", yes_or_no(found.double)),
        ("64-bit atomics", yes_or_no(found.atomics_64)),
        ("pinned memory", yes_or_no(found.host_memory)),
        ("managed memory", yes_or_no(found.shared_memory)),
        ("virtual memory", yes_or_no(found.in_process)),
        ("cooperative launch", yes_or_no(hip.cooperativeLaunch != 0)),
    ] {
        writeln!(out, "  {name:<21}{value}")?;
    }
    Ok(())
}

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 {
        eprintln!("usage: hipInfo\nLists the devices that HIP programs see, and says why any other is unusable.");
        return ExitCode::from(2);
    }
    let (runtime, out) = (rosehip::start(), &mut io::stdout().lock());
    let written = runtime.devices.iter().try_for_each(|device| describe(out, device)).and_then(|()| {
        runtime.unusable.iter().try_for_each(|found| writeln!(out, "unusable: {}: {}", found.name, found.reason))
    });
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => eprintln!("hipInfo: {error}"),
        _ if runtime.devices.is_empty() => eprintln!("hipInfo: {}", runtime.why_no_device()),
        _ => return ExitCode::SUCCESS,
    }
    ExitCode::FAILURE
}
