//! hipRTC.

use crate::errors;
use rosehip_abi::*;
use rosehip_core::rtc::{Failure, Linker, Outcome, Program, Source, Tools};
use rosehip_entry_macro::entry;

pub(crate) fn tools() -> Outcome<Tools> {
    let lost = || Failure(HIPRTC_ERROR_INTERNAL_ERROR, "cannot find the tree that holds librosehip.so".into());
    crate::library::prefix().map(Tools).ok_or_else(lost)
}

fn texts<'call>(list: In<*const c_char>, count: c_int) -> Outcome<Vec<&'call [u8]>> {
    let list = list.cast::<In<c_char>>().slice(count as usize)?;
    list.iter().map(|text| Ok(text.text()?.to_bytes())).collect()
}

/// Gives the release of HIP that Rosehip provides.
#[entry]
fn hiprtcVersion(major: Out<c_int>, minor: Out<c_int>) -> Outcome {
    major.set(HIP_VERSION_MAJOR as c_int).and(minor.set(HIP_VERSION_MINOR as c_int))
}

/// Returns a result's name.
#[entry]
fn hiprtcGetErrorString(result: hiprtcResult) -> *const c_char {
    errors::rtc_name(result).as_ptr()
}

/// Makes a program from its source and the headers that it may include.
#[entry]
fn hiprtcCreateProgram(
    program: Out<hiprtcProgram>,
    text: In<c_char>,
    name: In<c_char>,
    count: c_int,
    headers: In<*const c_char>,
    header_names: In<*const c_char>,
) -> Outcome {
    let headers = texts(header_names, count)?.into_iter().zip(texts(headers, count)?);
    let source = Source {
        name: name.text().unwrap_or(c"CompileSource").to_bytes().into(),
        text: text.text()?.to_bytes().into(),
        headers: headers.map(|(name, text)| (name.into(), text.into())).collect(),
        expressions: Vec::new(),
    };
    program.required()?.set(Program::create(source))
}

/// Destroys a program, with its code and names.
#[entry]
fn hiprtcDestroyProgram(program: Out<hiprtcProgram>) -> Outcome {
    Program::destroy(program.input().get()?)?;
    program.set(std::ptr::null_mut())
}

/// Asks for a kernel or variable to be instantiated, and for its mangled name.
#[entry]
fn hiprtcAddNameExpression(program: hiprtcProgram, expression: In<c_char>) -> Outcome {
    Program::with(program, |program| program.add_expression(expression.text()?))
}

/// Compiles a program with hipcc's options, unless the cache holds the result.
#[entry]
fn hiprtcCompileProgram(program: hiprtcProgram, count: c_int, options: In<*const c_char>) -> Outcome {
    Program::with(program, |program| program.compile(&tools()?, &texts(options, count)?))
}

/// Gives the mangled name for an expression that was added.
#[entry]
fn hiprtcGetLoweredName(program: hiprtcProgram, expression: In<c_char>, name: Out<*const c_char>) -> Outcome {
    Program::with(program, |program| name.set(program.lowered_name(expression.text()?)?.as_ptr()))
}

/// Gives the size of the compiler's messages with their terminator, or zero if there are none.
#[entry]
fn hiprtcGetProgramLogSize(program: hiprtcProgram, size: Out<usize>) -> Outcome {
    Program::with(program, |program| size.set(program.log.len() + usize::from(!program.log.is_empty())))
}

/// Gives the compiler's messages.
#[entry]
fn hiprtcGetProgramLog(program: hiprtcProgram, log: Out<c_char>) -> Outcome {
    Program::with(program, |program| {
        Ok(log.set_text(&program.log, program.log.len() + usize::from(!program.log.is_empty()))?)
    })
}

/// Gives the size of the code for `hipModuleLoadData`.
#[entry]
fn hiprtcGetCodeSize(program: hiprtcProgram, size: Out<usize>) -> Outcome {
    Program::with(program, |program| size.set(program.code(false)?.len() + 1))
}

/// Gives the code for `hipModuleLoadData`. It ends in a spare zero, since some callers drop the last byte as a text's end.
#[entry]
fn hiprtcGetCode(program: hiprtcProgram, code: Out<c_char>) -> Outcome {
    Program::with(program, |program| Ok(code.cast().set_all(program.code(false)?.iter().copied().chain([0]))?))
}

/// Gives the size of the bitcode from a compilation with `-fgpu-rdc`.
#[entry]
fn hiprtcGetBitcodeSize(program: hiprtcProgram, size: Out<usize>) -> Outcome {
    let size = size.required()?;
    Program::with(program, |program| size.set(program.code(true)?.len()))
}

/// Gives the bitcode from a compilation with `-fgpu-rdc`.
#[entry]
fn hiprtcGetBitcode(program: hiprtcProgram, bitcode: Out<c_char>) -> Outcome {
    let bitcode = bitcode.required()?;
    Program::with(program, |program| Ok(bitcode.cast().set_all(program.code(true)?.iter().copied())?))
}

/// Makes a linker. The options are ignored.
#[entry]
fn hiprtcLinkCreate(
    count: c_uint,
    options: Out<hipJitOption>,
    values: Out<*mut c_void>,
    linker: Out<hiprtcLinkState>,
) -> Outcome {
    options.input().slice(count as usize).and(values.input().slice(count as usize))?;
    linker.required()?.set(Linker::create().handle as _)
}

/// Adds bitcode, plain or bundled.
#[entry]
fn hiprtcLinkAddData(
    linker: hiprtcLinkState,
    input_type: hipJitInputType,
    data: Out<c_void>,
    size: usize,
    _name: In<c_char>,
    _count: c_uint,
    _options: Out<hipJitOption>,
    _values: Out<*mut c_void>,
) -> Outcome {
    Linker::get(linker as usize)?.add(input_type, data.input().cast().slice(size)?)
}

/// Adds a file of bitcode, plain or bundled.
#[entry]
fn hiprtcLinkAddFile(
    linker: hiprtcLinkState,
    input_type: hipJitInputType,
    path: In<c_char>,
    _count: c_uint,
    _options: Out<hipJitOption>,
    _values: Out<*mut c_void>,
) -> Outcome {
    Linker::get(linker as usize)?.add_file(input_type, path.text()?.to_bytes())
}

/// Links, and gives code for `hipModuleLoadData` that lasts as long as the linker.
#[entry]
fn hiprtcLinkComplete(linker: hiprtcLinkState, code: Out<*mut c_void>, size: Out<usize>) -> Outcome {
    let (code, size) = (code.required()?, size.required()?);
    let (address, bytes) = Linker::get(linker as usize)?.complete(&tools()?)?;
    code.set(address).and(size.set(bytes))
}

/// Destroys a linker, and the code that it made.
#[entry]
fn hiprtcLinkDestroy(linker: hiprtcLinkState) -> Outcome {
    Linker::get(linker as usize).map(|linker| linker.destroy())
}
