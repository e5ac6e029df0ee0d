//! Builds the C++ shim against the LLVM that inkwell links.

use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let output = Command::new("llvm-config-22").arg("--includedir").output();
    let output = output.map_err(|error| format!("llvm-config-22 ({error}): run `make toolchain`"))?;
    let headers = String::from_utf8(output.stdout)?;
    println!("cargo::rerun-if-changed=src/ir/shim.cpp");
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").flag("-isystem").flag(headers.trim()).define("NDEBUG", None);
    build.file("src/ir/shim.cpp").try_compile("shim")?;
    Ok(())
}
