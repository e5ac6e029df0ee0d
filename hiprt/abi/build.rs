//! The C headers define HIP's types, which use unions, bit-fields and constructors that Rust could not describe to C.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let include = "../../include";
    bindgen::builder()
        .headers(["types", "rtc"].map(|name| format!("{include}/hip/api/{name}.h")))
        .header(format!("{include}/rocm-core/rocm_version.h"))
        .clang_arg(format!("-I{include}"))
        .allowlist_file(".*/include/(hip|rocm-core)/.*")
        .ignore_functions()
        // A C caller can pass any integer, which a Rust enum must never hold.
        .default_enum_style(bindgen::EnumVariation::NewType { is_bitfield: false, is_global: true })
        .prepend_enum_name(false)
        .derive_default(true)
        .generate_comments(false)
        .layout_tests(false)
        .parse_callbacks(Box::new(bindgen::CargoCallbacks::new()))
        .generate()?
        .write_to_file(PathBuf::from(std::env::var("OUT_DIR")?).join("types.rs"))?;
    Ok(())
}
