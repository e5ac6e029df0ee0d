//! Rewrites a command line for nvcc as one for hipcc. Flags that nvcc shares with other compilers pass through.

use crate::response_file;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;

enum Meaning {
    /// It asks for NVIDIA's own code.
    Refused,
    Flags(&'static [&'static str]),
    /// The flag takes a value, after `=` or as the next argument, and the function translates that.
    Valued(fn(&str) -> Vec<String>),
}

/// Flags for NVIDIA's hardware and tools, and for what clang always does.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "G", "Wdefault-stream-launch", "Wext-lambda-captures-this", "Wmissing-launch-bounds", "Wno-deprecated-gpu-targets",
    "allow-unsupported-compiler", "device-debug", "display-error-number", "dlink-time-opt", "dlto", "err-no",
    "expt-extended-lambda", "expt-relaxed-constexpr", "extended-lambda", "extra-device-vectorization",
    "forward-unknown-to-host-compiler", "forward-unknown-to-host-linker", "generate-line-info", "keep", "lcuda",
    "lcudadevrt", "lcudart", "lcudart_static", "lculibos", "lineinfo", "lnvToolsExt", "no-compress", "res-usage",
    "resource-usage", "restrict", "source-in-ptx", "src-in-ptx",
];

#[rustfmt::skip]
const IGNORED_WITH_A_VALUE: &[&str] = &[
    "Xcudafe", "Xfatbin", "Xnvlink", "Xptxas", "arch", "ccbin", "code", "compiler-bindir", "compress-mode", "cudadevrt",
    "cudart", "diag-error", "diag-suppress", "diag-warn", "dopt", "ftz", "gencode", "generate-code", "gpu-architecture",
    "gpu-code", "keep-dir", "machine", "maxrregcount", "nvlink-options", "prec-div", "prec-sqrt", "ptxas-options",
    "split-compile", "static-global-template-stub", "t", "threads",
];

/// What `-Werror` may be given. Alone, it is the host compiler's flag.
#[rustfmt::skip]
const KINDS_OF_WARNING: &[&str] = &[
    "all-warnings", "cross-execution-space-call", "default-stream-launch", "ext-lambda-captures-this",
    "missing-launch-bounds",
];

fn meaning(flag: &str) -> Option<Meaning> {
    fn each(flag: &str, list: &str) -> Vec<String> {
        list.split(',').flat_map(|item| [flag.to_owned(), item.to_owned()]).collect()
    }
    fn when(condition: bool, flag: &str) -> Vec<String> {
        Vec::from_iter(condition.then(|| flag.to_owned()))
    }
    fn items(list: &str) -> impl Iterator<Item = String> {
        list.split([',', ' ']).filter(|item| !item.is_empty()).map(str::to_owned)
    }
    Some(match flag.trim_start_matches('-') {
        name if IGNORED.contains(&name) => Meaning::Flags(&[]),
        name if IGNORED_WITH_A_VALUE.contains(&name) => Meaning::Valued(|_| Vec::new()),
        "ptx" | "optix-ir" => Meaning::Refused,
        "lcublas" | "lcublas_static" => Meaning::Flags(&["-lhipblas"]),
        "lcufft" | "lcufft_static" => Meaning::Flags(&["-lhipfft"]),
        "lcurand" | "lcurand_static" => Meaning::Flags(&["-lhiprand"]),
        "debug" => Meaning::Flags(&["-g"]),
        "disable-warnings" => Meaning::Flags(&["-w"]),
        "dw" | "device-w" => Meaning::Flags(&["-c"]),
        "generate-dependencies" => Meaning::Flags(&["-M"]),
        "lib" if flag.starts_with("--") => Meaning::Flags(&["--emit-static-lib"]),
        "define-macro" => Meaning::Valued(|macro_| vec![format!("-D{macro_}")]),
        "include-path" => Meaning::Valued(|list| each("-I", list)),
        "isystem" | "system-include" => Meaning::Valued(|folder| vec!["-isystem".into(), folder.into()]),
        "library" => Meaning::Valued(|list| each("-l", list)),
        "library-path" => Meaning::Valued(|list| each("-L", list)),
        "optimize" => Meaning::Valued(|level| vec![format!("-O{level}")]),
        "output-file" => Meaning::Valued(|file| vec!["-o".into(), file.into()]),
        "pre-include" => Meaning::Valued(|list| each("-include", list)),
        // nvcc's flag leaves infinities, NaN and the order of sums alone, and does not touch the host.
        "use_fast_math" => Meaning::Flags(&["-fgpu-approx-transcendentals"]),
        "dc" | "device-c" => Meaning::Flags(&["-fgpu-rdc", "-c"]),
        "cubin" | "fatbin" => Meaning::Flags(&["--genco"]),
        "Xcompiler" | "compiler-options" => Meaning::Valued(|list| items(list).collect()),
        "Xlinker" | "linker-options" => {
            Meaning::Valued(|list| items(list).flat_map(|item| ["-Xlinker".to_owned(), item]).collect())
        }
        "std" => Meaning::Valued(|standard| vec![format!("-std={standard}")]),
        "rdc" | "relocatable-device-code" => Meaning::Valued(|value| when(value == "true", "-fgpu-rdc")),
        "fmad" => Meaning::Valued(|value| when(value == "false", "-ffp-contract=off")),
        "default-stream" => Meaning::Valued(|value| when(value == "per-thread", "-fgpu-default-stream=per-thread")),
        _ => return None,
    })
}

pub fn translate(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut translated = Vec::new();
    let mut arguments = arguments.into_iter().peekable();
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().filter(|text| text.starts_with('-')).unwrap_or_default();
        let (flag, joined) = text.split_once('=').map_or((text, None), |(flag, value)| (flag, Some(value)));
        let names_warnings = |list: &str| list.split(',').any(|kind| KINDS_OF_WARNING.contains(&kind));
        // clang warns of other things than nvcc does, so these must not make all its warnings errors.
        if flag.trim_start_matches('-') == "Werror"
            && (joined.is_some_and(names_warnings)
                || arguments.next_if(|next| next.to_str().is_some_and(names_warnings)).is_some())
        {
            continue;
        }
        let mut value = || {
            let value = joined.map(str::to_owned).or_else(|| arguments.next()?.into_string().ok());
            value.with_context(|| format!("{flag} needs a value"))
        };
        match meaning(flag) {
            None if matches!(flag, "--options-file" | "-optf") => {
                let files = value()?.split(',').map(|file| format!("@{file}").into()).collect::<Vec<_>>();
                translated.extend(translate(response_file::expand(files)?)?);
            }
            None => translated.push(argument),
            Some(Meaning::Refused) => bail!("{flag} asks for NVIDIA's own code, which cucc does not make"),
            Some(Meaning::Flags(flags)) => translated.extend(flags.iter().map(OsString::from)),
            Some(Meaning::Valued(rewrite)) => translated.extend(rewrite(&value()?).into_iter().map(OsString::from)),
        }
    }
    Ok(translated)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(line: &str) -> OsString {
        translate(line.split(' ').map(OsString::from).collect()).unwrap().join(" ".as_ref())
    }

    #[test]
    fn a_value_follows_a_space_or_an_equals_sign() {
        assert_eq!(translated("-arch sm_70 -gencode=arch=compute_80,code=sm_80 -DA=1 arch -lcudart"), "-DA=1 arch");
        assert_eq!(translated("--std c++14 -rdc=true --fmad true"), "-std=c++14 -fgpu-rdc");
    }

    #[test]
    fn only_nvccs_own_kinds_of_warning_are_taken_from_werror() {
        assert_eq!(translated("-Werror all-warnings -Werror=reorder -Werror a.cu"), "-Werror=reorder -Werror a.cu");
    }

    #[test]
    fn lists_for_other_tools_are_split() {
        assert_eq!(translated("-Xcompiler -Wall,-fPIC -Xlinker=-z,now"), "-Wall -fPIC -Xlinker -z -Xlinker now");
    }
}
