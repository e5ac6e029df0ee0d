//! Rewrites a command line for nvcc as one for hipcc. Flags that nvcc shares with other compilers pass through.

use crate::installation::Installation;
use crate::request::{Manner, Request};
use anyhow::{Context, Result};
use std::ffi::OsString;

enum Meaning {
    /// It tunes NVIDIA's hardware or tools, or asks for what clang always does.
    None,
    Flags(&'static [&'static str]),
    /// The flag takes a value, after `=` or as the next argument, and the function translates that.
    Valued(fn(&str) -> Vec<String>),
}

fn meaning(flag: &str) -> Option<Meaning> {
    fn when(condition: bool, flag: &str) -> Vec<String> {
        Vec::from_iter(condition.then(|| flag.to_owned()))
    }
    fn items(list: &str) -> impl Iterator<Item = String> {
        list.split([',', ' ']).filter(|item| !item.is_empty()).map(str::to_owned)
    }
    Some(match flag.trim_start_matches('-') {
        "arch" | "gpu-architecture" | "code" | "gpu-code" | "gencode" | "generate-code" | "Xptxas"
        | "ptxas-options" | "Xcudafe" | "Xfatbin" | "Xnvlink" | "ccbin" | "compiler-bindir" | "cudart"
        | "maxrregcount" | "machine" | "t" | "threads" | "diag-suppress" | "prec-div" | "prec-sqrt" | "ftz" => {
            Meaning::Valued(|_| Vec::new())
        }
        "G"
        | "device-debug"
        | "lineinfo"
        | "generate-line-info"
        | "expt-relaxed-constexpr"
        | "extended-lambda"
        | "expt-extended-lambda"
        | "forward-unknown-to-host-compiler"
        | "Wno-deprecated-gpu-targets"
        | "restrict"
        | "res-usage"
        | "resource-usage"
        | "lcuda"
        | "lcudart"
        | "lcudart_static"
        | "lcudadevrt" => Meaning::None,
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

pub fn request(arguments: Vec<OsString>, installation: &Installation) -> Result<Request> {
    let mut request = Request::parse(Manner::Nvcc, translate(arguments)?)?;
    let headers = installation.cuda_include();
    let mut own = vec!["--start-no-unused-arguments".into(), "-isystem".into(), headers.clone().into()];
    if request.has_hip {
        own.extend(["-include".into(), headers.join("rosehip_cuda_prelude.h").into()]);
    } else if request.links() {
        // nvcc links the device code of `-dc` objects without being asked.
        own.push("-fgpu-rdc".into());
    }
    own.push("--end-no-unused-arguments".into());
    request.arguments.splice(..0, own);
    Ok(request)
}

fn translate(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut translated = Vec::new();
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().filter(|text| text.starts_with('-')).unwrap_or_default();
        let (flag, joined) = text.split_once('=').map_or((text, None), |(flag, value)| (flag, Some(value)));
        match meaning(flag) {
            None => translated.push(argument),
            Some(Meaning::None) => {}
            Some(Meaning::Flags(flags)) => translated.extend(flags.iter().map(OsString::from)),
            Some(Meaning::Valued(rewrite)) => {
                let value = joined.map(str::to_owned).or_else(|| arguments.next()?.into_string().ok());
                let value = value.with_context(|| format!("{flag} needs a value"))?;
                translated.extend(rewrite(&value).into_iter().map(OsString::from));
            }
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
    fn lists_for_other_tools_are_split() {
        assert_eq!(translated("-Xcompiler -Wall,-fPIC -Xlinker=-z,now"), "-Wall -fPIC -Xlinker -z -Xlinker now");
    }
}
