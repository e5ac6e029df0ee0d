//! What the importer refuses. `tests/compiler/refusals.hip` follows a few errors all the way from the source.

use super::*;
use crate::addresses::Addresses;
use inkwell::context::Context;

/// The error for a kernel with this body, if there is one.
fn refusal(declarations: &str, body: &str) -> Option<String> {
    let text = format!("{declarations} define void @kernel(ptr %p) {{ %n = load i32, ptr %p {body} ret void }}");
    let context = Context::create();
    let module = Module::parse(&context, &text);
    let variables = Variables::new(&module, Addresses::new(&module)).unwrap();
    let entry =
        Entry { name: "kernel".into(), arguments: Vec::new(), argument_bytes: 8, max_threads: 1, textures: [].into() };
    Functions::new(&module, &variables).add_kernel(&entry).err().map(|error| error.to_string())
}

#[test]
fn what_is_left_out_is_named() {
    for (declarations, body, reason) in [
        ("", "alloca i32, i32 %n", "an array whose size is known only at run time"),
        ("", "alloca i32, align 256", "can be aligned to 128 bytes, not 256"),
        ("", "alloca [131073 x i8]", "its local variables take 131073 bytes"),
        ("", "indirectbr ptr %p, [label %next] next:", "a computed goto"),
        ("", "atomicrmw add ptr %p, i32 1 monotonic, align 2", "a misaligned value"),
        ("", "atomicrmw add ptr %p, i128 1 monotonic", "this atomic operation on `i128`"),
        ("define void @f(...) { ret void }", "call void (...) @f(i32 1)", "variable arguments"),
        (
            "declare void @_Z1f1S({ i32, i32 })",
            "call void @_Z1f1S({ i32, i32 } poison)",
            "undefined device function f(S)",
        ),
    ] {
        let error = refusal(declarations, body).unwrap_or_default();
        assert!(error.starts_with("in kernel: ") && error.contains(reason), "{body}: {error}");
    }
}

#[test]
fn only_the_library_can_call_opencl() {
    let call = |name| {
        refusal(&format!("declare i32 @{name}(i32, i32, i32)"), &format!("call i32 @{name}(i32 %n, i32 0, i32 9)"))
    };
    assert_eq!(call("opencl._Z5clampiii"), None);
    assert!(call("_Z5clampiii").unwrap().contains("undefined device function clamp(int, int, int)"));
}
