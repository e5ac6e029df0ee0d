fn main() {
    // The library is also linked under the names of AMD's, and a process must load it only once. It is never unloaded,
    // because its threads and exit handlers outlast any caller.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librosehip.so,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
