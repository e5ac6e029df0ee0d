//! Reads a command line written for ROCm's hipcc. Whatever is not understood passes through, in order and byte for byte.

use crate::warps::Warps;
use anyhow::{Context, Result};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Flags that tune AMD hardware, or locate ROCm. One image runs on every device, so they have no meaning
/// here. An entry that ends in `=` stands for every value.
const IGNORED: &[&str] = &[
    "--amdhsa-code-object-version=",
    "--hip-device-lib-path=",
    "--hip-device-lib=",
    "--hip-path=",
    "--hipcc-func-supp",
    "--hipcc-no-func-supp",
    "--offload-compress",
    "--offload-compression-level=",
    "--offload-new-driver",
    "--rocm-device-lib-path=",
    "--rocm-path=",
    "-mamdgpu-ieee",
    "-mcode-object-version=",
    "-mcumode",
    "-mno-amdgpu-ieee",
    "-mno-cumode",
    "-mno-sram-ecc",
    "-mno-tgsplit",
    "-mno-unsafe-fp-atomics",
    "-mno-xnack",
    "-msram-ecc",
    "-mtgsplit",
    "-munsafe-fp-atomics",
    "-mxnack",
    "-parallel-jobs=",
    "-use-sharedlib",
    "-use-staticlib",
];

/// Flags whose value is the next argument, which is therefore neither an input nor a flag.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "--config", "--define-macro", "--include", "--include-directory", "--output", "--param", "--serialize-diagnostics",
    "--std", "--sysroot", "-B", "-D", "-F", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-U", "-Xanalyzer",
    "-Xassembler", "-Xclang", "-Xlinker", "-Xoffload-linker", "-Xopenmp-target", "-Xpreprocessor", "-cxx-isystem",
    "-dumpdir", "-e", "-idirafter", "-imacros", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot",
    "-isystem", "-isystem-after", "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-l",
    "-mllvm", "-o", "-resource-dir", "-rpath", "-target", "-u", "-working-directory", "-z",
];

/// Flags that stop clang before the host's linker.
#[rustfmt::skip]
const STOP_EARLY: &[&str] = &[
    "--analyze", "--assemble", "--compile", "--cuda-device-only", "--offload-device-only", "--precompile",
    "--preprocess", "-E", "-M", "-MM", "-S", "-c", "-emit-ast", "-fsyntax-only",
];

/// Flags that ask for a link without the runtime library.
const OMIT_RUNTIME: &[&str] = &["--emit-static-lib", "-no-hip-rt", "-nodefaultlibs", "-nostdlib", "-r"];

/// How the flags that instrument code for a host's tools start. Devices have no such tools.
const INSTRUMENT_HOST: &[&str] = &[
    "--coverage",
    "-fcoverage-",
    "-fcs-profile-generate",
    "-finstrument-function",
    "-fprofile-",
    "-ftest-coverage",
    "-fxray-",
    "-pg",
];

/// The compilers that hipcc stands in for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    /// Optimises unless told otherwise, and may take C++ sources as HIP.
    Hipcc { cxx_is_hip: bool },
    /// Has clang's own defaults.
    Clang,
    /// Optimises unless told otherwise, and leaves C++ sources to the host.
    Nvcc,
}

#[derive(Debug, Default)]
pub struct Request {
    /// The arguments for clang, with each input's language made explicit.
    pub arguments: Vec<OsString>,
    pub has_inputs: bool,
    pub has_hip: bool,
    /// Some input is not a source, but may be an object or a library.
    pub has_objects: bool,
    pub warps: Warps,
    pub buffered_printf: bool,
    pub shows_version: bool,
    output: Option<PathBuf>,
    stops_early: bool,
    omits_runtime: bool,
    sets_optimisation: bool,
    /// The value of the last `-x` in `arguments`, unless that is `none`.
    current_language: Option<String>,
}

impl Request {
    pub fn parse(manner: Manner, arguments: Vec<OsString>) -> Result<Self> {
        let mut request = Self::default();
        let mut chosen_language = None;
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy().into_owned();
            let mut value = || arguments.next().with_context(|| format!("{text} needs a value"));
            match text.as_str() {
                "-x" | "--language" => chosen_language = language_named(&value()?.to_string_lossy()),
                "--offload-arch" => request.warps.add_targets(&value()?.to_string_lossy()),
                flag if TAKE_A_VALUE.contains(&flag) || flag.starts_with("-Xarch_") => {
                    request.add_pair(argument, value()?);
                }
                flag if flag.starts_with('-') && flag != "-" => {
                    match flag.strip_prefix("-x").or(flag.strip_prefix("--language=")) {
                        Some(name) => chosen_language = language_named(name),
                        None => request.add_flag(flag, argument),
                    }
                }
                _ => request.add_input(language_of(&argument, chosen_language.as_deref(), manner), argument),
            }
        }
        request.has_inputs |= request.has_objects;
        if request.has_hip {
            request.adapt_to_device(manner);
        }
        Ok(request)
    }

    fn adapt_to_device(&mut self, manner: Manner) {
        let has = |flag: &str| self.arguments.iter().any(|argument| argument == flag);
        // Device code has no assembly before it is linked, and LLVM's own SPIR-V back end would abort on it.
        if has("-S") && !has("-emit-llvm") {
            let device_only = has("--offload-device-only") || has("--cuda-device-only");
            self.arguments.push(if device_only { "-emit-llvm" } else { "--offload-host-only" }.into());
        }
        // Distributions harden every build with this, and clang refuses it for devices.
        if self.arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(b"-fcf-protection")) {
            self.arguments.extend(["-Xarch_device".into(), "-fcf-protection=none".into()]);
        }
        if manner != Manner::Clang && !self.sets_optimisation {
            self.arguments.insert(0, "-O3".into());
        }
    }

    pub fn links(&self) -> bool {
        self.has_inputs && !self.stops_early
    }

    /// The file that `-o` names, or that a link makes without it.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().or(self.links().then_some(Path::new("a.out")))
    }

    pub fn links_runtime(&self) -> bool {
        self.links() && !self.omits_runtime
    }

    fn add_flag(&mut self, flag: &str, argument: OsString) {
        match flag {
            "--genco" => self.add_flag("--offload-device-only", "--offload-device-only".into()),
            _ if flag.starts_with("-mprintf-kind=") => self.buffered_printf = flag.ends_with("=buffered"),
            _ if self.warps.take(flag) || is_ignored(flag) => {}
            _ => {
                self.has_objects |= flag.starts_with("-l") || flag.starts_with("-Wl,");
                self.shows_version |= flag == "--version";
                self.stops_early |= STOP_EARLY.contains(&flag);
                self.omits_runtime |= OMIT_RUNTIME.contains(&flag);
                self.sets_optimisation |= flag.starts_with("-O");
                if let Some(path) = ["--output=", "-o"].iter().find_map(|start| flag.strip_prefix(start)) {
                    self.output = Some(path.into());
                }
                if INSTRUMENT_HOST.iter().any(|start| flag.starts_with(start)) {
                    self.arguments.push("-Xarch_host".into());
                }
                self.arguments.push(argument);
            }
        }
    }

    fn add_pair(&mut self, flag: OsString, value: OsString) {
        let text = value.to_string_lossy();
        let for_device = flag == "-Xarch_device";
        let tunes_amd_back_end = flag == "-mllvm" && text.trim_start_matches('-').starts_with("amdgpu-");
        if !(tunes_amd_back_end || for_device && (self.warps.take(&text) || is_ignored(&text))) {
            self.has_objects |= flag == "-l" || flag == "-Xlinker";
            if flag == "-o" || flag == "--output" {
                self.output = Some(value.clone().into());
            }
            self.arguments.extend([flag, value]);
        }
    }

    fn add_input(&mut self, language: Option<&str>, input: OsString) {
        if language != self.current_language.as_deref() {
            self.arguments.extend(["-x".into(), language.unwrap_or("none").into()]);
            self.current_language = language.map(str::to_owned);
        }
        self.has_inputs = true;
        self.has_objects |= language.is_none();
        self.has_hip |= matches!(language, Some("hip" | "hip-cpp-output"));
        self.arguments.push(input);
    }
}

fn is_ignored(flag: &str) -> bool {
    IGNORED.contains(&flag.split_inclusive('=').next().unwrap_or(flag))
}

fn language_named(name: &str) -> Option<String> {
    match name {
        "none" => None,
        "cu" | "cuda" => Some("hip".to_owned()),
        _ => Some(name.to_owned()),
    }
}

/// The language for an input, or `None` to let clang choose.
fn language_of<'a>(input: &OsStr, chosen: Option<&'a str>, manner: Manner) -> Option<&'a str> {
    let cxx_is_hip = manner == Manner::Hipcc { cxx_is_hip: true };
    let extension = Path::new(input).extension().and_then(OsStr::to_str).unwrap_or_default();
    match extension.to_ascii_lowercase().as_str() {
        // Makefiles put `-x hip` among flags that they also link with.
        "o" | "a" | "so" => None,
        _ if chosen.is_some() => chosen,
        "hip" | "cu" | "cuh" => Some("hip"),
        "hipi" => Some("hip-cpp-output"),
        // clang++ would take it as C++, which is what a capital `.C` means.
        "c" if extension == "c" => Some("c"),
        "cpp" | "cxx" | "cc" | "c++" | "c" if cxx_is_hip => Some("hip"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HIPCC: Manner = Manner::Hipcc { cxx_is_hip: true };

    fn parse(manner: Manner, line: &str) -> Request {
        Request::parse(manner, line.split(' ').map(OsString::from).collect()).unwrap()
    }

    fn rewritten(manner: Manner, line: &str) -> OsString {
        parse(manner, line).arguments.join(OsStr::new(" "))
    }

    #[test]
    fn each_input_gets_its_own_language() {
        assert_eq!(rewritten(HIPCC, "a.cpp b.cu c.c d.o -lm"), "-O3 -x hip a.cpp b.cu -x c c.c -x none d.o -lm");
        assert_eq!(rewritten(HIPCC, "-O1 -xc++ a.hip -x none b.cc"), "-O1 -x c++ a.hip -x hip b.cc");
        assert_eq!(rewritten(Manner::Clang, "a.cpp -x cu b.c c.a"), "a.cpp -x hip b.c -x none c.a");
        assert_eq!(rewritten(HIPCC, "-O1 A.HIP b.C"), "-O1 -x hip A.HIP b.C");
        assert_eq!(rewritten(Manner::Hipcc { cxx_is_hip: false }, "a.cpp"), "a.cpp");
    }

    #[test]
    fn a_value_is_neither_an_input_nor_a_flag() {
        let line = "-include a.cpp -o b.cu -MT c.c -Xlinker -E -Xlinker -x d.o";
        assert_eq!(rewritten(HIPCC, line), line);
        assert!(parse(HIPCC, line).links() && !parse(HIPCC, line).has_hip);
        assert_eq!(Request::parse(HIPCC, vec!["-o".into()]).unwrap_err().to_string(), "-o needs a value");
    }

    #[test]
    fn flags_for_amd_hardware_are_dropped() {
        let line = "--offload-arch=gfx90a:xnack+ -mllvm -amdgpu-function-calls=false -Xarch_device -mcumode -mavx2";
        assert_eq!(rewritten(HIPCC, line), "-mavx2");
    }

    #[test]
    fn only_a_full_link_takes_the_runtime() {
        assert!(parse(HIPCC, "-shared a.o").links_runtime());
        for line in ["-v", "-c a.hip", "-MM a.hip", "--genco a.hip", "-r a.o", "-no-hip-rt a.o"] {
            assert!(!parse(HIPCC, line).links_runtime(), "{line}");
        }
    }
}
