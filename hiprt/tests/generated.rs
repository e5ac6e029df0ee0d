//! The C declarations and the manual's table of functions are generated from the entry points, and the device library's
//! layouts and primitives from `rosehip_image`. These tests fail when a checked-in file is out of date, and with
//! `ROSEHIP_UPDATE=1` they rewrite it.

use regex::{Captures, Regex};
use rosehip_image::primitives::{Declaration, Kind, Primitive};
use std::fs;
use std::path::Path;

/// The files of entry points, in the manual's order.
const RUNTIME: [&str; 24] = [
    "devices",
    "contexts",
    "errors",
    "streams",
    "events",
    "memory",
    "copies",
    "shaped_copies",
    "fills",
    "arrays",
    "pools",
    "virtual_memory",
    "launches",
    "modules",
    "linking",
    "textures",
    "texture_references",
    "graphs",
    "graph_nodes",
    "executables",
    "capture",
    "per_thread",
    "ipc",
    "interop",
];
const RTC: [&str; 1] = ["rtc"];
/// Those that no header of ours declares.
const UNDECLARED: [&str; 2] = ["registration", "unversioned"];
const NOTICE: &str = "Generated from hiprt by `ROSEHIP_UPDATE=1 cargo test -p rosehip-runtime`.";
/// How a comment gives C++'s default arguments, which cbindgen cannot express.
const DEFAULTS: &str = "In C++, ";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

fn source(chapter: &str) -> String {
    fs::read_to_string(format!("src/{chapter}.rs")).unwrap()
}

fn expect_current(path: &str, wanted: &str) {
    let path = Path::new("..").join(path);
    if fs::read_to_string(&path).is_ok_and(|found| found == wanted) {
        return;
    }
    assert!(std::env::var_os("ROSEHIP_UPDATE").is_some(), "{} is out of date. {NOTICE}", path.display());
    fs::write(path, wanted).unwrap();
}

fn declarations(chapters: &[&str]) -> String {
    let text: String =
        chapters.iter().map(|chapter| regex(r"(?m)^//!.*$").replace_all(&source(chapter), "").into_owned()).collect();
    // cbindgen would make a typedef of each of these, and C++ overloads need the plain pointers.
    let text = regex(r"\bOut<([^<>]+)>([,)])").replace_all(&text, "*mut $1$2").into_owned();
    let text = regex(r"\bIn<([^<>]+)>([,)])").replace_all(&text, "*const $1$2").into_owned();
    let text = regex(r"\b_([a-z]\w*): ").replace_all(&text, "$1: ").into_owned();
    let file = tempfile::Builder::new().suffix(".rs").tempfile().unwrap();
    fs::write(&file, text).unwrap();
    let mut config = cbindgen::Config {
        language: cbindgen::Language::C,
        header: Some(format!("// {NOTICE}\n// clang-format off")),
        documentation_style: cbindgen::DocumentationStyle::C99,
        cpp_compat: true,
        pragma_once: true,
        no_includes: true,
        usize_is_size_t: true,
        ..Default::default()
    };
    config.export.item_types = vec![cbindgen::ItemType::Functions];
    config.function.args = cbindgen::Layout::Horizontal;
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(&file).generate().unwrap().write(&mut header);
    with_defaults(&String::from_utf8(header).unwrap())
}

fn with_defaults(header: &str) -> String {
    let default = regex(r"`(\w+) = (\w+)`");
    let declare = |found: &Captures<'_>| {
        default.captures_iter(&found[1]).fold(found[2].to_owned(), |declaration, default| {
            let parameter = regex(&format!(r"\b({})([,)])", &default[1]));
            assert!(parameter.is_match(&declaration), "{declaration} has no {}", &default[1]);
            parameter.replace(&declaration, format!("$1 __ROSEHIP_DEFAULT({})$2", &default[2])).into_owned()
        })
    };
    regex(&format!(r"(// {}.*\n(?://.*\n)*)(.*;)", regex::escape(DEFAULTS))).replace_all(header, declare).into_owned()
}

fn table() -> String {
    let function = regex(r#"((?:///.*\n)+)#\[unsafe\(no_mangle\)\]\npub extern "C" fn (\w+)"#);
    let (mut sections, mut all, mut unsupported) = (String::new(), 0, 0);
    for text in RUNTIME.iter().chain(&RTC).map(|chapter| source(chapter)) {
        let opening = text.lines().next().unwrap().trim_start_matches("//! ");
        let (title, note) = opening.split_once(". ").unwrap_or((opening.trim_end_matches('.'), ""));
        sections += &format!(
            "\n## {title}\n\n{note}{}| Function | Works | What it does |\n|---|---|---|\n",
            if note.is_empty() { "" } else { "\n\n" }
        );
        for found in function.captures_iter(&text) {
            let comment = found[1].lines().map(|line| line.trim_start_matches("/// ")).collect::<Vec<_>>().join(" ");
            let comment = comment.split(DEFAULTS).next().unwrap().trim_end();
            let works = !comment.starts_with("Not supported");
            sections += &format!("| `{}` | {} | {comment} |\n", &found[2], if works { "yes" } else { "**no**" });
            all += 1;
            unsupported += usize::from(!works);
        }
    }
    format!(
        "# Runtime functions\n\n<!-- {NOTICE} -->\n\n`librosehip.so` exports these {all} functions of HIP 6.4 and hipRTC. \
         {} work, and {unsupported} are not supported: they return\n`hipErrorNotSupported` and print the reason. \
         [The runtime](runtime.md) describes the behaviour that they share.\n{sections}",
        all - unsupported
    )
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
        let attribute = if kind == Kind::Convergent { "convergent" } else { "const" };
        format!(
            "{comment}__ROSEHIP_PRIMITIVE __attribute__(({attribute})) {result} {}({parameters});\n",
            primitive.symbol()
        )
    };
    let declarations: String = Primitive::ALL.iter().map(declare).collect();
    format!("// {NOTICE}\n// clang-format off\n#pragma once\n\n{declarations}")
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
    expect_current("include/hip/api/functions.h", &declarations(&RUNTIME));
}

#[test]
fn hiprtcs_header_is_current() {
    expect_current("include/hip/api/rtc_functions.h", &declarations(&RTC));
}

#[test]
fn the_table_of_functions_is_current() {
    expect_current("docs/runtime-functions.md", &table());
}

#[test]
fn every_file_of_entry_points_is_a_chapter() {
    for file in fs::read_dir("src").unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        let listed = RUNTIME.contains(&name) || RTC.contains(&name) || UNDECLARED.contains(&name);
        assert_eq!(source(name).contains("no_mangle"), listed, "{name}");
    }
}
