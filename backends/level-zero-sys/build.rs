//! Reads the system's Level Zero headers, of API version 1.3 or later.

use std::path::PathBuf;

/// A loader must have all of these, so none is later than version 1.3.
const FUNCTIONS: [&str; 12] = [
    "zeInit",
    "zeDriverGet(|ApiVersion|Properties|ExtensionProperties)",
    "zeDeviceGet(|(|Compute|Module|CommandQueueGroup|Memory|MemoryAccess|ExternalMemory|Cache|Image)Properties)",
    "zeDevicePciGetPropertiesExt",
    "zeContext(Create|Destroy)",
    "zeMem(AllocDevice|AllocHost|AllocShared|Free|GetAllocProperties)",
    "ze(VirtualMem(QueryPageSize|Reserve|Free|Map|Unmap|SetAccessAttribute)|PhysicalMem(Create|Destroy))",
    "ze(Module(Create|Destroy|GetNativeBinary)|ModuleBuildLog(GetString|Destroy))",
    "zeImage(Create|Destroy)",
    "zeKernel(Create|Destroy|GetProperties|SetArgumentValue|SetGroupSize|SetIndirectAccess)",
    "ze(EventPool(Create|Destroy)|Event(Create|Destroy|HostReset|HostSignal|HostSynchronize|QueryStatus))",
    "zeCommandList(CreateImmediate|Destroy|Reset|\
     Append(Barrier|ImageCopyFromMemory|LaunchKernel|MemoryCopy|MemoryCopyRegion|MemoryFill|\
     WaitOnEvents|WriteGlobalTimestamp))",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    bindgen::builder()
        .header_contents("level_zero.h", "#include <level_zero/ze_ddi.h>")
        // Where `scripts/setup` puts them on a machine for which Debian has no such package.
        .clang_args(["-idirafter", concat!(env!("CARGO_MANIFEST_DIR"), "/../../.deps/level0-headers/usr/include")])
        .allowlist_function(FUNCTIONS.join("|"))
        .allowlist_type("ze_.*")
        .blocklist_type("_?ze_.*(params|callbacks|Cb)_t")
        .allowlist_var("ZE_.*")
        .prepend_enum_name(false)
        .derive_default(true)
        .generate_comments(false)
        .layout_tests(false)
        .wrap_unsafe_ops(true)
        .dynamic_library_name("Loader")
        .dynamic_link_require_all(true)
        .parse_callbacks(Box::new(bindgen::CargoCallbacks::new()))
        .generate()
        .map_err(|error| format!("cannot read Level Zero's headers, which Debian's libze-dev has: {error}"))?
        .write_to_file(PathBuf::from(std::env::var("OUT_DIR")?).join("bindings.rs"))?;
    Ok(())
}
