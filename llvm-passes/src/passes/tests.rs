//! Each pass on a small module. The programs in `tests/compiler` check the results on devices.

use super::*;
use inkwell::context::Context;

/// The module's definitions after `pass`.
fn after(text: &str, pass: impl FnOnce(&mut Program<'_>) -> Result<(), Error>) -> String {
    let context = Context::create();
    let mut program = Program::new(Module::parse(&context, text), Path::new(""));
    pass(&mut program).unwrap();
    program.module.verify().unwrap();
    let is_noise =
        |line: &&str| line.is_empty() || [";", "source_filename"].iter().any(|start| line.starts_with(start));
    let text = program.module.to_string();
    let lines = text.lines().filter(|line| !is_noise(line)).map(|line| line.split(';').next().unwrap().trim_end());
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn retarget_reads_the_warp_width() {
    let context = Context::create();
    let width = |text| {
        let mut program = Program::new(Module::parse(&context, text), Path::new(""));
        retarget::run(&mut program).map(|()| program.warp_size).map_err(|error| error.to_string())
    };
    assert_eq!(width(""), Ok(32));
    assert_eq!(width("declare void @__rosehip_warps_of_64()"), Ok(64));
    let mixed = width("declare void @__rosehip_warps_of_64() declare void @__rosehip_warps_of_32()");
    assert!(mixed.unwrap_err().contains("-mwavefrontsize64"));
}

#[test]
fn symbols_keep_what_the_host_can_name() {
    let text = "
        @llvm.used = appending addrspace(1) global [1 x ptr] [ptr @unused]
        @llvm.compiler.used = appending addrspace(1) global [1 x ptr addrspace(4)]
            [ptr addrspace(4) addrspacecast (ptr addrspace(1) @host_only to ptr addrspace(4))]
        @host_only = internal addrspace(1) global i32 9
        @vtable = linkonce_odr addrspace(1) constant i32 0
        @ints = external addrspace(3) global [0 x i32]
        @floats = external addrspace(3) global [0 x float]
        define void @unused() { ret void }
        define weak_odr spir_kernel void @kernel() {
            store i32 1, ptr addrspace(3) @ints
            store float 2.0, ptr addrspace(3) @floats
            ret void
        }";
    insta::assert_snapshot!(after(text, symbols::run));
}

#[test]
fn kernels_read_their_arguments_from_memory() {
    let text = "
        define spir_kernel void @kernel(i1 %flag, ptr addrspace(1) %out, ptr addrspace(2) byref([3 x i8]) align 32 %bytes) {
            %slot = alloca ptr addrspace(4)
            store ptr addrspace(1) %out, ptr %slot
            ret void
        }";
    insta::assert_snapshot!(after(text, kernels::run));
}

#[test]
fn intrinsics_go_to_the_library_if_it_has_them() {
    let text = "
        define i1 @f(i1 %vote, ptr %p) {
            %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
            %pc = call i64 @llvm.amdgcn.s.getpc()
            %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
            ret i1 %shared
        }";
    let pass = |program: &mut Program<'_>| {
        amdgcn::redirect(&program.module, |name| !name.contains("getpc"));
        Ok(())
    };
    insta::assert_snapshot!(after(text, pass));
}

#[test]
fn calls_are_direct_and_barriers_are_fences() {
    let text = "
        declare void @__rosehip_barrier()
        declare i32 @__rosehip_warp_size()
        define internal spir_func void @helper() noinline optnone { ret void }
        define i32 @f() {
            call spir_func addrspace(4) void addrspacecast (ptr @helper to ptr addrspace(4))()
            call void @__rosehip_barrier()
            %size = call i32 @__rosehip_warp_size()
            ret i32 %size
        }";
    insta::assert_snapshot!(after(text, calls::run));
}

#[test]
fn an_indirect_call_chooses_among_the_functions_that_fit() {
    let text = "
        @table = global [2 x ptr] [ptr @fits, ptr @other_type]
        declare i32 @fits(i32)
        declare i32 @other_type(i64)
        declare i32 @never_taken(i32)
        define i32 @f(ptr %target) {
            %result = call i32 %target(i32 1)
            ret i32 %result
        }";
    let pass = |program: &mut Program<'_>| {
        assert_eq!(indirect_calls::replace(&program.module).len(), 1);
        Ok(())
    };
    insta::assert_snapshot!(after(text, pass));
}

#[test]
fn a_virtual_call_reaches_only_its_slot() {
    let text = r#"
        @vtable = constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @first, ptr @second] }, !type !0
        declare void @first()
        declare void @second()
        define void @f(ptr addrspace(1) %object) {
            %vtable = load ptr addrspace(1), ptr addrspace(1) %object
            %slot = getelementptr ptr, ptr addrspace(1) %vtable, i64 1
            %target = load ptr addrspace(1), ptr addrspace(1) %slot
            call addrspace(1) void %target()
            ret void
        }
        !0 = !{i64 16, !"Class"}"#;
    let pass = |program: &mut Program<'_>| {
        virtual_calls::run(program).map(|()| drop(indirect_calls::replace(&program.module)))
    };
    let result = after(text, pass);
    assert!(result.contains("call void @second()") && !result.contains("call void @first()"), "{result}");
}

#[test]
fn printf_copies_only_text_and_needs_no_double_for_a_float() {
    let text = r#"
        @format = constant [9 x i8] c"%s %p %f\00"
        declare i32 @printf(ptr, ...)
        define void @f(ptr %text, float %x) {
            %wide = fpext float %x to double
            call i32 (ptr, ...) @printf(ptr @format, ptr %text, ptr %text, double %wide)
            ret void
        }"#;
    insta::assert_snapshot!(after(text, |program| printf::replace(&program.module).map(|found| assert!(found))));
}

#[test]
fn the_result_of_printf_comes_from_its_record() {
    let text = r#"
        @format = constant [3 x i8] c"%d\00"
        declare i32 @printf(ptr, ...)
        define i32 @f(i32 %n) {
            %length = call i32 (ptr, ...) @printf(ptr @format, i32 %n)
            ret i32 %length
        }"#;
    insta::assert_snapshot!(after(text, |program| printf::replace(&program.module).map(drop)));
}

#[test]
fn origins_mark_only_what_may_be_refused() {
    let text = "
        declare void @undefined()
        define void @defined() { ret void }
        define void @f(ptr %target, i32 %n) {
            %fixed = alloca i32
            %sized = alloca i32, i32 %n
            call void @defined()
            call void @undefined()
            call void %target()
            ret void
        }";
    insta::assert_snapshot!(after(text, origins::run));
}

#[test]
fn the_library_gives_only_what_is_called_and_not_defined() {
    let text = "
        declare float @wanted(float)
        declare float @_Z3sinf(float)
        define internal float @own(float %x) { ret float %x }
        define float @f(float %x) {
            %a = call float @wanted(float %x)
            %b = call float @own(float %a)
            %c = call float @_Z3sinf(float %b)
            ret float %c
        }";
    let library = "
        declare float @_Z3sinf(float)
        define float @own(float %x) { ret float 1.0 }
        define float @unused(float %x) { ret float 2.0 }
        define float @wanted(float %x) {
            %sine = call float @_Z3sinf(float %x)
            ret float %sine
        }";
    let pass =
        |program: &mut Program<'_>| library::link(&program.module, Module::parse(program.module.context, library));
    insta::assert_snapshot!(after(text, pass));
}

#[test]
fn inlining_leaves_one_function() {
    let text = "
        define internal i32 @twice(i32 %n) alwaysinline {
            %slot = alloca i32
            store i32 %n, ptr %slot
            %again = load i32, ptr %slot
            %sum = add i32 %n, %again
            ret i32 %sum
        }
        define i32 @f(i32 %n) {
            %result = call i32 @twice(i32 %n)
            ret i32 %result
        }";
    insta::assert_snapshot!(after(text, optimise::inline));
}

#[test]
fn recursion_becomes_a_machine_and_a_stub() {
    let text = "
        define internal i32 @sum(i32 %n) {
            %done = icmp eq i32 %n, 0
            br i1 %done, label %none, label %more
        none:
            ret i32 0
        more:
            %less = sub i32 %n, 1
            %rest = call i32 @sum(i32 %less)
            %total = add i32 %rest, %n
            ret i32 %total
        }";
    let pass = |program: &mut Program<'_>| {
        let module = &program.module;
        recursion::replace(module, &call_graph::CallGraph::new(module).cycles()[0])?;
        assert!(call_graph::CallGraph::new(module).cycles().is_empty());
        module.run("function(sroa,early-cse,simplifycfg)")
    };
    insta::assert_snapshot!(after(text, pass));
}

#[test]
fn optimising_keeps_a_counter_narrow_and_a_loop_whole() {
    let text = r#"
        target datalayout = "n8:16:32:64"
        define void @f(ptr noalias %out, ptr noalias %scale, i32 %n, i1 %stores) {
        entry:
            br label %loop
        loop:
            %i = phi i32 [0, %entry], [%next, %latch]
            %factor = load i32, ptr %scale
            br i1 %stores, label %store, label %latch
        store:
            %index = sext i32 %i to i64
            %address = getelementptr i32, ptr %out, i64 %index
            store i32 %factor, ptr %address
            br label %latch
        latch:
            %next = add nsw i32 %i, 1
            %more = icmp slt i32 %next, %n
            br i1 %more, label %loop, label %end
        end:
            ret void
        }"#;
    insta::assert_snapshot!(after(text, optimise::run));
}

#[test]
fn the_canonical_form_has_no_switch() {
    let text = "
        declare i1 @again()
        define void @f(i32 %n) {
            switch i32 %n, label %end [i32 1, label %first i32 5, label %second]
        first:
            br label %second
        second:
            %more = call i1 @again()
            br i1 %more, label %first, label %end
        end:
            ret void
        }";
    insta::assert_snapshot!(after(text, optimise::canonicalise));
}

#[test]
fn an_error_before_inlining_names_the_kernel() {
    let text = "
        define void @takes_none() { ret void }
        define spir_kernel void @_Z6kernelv() {
            call void @takes_none(i32 1)
            ret void
        }";
    let context = Context::create();
    let mut program = Program::new(Module::parse(&context, text), Path::new(""));
    let error = kernels::run(&mut program).and_then(|()| calls::run(&mut program)).unwrap_err();
    assert_eq!(error.to_string(), "in kernel(): takes_none is called as `void (i32)`, but defined as `void ()`");
}

/// Whether a function with these attributes and this body is still called after inlining.
fn is_called(attributes: &str, body: &str, kernel: &str) -> bool {
    let text = format!(
        "@cells = internal addrspace(3) global i32 undef
        declare void @__rosehip_barrier()
        declare void @undefined()
        define internal i32 @helper(ptr %p, i32 %n0) {attributes} {{ {body} ret i32 %n0 }}
        define void @kernel(ptr %p, i32 %n) {{ {kernel} ret void }}"
    );
    after(&text, optimise::inline).contains("@helper")
}

const ONE_CALL: &str = "call i32 @helper(ptr %p, i32 %n)";

#[test]
fn only_what_demands_nothing_is_called() {
    let write = "store i32 1, ptr %p";
    assert!(is_called("noinline", write, ONE_CALL) && is_called("cold", write, ONE_CALL));
    assert!(is_called("noinline", "atomicrmw add ptr %p, i32 1 monotonic", ONE_CALL));
    assert!(!is_called("", write, ONE_CALL));
    for body in [
        "call void @__rosehip_barrier()",
        "call void @undefined()",
        "fence seq_cst",
        "store volatile i32 1, ptr %p",
        "store i32 1, ptr addrspace(3) @cells",
        "%old = atomicrmw add ptr %p, i32 1 monotonic store i32 %old, ptr %p",
    ] {
        assert!(!is_called("noinline", body, ONE_CALL), "{body}");
    }
    let on_shared = "call i32 @helper(ptr addrspacecast (ptr addrspace(3) @cells to ptr), i32 %n)";
    assert!(!is_called("noinline", write, on_shared));
    assert!(is_called("noinline", "load i32, ptr %p", on_shared));
}

#[test]
fn a_long_function_is_called_if_a_kernel_would_have_many_copies() {
    let step = |at| format!("%at{at} = getelementptr i32, ptr %p, i32 {at} store i32 %n0, ptr %at{at} ");
    let body: String = (0..500).map(step).collect();
    assert!(!is_called("", &body, ONE_CALL));
    assert!(is_called("", &body, &[ONE_CALL; 8].join(" ")));
    assert!(!is_called("alwaysinline", &body, &[ONE_CALL; 8].join(" ")));
}

#[test]
fn a_call_tree_that_must_be_inlined_is_refused_before_it_is() {
    let level =
        |at: u32| format!("define internal void @f{at}() {{ call void @f{0}() call void @f{0}() ret void }}", at - 1);
    let text = format!(
        "declare void @__rosehip_barrier()
        define internal void @f0() {{ {} ret void }} {}
        define void @kernel() {{ call void @f30() ret void }}",
        "call void @__rosehip_barrier() ".repeat(1000),
        Vec::from_iter((1..=30).map(level)).join(" ")
    );
    let context = Context::create();
    let error = optimise::inline(&mut Program::new(Module::parse(&context, &text), Path::new(""))).unwrap_err();
    assert!(error.to_string().contains("it has more than 1000000 instructions"), "{error}");
}

#[test]
fn only_a_handle_among_the_arguments_is_listed() {
    let text = "
        declare i32 @__rosehip_texture_modes(ptr addrspace(4))
        define void @kernel(ptr addrspace(2) %arguments) {
            %member = getelementptr i8, ptr addrspace(2) %arguments, i64 24
            %passed = load ptr addrspace(4), ptr addrspace(2) %member
            %known = call i32 @__rosehip_texture_modes(ptr addrspace(4) %passed)
            %loaded = load ptr addrspace(4), ptr addrspace(4) %passed
            %unknown = call i32 @__rosehip_texture_modes(ptr addrspace(4) %loaded)
            ret void
        }";
    let text = after(text, |program| {
        let (name, arguments, textures) = ("kernel".into(), Vec::new(), [].into());
        program.entries.push(Entry { name, arguments, argument_bytes: 32, max_threads: 1, textures });
        textures::run(program)?;
        assert_eq!(program.entries[0].textures, [24].into());
        Ok(())
    });
    assert_eq!((text.matches("load i32").count(), text.contains("texture_modes")), (2, false));
}
