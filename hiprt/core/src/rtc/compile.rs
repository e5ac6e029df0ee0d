//! Runs hipcc on a program's source, in a folder of its own.

use super::inputs::Trace;
use super::{Compiled, Failure, Outcome, Source, Tools, run};
use rosehip_abi::*;
use std::cmp::min_by_key;
use std::ffi::{CString, OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path};
use std::process::Command;

const NAME_PREFIX: &str = "__rosehip_name_";

/// What AMD's hipRTC declares unasked, beyond `hip_runtime.h`.
const LIBRARIES: [&str; 5] = ["fp16", "bfloat16", "complex", "math_constants", "cooperative_groups"];

/// What goes before a program's first line, beyond `hip_runtime.h`.
#[derive(Clone, Copy, Default, PartialEq)]
struct Prologue {
    /// They are slow to parse, and a program written for NVRTC may define their names itself.
    libraries: bool,
    /// `int64_t` and `uint64_t` are `long long`, as programs that define them for AMD's hipRTC or NVRTC have them.
    long_long: bool,
}

impl Prologue {
    /// The prologue that may mend these errors.
    fn mended(self, log: &str) -> Self {
        let lacks_name = ["undeclared", "unknown type", "expected namespace"].iter().any(|lack| log.contains(lack));
        let redefines = log.contains("redefinition with different types") && log.contains("int64_t");
        Self { libraries: self.libraries || lacks_name, long_long: self.long_long || redefines }
    }

    fn flags(self) -> &'static [&'static str] {
        if self.long_long { &["-Dint64_t=__rosehip_int64_t", "-Duint64_t=__rosehip_uint64_t"] } else { &[] }
    }

    /// A program needs no include, and its messages carry the name that it was given.
    fn text(self, source: &Source) -> Vec<u8> {
        let mut text = String::from("#include <hip/hip_runtime.h>\n");
        if self.libraries {
            text.extend(LIBRARIES.map(|library| format!("#include <hip/hip_{library}.h>\n")));
        }
        if self.long_long {
            text +=
                "#undef int64_t\ntypedef long long int64_t;\n#undef uint64_t\ntypedef unsigned long long uint64_t;\n";
        }
        let name: String = source.name.iter().map(|byte| format!("\\{byte:03o}")).collect();
        format!("{text}#line 1 \"{name}\"\n").into()
    }
}

/// Returns the result, and the files outside the program that it read. A program that fails is tried again, for as long
/// as its errors suggest another prologue.
pub fn compile(tools: &Tools, source: &Source, options: &[&[u8]]) -> Outcome<(Compiled, Vec<OsString>)> {
    compile_from(tools, source, options, Prologue::default())
}

fn compile_from(
    tools: &Tools,
    source: &Source,
    options: &[&[u8]],
    prologue: Prologue,
) -> Outcome<(Compiled, Vec<OsString>)> {
    let errors = |failure: &Failure| failure.1.matches("error: ").count();
    compile_with(tools, source, options, prologue).or_else(|first| match prologue.mended(&first.1) {
        same if same == prologue => Err(first),
        mended => compile_from(tools, source, options, mended).map_err(|second| min_by_key(second, first, errors)),
    })
}

fn compile_with(
    tools: &Tools,
    source: &Source,
    options: &[&[u8]],
    prologue: Prologue,
) -> Outcome<(Compiled, Vec<OsString>)> {
    let folder = tempfile::Builder::new().prefix("rosehip-rtc").tempdir()?;
    let [code, read, includes] = ["code", "read", "include"].map(|name| folder.path().join(name));
    let mut flags = write_headers(source, &includes)?;
    flags.extend(prologue.flags().iter().map(OsString::from));
    flags.extend(translate(options));
    let is_bitcode = options.contains(&&b"-fgpu-rdc"[..]);
    let hipcc_for = |name: &str, epilogue: String| -> Outcome<Command> {
        let path = folder.path().join(name);
        fs::write(&path, [&prologue.text(source)[..], without_mark(&source.text), epilogue.as_bytes()].concat())?;
        let mut command = hipcc(tools);
        command.args(&flags).arg(path);
        Ok(command)
    };
    // Naming an instance from the host's side makes clang emit it. Its mangled name comes from a second build, in which
    // a device variable holds its address.
    let uses = expressions(source, |index, name| format!("void __rosehip_use_{index}() {{ (void)&{name}; }}"));
    let mut build = hipcc_for("program.hip", uses)?;
    build.args(is_bitcode.then_some("-c")).arg("-o").arg(&code);
    build.env("CC_PRINT_HEADERS", "1").env("CC_PRINT_HEADERS_FILE", &read);
    let pointers = expressions(source, |index, name| {
        format!(
            "extern \"C\" {{ __device__ const volatile void *{NAME_PREFIX}{index} = (const volatile void *)&{name}; }}"
        )
    });
    let mut listing = hipcc_for("names.hip", pointers)?;
    listing.args(["-S", "-w", "-o", "-"]);
    let (built, listed) = std::thread::scope(|scope| {
        let listed = (!source.expressions.is_empty()).then(|| scope.spawn(|| run(&mut listing)));
        (run(&mut build), listed.and_then(|thread| thread.join().ok()).transpose())
    });
    let (built, listed) = (built?, listed?);
    if let Some(failed) = [Some(&built), listed.as_ref()].into_iter().flatten().find(|ran| !ran.succeeded) {
        return Err(Failure(HIPRTC_ERROR_COMPILATION, String::from_utf8_lossy(&failed.log).into()));
    }
    let ir = listed.map(|listed| String::from_utf8_lossy(&listed.output).into_owned()).unwrap_or_default();
    let name = |(index, expression)| {
        let unnamed =
            || Failure(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID, format!("{expression} names no kernel or variable"));
        mangled_name(&ir, index).ok_or_else(unnamed)
    };
    let names = source.expressions.iter().enumerate().map(name).collect::<Outcome<_>>()?;
    let read = fs::read(&read).unwrap_or_default();
    let read = read.split(|&byte| byte == b'\n').map(|line| OsStr::from_bytes(line).to_owned());
    let read = read.filter(|path| !path.is_empty() && !Path::new(path).starts_with(folder.path())).collect();
    Ok((Compiled { code: fs::read(code)?, is_bitcode, names, log: built.log }, read))
}

fn hipcc(tools: &Tools) -> Command {
    let mut command = Command::new(tools.hipcc());
    command.args(["--genco", "-std=c++17", "-iquote", "."]);
    command
}

/// Asks clang where it is, and where it looks for headers under these options.
pub fn trace(tools: &Tools, options: &[&[u8]], headers: Vec<OsString>) -> Option<Trace> {
    let mut command = hipcc(tools);
    // Without that macro the prelude is empty.
    command.args(translate(options)).args(["-E", "-v", "-U__HIP__", "-x", "hip", "/dev/null"]);
    let log = run(&mut command).ok()?.log;
    let lines = || log.split(|&byte| byte == b'\n');
    let after = |start: &'static str| lines().filter_map(move |line| line.strip_prefix(start.as_bytes()));
    let clang = after(" \"").next()?.split(|&byte| byte == b'"').next()?;
    let missing = after("ignoring nonexistent directory \"").filter_map(|rest| rest.strip_suffix(b"\""));
    let list =
        lines().skip_while(|line| !line.starts_with(b"#include")).take_while(|line| !line.starts_with(b"End of"));
    let folders = list.filter_map(|line| line.strip_prefix(b" ")).chain(missing);
    let own = [tools.hipcc(), tools.device_linker(), tools.0.join("lib/rosehip/device.bc")].map(OsString::from);
    Some(Trace {
        headers,
        tools: own.into_iter().chain([OsStr::from_bytes(clang).into()]).collect(),
        folders: folders.map(|folder| OsStr::from_bytes(folder).into()).collect(),
    })
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

fn expressions(source: &Source, line: impl Fn(usize, &str) -> String) -> String {
    let line = |(index, expression): (usize, &String)| line(index, expression.trim().trim_start_matches('&')) + "\n";
    format!(
        "\n\n#line 1 \"<name expressions>\"\n{}",
        source.expressions.iter().enumerate().map(line).collect::<String>()
    )
}

/// Returns the flags that let clang find the headers.
fn write_headers(source: &Source, folder: &Path) -> Outcome<Vec<OsString>> {
    let mut flags = vec!["-D__HIPCC_RTC__".into(), "-I".into(), folder.into()];
    fs::create_dir(folder)?;
    for (index, (name, text)) in source.headers.iter().enumerate() {
        let name = Path::new(OsStr::from_bytes(name));
        let path = if name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            folder.join(name)
        } else {
            // Its name leads out of the folder, so clang is told to read another file in its place.
            let path = folder.with_file_name(format!("header-{index}"));
            let mapping = [folder.join(name).as_os_str(), path.as_os_str()].join(OsStr::new(";"));
            flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), mapping]);
            path
        };
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(flags)
}

/// hipRTC takes clang's options, and a few spellings of NVRTC's.
fn translate(options: &[&[u8]]) -> Vec<OsString> {
    let renamed: [(&[u8], &[u8]); 5] = [
        (b"--gpu-architecture=", b"--offload-arch="),
        (b"--include-path=", b"-I"),
        (b"--define-macro=", b"-D"),
        (b"--undefine-macro=", b"-U"),
        (b"-I ", b"-I"),
    ];
    let translate = |option: &&[u8]| {
        let renamed = renamed.iter().find_map(|(from, to)| Some([to, option.strip_prefix(*from)?].concat()));
        OsStr::from_bytes(renamed.as_deref().unwrap_or(option)).to_owned()
    };
    options.iter().filter(|option| !option.is_empty()).map(translate).collect()
}

/// The global whose address initialises one of the name variables.
fn mangled_name(ir: &str, index: usize) -> Option<CString> {
    let start = format!("@{NAME_PREFIX}{index} =");
    let (_, global) = ir.lines().find_map(|line| line.strip_prefix(&start))?.split_once('@')?;
    let name = match global.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => global.split([' ', ',', ')']).next()?,
    };
    CString::new(name).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_from_plain_and_cast_initialisers() {
        let ir = "@__rosehip_name_10 = global ptr addrspacecast (ptr addrspace(1) @_ZN1n1vE to ptr), align 8\n\
                  @__rosehip_name_1 = global ptr @_Z1kIiEvPT_, align 8\n@__rosehip_name_2 = global ptr null\n";
        assert_eq!(
            [1, 10, 2].map(|index| mangled_name(ir, index)),
            [Some(c"_Z1kIiEvPT_".into()), Some(c"_ZN1n1vE".into()), None]
        );
    }
}
