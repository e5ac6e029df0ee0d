//! Turns each `printf` into a record in the report buffer, which the host formats.
//!
//! Runs after `optimise`, when most formats and strings have become constants. It then links its own helpers, among
//! them `_cl_print_str`, into the module: no driver is asked to link anything.

use super::{Program, library};
use crate::Error;
use crate::ir::{Editor, Module, Opcode, TypeKind, Value, space};
use rosehip_image::report;

const NOT_TEXT: u64 = report::NOT_TEXT as u32 as u64;
const NO_LIMIT: u64 = i32::MAX as u64;

/// Each function that prints, its stream, and the helper that works out its result.
const FUNCTIONS: [(&str, u32, &str); 3] = [
    ("printf", report::STDOUT, "__rosehip_print_length"),
    ("__rosehip_buffered_printf", report::STDOUT, "__rosehip_print_status"),
    ("__rosehip_eprintf", report::STDERR, "__rosehip_print_length"),
];

enum Item<'c> {
    Word {
        kind: u32,
        bits: Value<'c>,
    },
    /// A negative length means that the pointer itself is printed.
    Text {
        pointer: Value<'c>,
        length: Value<'c>,
    },
}

/// How much of an argument a format reads as text.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Limit {
    Fixed(u64),
    /// `%.*s`
    ArgumentBefore,
}

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    if replace(&program.module)? { library::link_again(program) } else { Ok(()) }
}

/// Says whether there were any.
pub fn replace(module: &Module<'_>) -> Result<bool, Error> {
    let mut found = false;
    for (name, stream, result) in FUNCTIONS {
        let Some(function) = module.function(name).filter(|function| function.is_declaration()) else { continue };
        for call in function.users().into_iter().filter(|user| user.callee() == Some(function)) {
            let items = write_record(module, call, stream)?;
            if !call.users().is_empty() {
                call.replace_with(module.call(&Editor::before(call), result, call.ty(), &[items]));
            }
            call.erase();
            found = true;
        }
    }
    Ok(found)
}

/// Gives the address of the record's first item.
fn write_record<'c>(module: &Module<'c>, call: Value<'c>, stream: u32) -> Result<Value<'c>, Error> {
    let (at, int, cursor_type) = (Editor::before(call), module.integer(32), module.pointer(space::GLOBAL));
    let arguments = call.arguments();
    let items = (0..arguments.len()).map(|index| item(module, &at, &arguments, index));
    let items = items
        .collect::<Option<Vec<_>>>()
        .ok_or_else(|| Error::at(call, "printf takes only numbers of up to 64 bits, and pointers"))?;

    let mut bytes = int.constant(size_of::<report::Record>() as u64);
    for item in &items {
        let size = match *item {
            Item::Word { .. } => int.constant(size_of::<report::Item>() as u64 + 8),
            Item::Text { length, .. } => module.call(&at, "__rosehip_print_size", int, &[length]),
        };
        bytes = at.binary(Opcode::LLVMAdd, bytes, size);
    }
    let first = module.call(&at, "__rosehip_print_begin", cursor_type, &[bytes, int.constant(stream.into())]);
    let mut cursor = first;
    for item in items {
        cursor = match item {
            Item::Word { kind, bits } => {
                module.call(&at, "__rosehip_print_word", cursor_type, &[cursor, int.constant(kind.into()), bits])
            }
            Item::Text { pointer, length } => {
                module.call(&at, "_cl_print_str", cursor_type, &[cursor, pointer, length])
            }
        };
    }
    Ok(first)
}

/// Argument 0 is the format.
fn item<'c>(module: &Module<'c>, at: &Editor<'c>, arguments: &[Value<'c>], index: usize) -> Option<Item<'c>> {
    let (int, long, value) = (module.integer(32), module.integer(64), arguments[index]);
    let word = |kind, bits| Some(Item::Word { kind, bits: at.cast(Opcode::LLVMZExt, bits, long) });
    match value.ty().kind() {
        TypeKind::LLVMIntegerTypeKind if module.bits_of(value.ty()) <= 64 => return word(report::ITEM_WORD, value),
        TypeKind::LLVMDoubleTypeKind if value.is(Opcode::LLVMFPExt) && module.bits_of(value.operand(0).ty()) == 32 => {
            return word(report::ITEM_FLOAT, at.cast(Opcode::LLVMBitCast, value.operand(0), int));
        }
        TypeKind::LLVMDoubleTypeKind => return word(report::ITEM_WORD, at.cast(Opcode::LLVMBitCast, value, long)),
        TypeKind::LLVMPointerTypeKind => {}
        _ => return None,
    }

    let generic = |pointer| at.cast(Opcode::LLVMAddrSpaceCast, pointer, module.pointer(space::GENERIC));
    let limit = match constant_text(module, arguments[0]).map(text_limits) {
        _ if index == 0 => int.constant(NO_LIMIT),
        Some(limits) => match limits.get(index - 1).copied().flatten() {
            Some(Limit::Fixed(limit)) => int.constant(limit),
            Some(Limit::ArgumentBefore) if arguments[index - 1].ty() == int => arguments[index - 1],
            _ => int.constant(NOT_TEXT),
        },
        None => {
            let before = if arguments[index - 1].ty() == int { arguments[index - 1] } else { int.constant(NO_LIMIT) };
            module.call(
                at,
                "__rosehip_text_limit",
                int,
                &[generic(arguments[0]), int.constant(index as u64 - 1), before],
            )
        }
    };
    let length = match (constant_text(module, value), limit.integer()) {
        (_, Some(NOT_TEXT)) => return word(report::ITEM_WORD, at.cast(Opcode::LLVMPtrToInt, value, long)),
        (Some(text), Some(limit)) => int.constant(limit.min(text.len() as u64)),
        _ => module.call(at, "__rosehip_text_length", int, &[generic(value), limit]),
    };
    Some(Item::Text { pointer: generic(value), length })
}

/// The text at a pointer into a constant that the host cannot change.
fn constant_text<'c>(module: &Module<'c>, pointer: Value<'c>) -> Option<&'c [u8]> {
    let (mut base, mut offset) = (pointer.without_casts(), 0);
    if base.is(Opcode::LLVMGetElementPtr) {
        let (bytes, terms) = module.offset_terms(base);
        (base, offset) = (base.operand(0).without_casts(), terms.is_empty().then_some(bytes)? as usize);
    }
    let is_fixed = base.is_variable() && base.is_constant_variable() && !base.is_set_by_host();
    let text = is_fixed.then(|| base.initializer())??.raw_data()?.get(offset..)?;
    Some(&text[..text.iter().position(|&byte| byte == 0)?])
}

/// For each argument that a format takes, its limit if it is text.
fn text_limits(format: &[u8]) -> Vec<Option<Limit>> {
    let (mut limits, mut bytes) = (Vec::new(), format.iter().copied());
    while bytes.any(|byte| byte == b'%') {
        let mut precision = None;
        for byte in bytes.by_ref() {
            match (byte, precision) {
                (b'.', _) => precision = Some(Limit::Fixed(0)),
                (b'*', _) => {
                    limits.push(None);
                    precision = precision.and(Some(Limit::ArgumentBefore));
                }
                (b'0'..=b'9', Some(Limit::Fixed(so_far))) => {
                    precision = Some(Limit::Fixed((so_far * 10 + u64::from(byte - b'0')).min(NO_LIMIT)));
                }
                _ if b"-+ #'0123456789hlLjzt".contains(&byte) => {}
                (b'%', _) => break,
                _ => {
                    limits.push((byte == b's').then(|| precision.unwrap_or(Limit::Fixed(NO_LIMIT))));
                    break;
                }
            }
        }
    }
    limits
}

#[cfg(test)]
mod tests {
    use super::{Limit::*, *};

    #[test]
    fn only_s_takes_text_and_stars_take_arguments() {
        let limits = text_limits(b"%% %-5s %'*d %.12s %.*s %llu %");
        assert_eq!(limits, [Some(Fixed(NO_LIMIT)), None, None, Some(Fixed(12)), None, Some(ArgumentBefore), None]);
    }
}
