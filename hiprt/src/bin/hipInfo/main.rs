//! Lists the devices that HIP programs see, and says why any other is unusable. It fails if none is usable.

#![allow(non_snake_case, reason = "the program has the name of AMD's")]

mod self_test;

use rosehip_backend::{DeviceKind, Dialect, Features, Properties};
use rosehip_core::code::architecture;
use rosehip_core::device::Device;
use rosehip_core::properties;
use rosehip_core::runtime::Runtime;
use std::io::{self, Write};
use std::process::ExitCode;

const USAGE: &str = "usage: hipInfo [--self-test]
Lists the devices that HIP programs see, and says why any other is unusable.
  --self-test  also runs a short conformance set on each device";

fn denormals(device: &Properties) -> &'static str {
    let keeps = |feature| device.dialect == Dialect::OpenCl || device.features.contains(feature);
    match (keeps(Features::DENORMALS), keeps(Features::DOUBLE_DENORMALS) || !device.features.contains(Features::DOUBLE))
    {
        (true, true) => "kept",
        (true, false) => "may be flushed to zero in double",
        (false, true) => "may be flushed to zero in float",
        (false, false) => "may be flushed to zero",
    }
}

fn describe(out: &mut impl Write, device: &Device) -> io::Result<()> {
    let (found, hip) = (device.properties(), properties::describe(device));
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
        ("gcnArchName", architecture().name.into()),
        ("multiProcessorCount", hip.multiProcessorCount.to_string()),
        ("clockRate", format!("{} MHz", found.clock_mhz)),
        ("totalGlobalMem", format!("{:.1} GiB", hip.totalGlobalMem as f64 / f64::from(1 << 30))),
        ("sharedMemPerBlock", format!("{} KiB", hip.sharedMemPerBlock >> 10)),
        ("maxThreadsPerBlock", hip.maxThreadsPerBlock.to_string()),
        ("warpSize", hip.warpSize.to_string()),
        ("double", if found.features.contains(Features::DOUBLE) { "yes" } else { "in software" }.into()),
        ("denormals", denormals(found).into()),
        ("64-bit atomics", yes_or_no(found.features.contains(Features::ATOMICS_64))),
        ("clock", if found.features.contains(Features::CLOCK) { "yes" } else { "only a counter" }.into()),
        ("sub-groups", found.sub_groups.first().map_or("none".into(), |offer| offer.width.to_string())),
        ("pinned memory", yes_or_no(found.host_memory)),
        ("atomics on it", yes_or_no(found.host_atomics)),
        ("managed memory", yes_or_no(found.shared_memory)),
        ("virtual memory", yes_or_no(found.in_process)),
        ("cooperative launch", yes_or_no(hip.cooperativeLaunch != 0)),
    ] {
        writeln!(out, "  {name:<21}{value}")?;
    }
    Ok(())
}

/// Returns whether all is well.
fn report(out: &mut impl Write, runtime: &Runtime, self_test: bool) -> io::Result<bool> {
    runtime.devices.iter().try_for_each(|device| describe(out, device))?;
    runtime.unusable.iter().try_for_each(|found| writeln!(out, "unusable: {}: {}", found.name, found.reason))?;
    Ok(!self_test || runtime.devices.is_empty() || self_test::report(out, runtime)? == 0)
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let self_test = arguments == ["--self-test"];
    if !self_test && !arguments.is_empty() {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    }
    let runtime = rosehip::start();
    match report(&mut io::stdout().lock(), runtime, self_test) {
        Err(error) if self_test || error.kind() != io::ErrorKind::BrokenPipe => eprintln!("hipInfo: {error}"),
        _ if runtime.devices.is_empty() => eprintln!("hipInfo: {}", runtime.why_no_device()),
        Ok(false) => {}
        _ => return ExitCode::SUCCESS,
    }
    ExitCode::FAILURE
}
