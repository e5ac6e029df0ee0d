//! Sorts a command's flags by what they can do to the prelude.

use std::ffi::OsString;
use std::path::PathBuf;

/// Flags that may change the prelude's meaning, and do nothing else. They go into the precompiled header.
#[rustfmt::skip]
const SHAPING: &[&str] = &[
    "-O*", "-Wdeprecated", "-Wno-deprecated", "-fPIC", "-fPIE", "-fexceptions", "-ffast-math",
    "-ffp-contract=*", "-fgpu-rdc", "-fno-exceptions", "-fno-fast-math", "-fno-gpu-rdc", "-fno-omit-frame-pointer",
    "-fno-rtti", "-fno-strict-aliasing", "-fomit-frame-pointer", "-fopenmp", "-fpic", "-fpie", "-fstack-protector*",
    "-funroll-loops", "-fvisibility*", "-g", "-g0", "-g1", "-g2", "-g3", "-ggdb", "-march=*", "-mavx*", "-mfma",
    "-msse*", "-mtune=*", "-pthread", "--std=*", "-std=*",
];

/// Flags that cannot change it.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "--cuda-device-only", "--cuda-host-only", "--hip-link", "--offload-device-only", "--offload-host-only", "-L*",
    "-MD", "-MMD", "-MP", "-W*", "-c", "-fcolor-diagnostics", "-fdiagnostics-color*", "-fsyntax-only", "-l*",
    "-pedantic", "-rdynamic", "-shared", "-v", "-w", "--start-no-unused-arguments", "--end-no-unused-arguments",
];
const NEUTRAL_WITH_A_VALUE: &[&str] = &["-L", "-MF", "-MQ", "-MT", "-Xlinker", "-include", "-l", "-o"];

#[derive(Debug, Default, PartialEq)]
pub struct Flags {
    pub shaping: Vec<OsString>,
    /// Macros that matter only if the prelude mentions them.
    pub macros: Vec<String>,
    /// Include folders, which matter only if they hold a header that the prelude includes.
    pub folders: Vec<PathBuf>,
}

impl Flags {
    /// Returns `None` for any flag that is not known, and for any source that is not HIP.
    pub fn sort(arguments: &[OsString]) -> Option<Self> {
        let mut flags = Self::default();
        let mut in_hip = false;
        let mut arguments = arguments.iter().map(|argument| argument.to_str());
        while let Some(argument) = arguments.next() {
            let argument = argument?;
            let with_value = ["-D", "-U", "-I", "-isystem", "-x"].into_iter().find(|flag| argument.starts_with(flag));
            if let Some(flag) = with_value {
                let value = if argument == flag { arguments.next()?? } else { &argument[flag.len()..] };
                match flag {
                    "-D" | "-U" => flags.add_macro(flag, value),
                    "-x" => in_hip = value == "hip",
                    _ => flags.folders.push(value.into()),
                }
            } else if NEUTRAL_WITH_A_VALUE.contains(&argument) {
                arguments.next();
            } else if !argument.starts_with('-') {
                let for_the_linker = [".o", ".a", ".so"].iter().any(|ending| argument.ends_with(ending));
                (in_hip || for_the_linker).then_some(())?;
            } else if is_among(SHAPING, argument) {
                flags.shaping.push(argument.into());
            } else if !is_among(NEUTRAL, argument) || argument.starts_with("-Wp,") {
                return None;
            }
        }
        Some(flags)
    }

    fn add_macro(&mut self, flag: &str, definition: &str) {
        let name = definition.split(['=', '(']).next().unwrap_or(definition);
        // System headers paste reserved names together, so a search of their text would miss some.
        if name.starts_with('_') || name == "NDEBUG" {
            self.shaping.push(format!("{flag}{definition}").into());
        } else {
            self.macros.push(name.to_owned());
        }
    }
}

fn is_among(patterns: &[&str], flag: &str) -> bool {
    patterns.iter().any(|pattern| pattern.strip_suffix('*').map_or(flag == *pattern, |start| flag.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sort(line: &str) -> Option<Flags> {
        Flags::sort(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn flags_are_sorted_by_effect() {
        let flags = sort("-O2 -Wall -Wno-deprecated -D _X=1 -DF(x)=x -UG -I. -isystem d -x hip a.cu -x none b.o -o -g");
        let flags = flags.unwrap();
        assert_eq!(flags.shaping, ["-O2", "-Wno-deprecated", "-D_X=1"]);
        assert_eq!(flags.macros, ["F", "G"]);
        assert_eq!(flags.folders, [PathBuf::from("."), PathBuf::from("d")]);
    }

    #[test]
    fn anything_unknown_rules_the_header_out() {
        for rest in ["-E", "-imacros b.h", "-Wp,-DX", "-funsigned-char", "-x c b.c", "-x none b.cpp", "-Xclang -O1"] {
            assert_eq!(sort(&format!("-x hip a.hip {rest}")), None, "{rest}");
        }
    }
}
