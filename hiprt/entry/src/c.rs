//! The C declarations of entry points.

use crate::{Chapter, Entry, Parameter};
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, ReturnType, Type};

/// The text of a header, after its notice.
pub fn header(chapters: &[Chapter]) -> String {
    let declarations: String = chapters.iter().flat_map(|chapter| &chapter.entries).map(declare).collect();
    format!("#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{declarations}#ifdef __cplusplus\n}}\n#endif\n")
}

/// The macros that turn each call into its twin.
pub fn per_thread_header(chapters: &[Chapter]) -> String {
    let entries = chapters.iter().flat_map(|chapter| &chapter.entries);
    let macros: String =
        entries.filter_map(|entry| Some(format!("#define {} {}\n", entry.name, entry.twin()?))).collect();
    format!(
        "// With -fgpu-default-stream=per-thread, the null stream means the calling thread's own stream.\n\
         #ifdef HIP_API_PER_THREAD_DEFAULT_STREAM\n{macros}#endif\n"
    )
}

fn declare(entry: &Entry) -> String {
    let comment: String = entry.comment.iter().map(|line| format!("// {line}\n")).collect();
    let result = match entry.exported_result() {
        ReturnType::Type(_, result) => prefix(&result),
        ReturnType::Default => "void ".into(),
    };
    let parameters: Vec<_> = entry.parameters.iter().map(parameter).collect();
    let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    let names = [entry.name.clone()].into_iter().chain(entry.twin());
    let declarations: String = names.map(|name| format!("{result}{name}({parameters});\n")).collect();
    format!("{comment}{declarations}\n")
}

fn parameter(Parameter { declaration, default }: &Parameter) -> String {
    let name = declaration.pat.to_token_stream().to_string();
    let default = default.as_ref().map(|value| format!(" __ROSEHIP_DEFAULT({value})")).unwrap_or_default();
    format!("{}{}{default}", prefix(&declaration.ty), name.trim_start_matches('_'))
}

/// What stands before a name to give it a type, as in `const char *` or `int `.
fn prefix(ty: &Type) -> String {
    let segment = match ty {
        Type::Ptr(pointer) => return pointer_to(&pointer.elem, pointer.const_token.is_some()),
        Type::Path(path) => &path.path.segments[0],
        other => panic!("{} has no spelling in C", other.to_token_stream()),
    };
    let name = segment.ident.to_string();
    // `In` and `Out` are the only generic types.
    if let PathArguments::AngleBracketed(arguments) = &segment.arguments
        && let Some(GenericArgument::Type(target)) = arguments.args.first()
    {
        return pointer_to(target, name == "In");
    }
    let name = match name.as_str() {
        "c_char" => "char",
        "c_int" => "int",
        "c_uint" => "unsigned int",
        "c_ulonglong" => "unsigned long long",
        "c_void" => "void",
        "f32" => "float",
        "u8" => "uint8_t",
        "u16" => "uint16_t",
        "u32" => "uint32_t",
        "u64" => "uint64_t",
        "usize" => "size_t",
        same => same,
    };
    format!("{name} ")
}

fn pointer_to(target: &Type, is_constant: bool) -> String {
    match (prefix(target), is_constant) {
        (target, false) => format!("{target}*"),
        (target, true) if target.ends_with('*') => format!("{target}const *"),
        (target, true) => format!("const {target}*"),
    }
}
