//! Modules: reading, linking, their contents, their data layout, and LLVM's own passes.

use super::*;
use crate::Error;
use inkwell::context::Context;
use inkwell::llvm_sys::{core::*, prelude::*, target::*};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetTriple};
use std::ffi::CString;
use std::iter::successors;
use std::path::Path;

pub struct Module<'c> {
    pub context: &'c Context,
    inner: inkwell::module::Module<'c>,
}

const TRIPLE: &str = "spirv64-unknown-unknown";

/// Settings that LLVM takes only as process-wide options.
const OPTIONS: [&std::ffi::CStr; 7] = [
    c"rosehip",
    // A wider counter would double its vectors.
    c"-indvars-widen-indvars=false",
    // Vectorising multiplies the size of code, so a long unrolled loop is slow to build and overflows a CPU's caches.
    c"-pragma-unroll-threshold=400",
    // AMD's figure. An array that only unrolled loops index can lie in registers.
    c"-unroll-threshold=300",
    // From `k < n`, unlike `k != n`, a driver can tell that a counter does not wrap, and keep it as wide as an address.
    c"-disable-lftr",
    c"-expand-div-rem-bits=64",
    c"-expand-fp-convert-bits=64",
];

fn unreadable(path: &Path, reason: impl ToString) -> Error {
    Error::Unreadable { path: path.into(), reason: reason.to_string() }
}

fn symbol(name: &str) -> CString {
    CString::new(name).expect("no symbol that is looked up holds a null")
}

impl<'c> Module<'c> {
    pub fn read(context: &'c Context, path: &Path) -> Result<Self, Error> {
        let inner = inkwell::module::Module::parse_bitcode_from_path(path, context);
        Ok(Self { context, inner: inner.map_err(|reason| unreadable(path, reason))? })
    }

    /// Reads each function's body only when something links it.
    pub fn read_lazily(context: &'c Context, path: &Path) -> Result<Self, Error> {
        let buffer = MemoryBuffer::create_from_file(path).map_err(|reason| unreadable(path, reason))?;
        // The module takes the buffer.
        let (buffer, mut raw) = (std::mem::ManuallyDrop::new(buffer), std::ptr::null_mut());
        match llvm!(inkwell::llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2(
            context.raw(),
            buffer.as_mut_ptr(),
            &mut raw
        )) {
            0 => Ok(Self { context, inner: llvm!(inkwell::module::Module::new(raw)) }),
            _ => Err(unreadable(path, "it is not LLVM bitcode")),
        }
    }

    #[cfg(test)]
    pub fn parse(context: &'c Context, text: &str) -> Self {
        let buffer = MemoryBuffer::create_from_memory_range_copy(&[text.as_bytes(), b"\0"].concat(), "test");
        Self { context, inner: context.create_module_from_ir(buffer).unwrap() }
    }

    fn raw(&self) -> LLVMModuleRef {
        self.inner.as_mut_ptr()
    }

    pub fn target_spirv(&self) {
        self.inner.set_triple(&TargetTriple::create(TRIPLE));
    }

    pub fn link(&self, other: Self) -> Result<(), Error> {
        other.inner.set_triple(&self.inner.get_triple());
        other.inner.set_data_layout(&self.inner.get_data_layout());
        self.inner.link_in_module(other.inner).map_err(|reason| Error::Internal(reason.to_string()))
    }

    pub fn verify(&self) -> Result<(), Error> {
        self.inner.verify().map_err(|reason| Error::Internal(reason.to_string()))
    }

    /// Runs a pipeline in the syntax of `opt -passes`.
    pub fn run(&self, pipeline: &str) -> Result<(), Error> {
        static START: std::sync::Once = std::sync::Once::new();
        START.call_once(|| {
            Target::initialize_all(&InitializationConfig::default());
            let options = OPTIONS.map(|option| option.as_ptr());
            llvm!(inkwell::llvm_sys::support::LLVMParseCommandLineOptions(
                options.len() as i32,
                options.as_ptr(),
                c"".as_ptr()
            ));
        });
        let triple = TargetTriple::create(TRIPLE);
        let target = Target::from_triple(&triple).map_err(|reason| Error::Internal(reason.to_string()))?;
        let machine =
            target.create_target_machine(&triple, "", "", Default::default(), RelocMode::Default, CodeModel::Default);
        let machine = machine.ok_or_else(|| Error::Internal(format!("LLVM has no target {TRIPLE}")))?;
        self.inner
            .run_passes(pipeline, &machine, PassBuilderOptions::create())
            .map_err(|reason| Error::Internal(reason.to_string()))
    }

    pub fn functions(&self) -> Vec<Value<'c>> {
        successors(Value::optional(llvm!(LLVMGetFirstFunction(self.raw()))), |one| {
            Value::optional(llvm!(LLVMGetNextFunction(one.0)))
        })
        .collect()
    }

    pub fn variables(&self) -> Vec<Value<'c>> {
        successors(Value::optional(llvm!(LLVMGetFirstGlobal(self.raw()))), |one| {
            Value::optional(llvm!(LLVMGetNextGlobal(one.0)))
        })
        .collect()
    }

    /// Every call instruction, with what it calls.
    pub fn calls(&self) -> Vec<(Value<'c>, Value<'c>)> {
        let instructions = self.functions().into_iter().flat_map(Value::instructions);
        instructions.filter_map(|call| Some((call, call.callee()?))).collect()
    }

    pub fn function(&self, name: &str) -> Option<Value<'c>> {
        Value::optional(llvm!(LLVMGetNamedFunctionWithLength(self.raw(), name.as_ptr().cast(), name.len())))
    }

    pub fn variable(&self, name: &str) -> Option<Value<'c>> {
        Value::optional(llvm!(LLVMGetNamedGlobalWithLength(self.raw(), name.as_ptr().cast(), name.len())))
    }

    /// A new function. LLVM changes its name if that is taken.
    pub fn add_function(&self, name: &str, signature: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMAddFunction(self.raw(), symbol(name).as_ptr(), signature.0)))
    }

    /// Calls the function of this name, which is declared if it is not yet.
    pub fn call(&self, at: &Editor<'c>, name: &str, result: Type<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let signature = || result.function(&arguments.iter().map(|value| value.ty()).collect::<Vec<_>>());
        at.call(self.function(name).unwrap_or_else(|| self.add_function(name, signature())), arguments)
    }

    pub fn void(&self) -> Type<'c> {
        Type::new(llvm!(LLVMVoidTypeInContext(self.context.raw())))
    }

    pub fn integer(&self, bits: u32) -> Type<'c> {
        Type::new(llvm!(LLVMIntTypeInContext(self.context.raw(), bits)))
    }

    /// The floating-point type of 16, 32 or 64 bits.
    pub fn real(&self, bits: u32) -> Type<'c> {
        Type::new(match bits {
            16 => llvm!(LLVMHalfTypeInContext(self.context.raw())),
            32 => llvm!(LLVMFloatTypeInContext(self.context.raw())),
            _ => llvm!(LLVMDoubleTypeInContext(self.context.raw())),
        })
    }

    pub fn pointer(&self, space: u32) -> Type<'c> {
        Type::new(llvm!(LLVMPointerTypeInContext(self.context.raw(), space)))
    }

    fn layout(&self) -> LLVMTargetDataRef {
        llvm!(LLVMGetModuleDataLayout(self.raw()))
    }

    /// The distance between two values of a type in an array.
    pub fn size_of(&self, ty: Type<'c>) -> u64 {
        llvm!(LLVMABISizeOfType(self.layout(), ty.0))
    }

    pub fn bits_of(&self, ty: Type<'c>) -> u32 {
        llvm!(LLVMSizeOfTypeInBits(self.layout(), ty.0)) as u32
    }

    pub fn align_of(&self, ty: Type<'c>) -> u32 {
        llvm!(LLVMABIAlignmentOfType(self.layout(), ty.0))
    }

    /// Where a member lies in an aggregate or a vector.
    pub fn offset_of(&self, ty: Type<'c>, member: u64) -> u64 {
        match ty.kind() {
            TypeKind::LLVMStructTypeKind => llvm!(LLVMOffsetOfElement(self.layout(), ty.0, member as u32)),
            _ => self.size_of(ty.member(0)) * member,
        }
    }

    /// The bytes that a `getelementptr` adds: a constant, and each index that is not one with its factor.
    pub fn offset_terms(&self, gep: Value<'c>) -> (u64, Vec<(Value<'c>, u64)>) {
        let (mut constant, mut terms) = (0u64, Vec::new());
        let mut ty = gep.indexed_type().array(0);
        for index in gep.operands().into_iter().skip(1) {
            let spare = 64u32.saturating_sub(self.bits_of(index.ty()));
            let known = index.integer().map(|bits| ((bits << spare) as i64 >> spare) as u64);
            match known {
                Some(member) if ty.kind() == TypeKind::LLVMStructTypeKind => {
                    constant = constant.wrapping_add(self.offset_of(ty, member))
                }
                Some(count) => constant = constant.wrapping_add(count.wrapping_mul(self.offset_of(ty, 1))),
                None => terms.push((index, self.offset_of(ty, 1))),
            }
            ty = ty.member(known.unwrap_or(0));
        }
        (constant, terms)
    }
}

impl std::fmt::Display for Module<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.inner.print_to_string().to_string_lossy())
    }
}
