//! The C declarations and the manual's table of functions are generated from the entry points, and the device library's
//! layouts and primitives from `rosehip_image`. These tests fail when a checked-in file is out of date, and with
//! `ROSEHIP_UPDATE=1` they rewrite it.

use rosehip_entry::{Chapter, header, per_thread_header, table};
use rosehip_image::primitives::{Declaration, Kind, Primitive};
use std::fs;
use std::path::Path;

/// The files of entry points, in the manual's order.
const RUNTIME: [&str; 25] = [
    "devices",
    "contexts",
    "errors",
    "streams",
    "events",
    "memory",
    "copies",
    "shaped_copies",
    "batches",
    "fills",
    "arrays",
    "pools",
    "virtual_memory",
    "launches",
    "modules",
    "kernel_libraries",
    "linking",
    "textures",
    "texture_references",
    "graphs",
    "graph_nodes",
    "executables",
    "capture",
    "ipc",
    "interop",
];
const RTC: [&str; 1] = ["rtc"];
const MARKERS: [&str; 1] = ["markers"];
/// Those that no generated header declares.
const UNDECLARED: [&str; 3] = ["registration", "rocm_version", "unversioned"];
const NOTICE: &str = "Generated from hiprt by `ROSEHIP_UPDATE=1 cargo test -p rosehip-runtime`.";

fn chapter(name: &str) -> Chapter {
    Chapter::parse(&fs::read_to_string(format!("src/{name}.rs")).unwrap()).unwrap()
}

fn c_header(text: &str) -> String {
    format!("// {NOTICE}\n// clang-format off\n#pragma once\n\n{text}")
}

fn expect_current(path: &str, wanted: &str) {
    let path = Path::new("..").join(path);
    if fs::read_to_string(&path).is_ok_and(|found| found == wanted) {
        return;
    }
    assert!(std::env::var_os("ROSEHIP_UPDATE").is_some(), "{} is out of date. {NOTICE}", path.display());
    fs::write(path, wanted).unwrap();
}

fn layouts() -> String {
    let types = "typedef uint uint32_t;\ntypedef ulong uint64_t;";
    let mut config = cbindgen::Config {
        language: cbindgen::Language::C,
        header: Some(format!("// {NOTICE}\n// clang-format off")),
        after_includes: Some(types.into()),
        documentation_style: cbindgen::DocumentationStyle::C99,
        pragma_once: true,
        no_includes: true,
        ..Default::default()
    };
    config.export.include = ["Header", "Verdict", "Record", "Item", "Texture", "Heap"].map(String::from).into();
    config.export.rename.insert("Header".into(), "Report".into());
    let sources = ["report", "texture", "heap"].map(|name| format!("image/src/{name}.rs"));
    let builder = sources.iter().fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

fn primitives() -> String {
    let declare = |primitive: &Primitive| {
        let Declaration { comment, kind, result, parameters, .. } = primitive.declaration();
        let comment = if comment.is_empty() { String::new() } else { format!("//{comment}\n") };
        let attribute = match kind {
            Kind::Convergent => "convergent",
            Kind::Marker => "nothrow",
            Kind::Pure | Kind::KernelOnly => "const",
        };
        format!(
            "{comment}__ROSEHIP_PRIMITIVE __attribute__(({attribute})) {result} {}({parameters});\n",
            primitive.symbol()
        )
    };
    c_header(&Primitive::ALL.iter().map(declare).collect::<String>())
}

#[test]
fn the_device_librarys_layouts_are_current() {
    expect_current("bitcode/layouts.h", &layouts());
}

#[test]
fn the_primitives_are_current() {
    expect_current("include/hip/api/primitives.h", &primitives());
}

#[test]
fn the_runtimes_header_is_current() {
    expect_current("include/hip/api/functions.h", &c_header(&header(&RUNTIME.map(chapter))));
    expect_current("include/hip/api/per_thread.h", &c_header(&per_thread_header(&RUNTIME.map(chapter))));
}

#[test]
fn hiprtcs_header_is_current() {
    expect_current("include/hip/api/rtc_functions.h", &c_header(&header(&RTC.map(chapter))));
}

#[test]
fn the_markers_header_is_current() {
    expect_current("include/hip/api/marker_functions.h", &c_header(&header(&MARKERS.map(chapter))));
}

#[test]
fn the_table_of_functions_is_current() {
    let chapters: Vec<_> = RUNTIME.into_iter().chain(RTC).chain(MARKERS).map(chapter).collect();
    let page = format!("# Runtime functions\n\n<!-- {NOTICE} -->\n\n{}", table(&chapters));
    expect_current("docs/runtime-functions.md", &page);
}

#[test]
fn every_file_of_entry_points_is_a_chapter() {
    for file in fs::read_dir("src").unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        let listed = [&RUNTIME[..], &RTC, &MARKERS, &UNDECLARED].concat().contains(&name);
        assert_eq!(chapter(name).entries.is_empty(), !listed, "{name}");
    }
}
