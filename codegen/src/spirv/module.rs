//! A module's sections, and the types, constants and variables that its functions share.

use super::images::Image;
use super::lines;
use super::shader::{self, Shader};
use crate::ssa::{Scalar, Slot, Space, Type};
use rosehip_image::Shuffles;
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, BuiltIn, Capability, Decoration, MemoryModel, Op, SourceLanguage, StorageClass};
use std::collections::BTreeSet;

pub type Id = u32;

#[derive(Default)]
pub struct Section(pub Vec<u32>);

#[derive(Default)]
pub struct Module {
    pub entry: Section,
    pub functions: Section,
    /// The built-in variables in use, and in a shader all other variables of the module.
    pub interface: Vec<Id>,
    /// One for each function.
    pub callees: Vec<Callee>,
    /// How a shuffle is written.
    pub shuffles: Shuffles,
    /// See [`Workarounds::CACHED_VOLATILES`](rosehip_image::Workarounds::CACHED_VOLATILES).
    pub caches_volatiles: bool,
    /// See [`Features::HALF`](rosehip_image::Features::HALF).
    pub has_half: bool,
    /// See [`Features::INTRINSICS`](rosehip_image::Features::INTRINSICS).
    pub has_intrinsics: bool,
    pub has_avx_512: bool,
    pub converts_halves_by_intrinsics: bool,
    /// The functions that the driver supplies, by name, and their declarations.
    pub imported: FxHashMap<String, Id>,
    pub prototypes: Section,
    pub images: Vec<Image>,
    /// There is none in a module for OpenCL.
    pub shader: Option<Shader>,
    /// See [`Features::LINES`](rosehip_image::Features::LINES).
    pub lines: Option<lines::Unit>,
    pub strings: Section,
    imports: Section,
    pub decorations: Section,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    declarations: Section,
    declared: FxHashMap<(u32, Option<Id>, Vec<u32>), Id>,
    built_ins: FxHashMap<u32, Id>,
    ids: u32,
}

/// How a function is called. Several results come back in a struct.
#[derive(Clone, Copy)]
pub struct Callee {
    pub id: Id,
    pub result: Id,
    pub has_one_result: bool,
}

/// The extended instruction set: OpenCL's, or GLSL's.
pub const MATH: Id = 1;

/// Each with the capabilities that need it.
const EXTENSIONS: [(&str, &[Capability]); 3] = [
    ("SPV_INTEL_subgroups", &[Capability::SubgroupShuffleINTEL]),
    ("SPV_KHR_shader_clock", &[Capability::ShaderClockKHR]),
    ("SPV_EXT_shader_atomic_float_add", &[Capability::AtomicFloat32AddEXT, Capability::AtomicFloat64AddEXT]),
];

impl Section {
    pub fn push(&mut self, op: Op, operands: &[u32]) {
        self.push_numbered(op as u16, operands);
    }

    pub fn push_numbered(&mut self, opcode: u16, operands: &[u32]) {
        let words = u16::try_from(operands.len() + 1).expect("an instruction has under 65,536 words");
        self.0.push(u32::from(words) << 16 | u32::from(opcode));
        self.0.extend(operands);
    }
}

pub fn text(text: &str) -> Vec<u32> {
    let bytes = [text.as_bytes(), &[0; 4]].concat();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub fn storage(space: Space) -> StorageClass {
    match space {
        Space::Private => StorageClass::Function,
        Space::Shared => StorageClass::Workgroup,
        Space::Global => StorageClass::CrossWorkgroup,
        Space::Generic => StorageClass::Generic,
    }
}

impl Module {
    pub fn id(&mut self) -> Id {
        self.ids += 1;
        MATH + self.ids
    }

    pub fn need(&mut self, capability: Capability) {
        self.need_numbered(capability as u32);
    }

    pub fn need_numbered(&mut self, capability: u32) {
        self.capabilities.insert(capability);
    }

    pub fn extend_with(&mut self, extension: &'static str) {
        self.extensions.insert(extension);
    }

    /// An extended instruction set, beside [`MATH`].
    pub fn import(&mut self, name: &str) -> Id {
        let id = self.id();
        self.imports.push(Op::ExtInstImport, &[&[id], &text(name)[..]].concat());
        id
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Op::Decorate, &[&[id, decoration as u32], operands].concat());
    }

    /// A type, or a constant of type `ty`, declared once.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = (op as u32, ty, operands.to_vec());
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.declare_anew(op, ty, operands);
        self.declared.insert(key, id);
        id
    }

    pub fn declare_anew(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        self.declarations.push(op, &[ty.as_slice(), &[id], operands].concat());
        id
    }

    fn held(&self, ty: Type) -> Type {
        if self.shader.is_some() { shader::held(ty) } else { ty }
    }

    /// The type in which a value is held.
    pub fn ty(&mut self, ty: Type) -> Id {
        self.stored_type(self.held(ty))
    }

    pub fn stored_type(&mut self, ty: Type) -> Id {
        if ty.lanes > 1 {
            if ty.lanes > 4 {
                self.need(Capability::Vector16);
            }
            let element = self.ty(ty.element());
            return self.declare(Op::TypeVector, None, &[element, ty.lanes.into()]);
        }
        match ty.scalar {
            // A shader only loads and stores them, for which each memory has its own capability.
            Scalar::I8 | Scalar::I16 if self.shader.is_some() => {}
            Scalar::I8 => self.need(Capability::Int8),
            Scalar::I16 => self.need(Capability::Int16),
            Scalar::I64 => self.need(Capability::Int64),
            Scalar::F64 => self.need(Capability::Float64),
            _ => {}
        }
        match ty.scalar {
            Scalar::Void => self.declare(Op::TypeVoid, None, &[]),
            Scalar::Bool => self.declare(Op::TypeBool, None, &[]),
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => self.declare(Op::TypeInt, None, &[ty.bits(), 0]),
            Scalar::F32 | Scalar::F64 => self.declare(Op::TypeFloat, None, &[ty.bits()]),
            Scalar::Tuple => unreachable!("its function has its type"),
            Scalar::Ptr(space) => {
                let byte = self.ty(Type::I8);
                self.pointer_to(storage(space), byte)
            }
        }
    }

    pub fn pointer_to(&mut self, storage: StorageClass, pointee: Id) -> Id {
        if storage == StorageClass::Generic {
            self.need(Capability::GenericPointer);
        }
        self.declare(Op::TypePointer, None, &[storage as u32, pointee])
    }

    pub fn array_type(&mut self, element: Type, length: u32) -> Id {
        let operands = [self.ty(element), self.constant(Type::I64, length.max(1).into())];
        self.declare(Op::TypeArray, None, &operands)
    }

    /// The same bits in every lane. The only constant pointer is null.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Id {
        let ty = self.held(ty);
        let id = Some(self.ty(ty));
        match ty.scalar {
            Scalar::Ptr(_) => self.declare(Op::ConstantNull, id, &[]),
            _ if ty.lanes > 1 && bits == 0 => self.declare(Op::ConstantNull, id, &[]),
            _ if ty.lanes > 1 => self.constant_lanes(ty, &vec![bits; ty.lanes.into()]),
            Scalar::Bool => self.declare(if bits != 0 { Op::ConstantTrue } else { Op::ConstantFalse }, id, &[]),
            _ => self.declare(Op::Constant, id, &[bits as u32, (bits >> 32) as u32][..ty.bits().div_ceil(32) as usize]),
        }
    }

    pub fn constant_lanes(&mut self, ty: Type, lanes: &[u64]) -> Id {
        let lanes: Vec<_> = lanes.iter().map(|&bits| self.constant(ty.element(), bits)).collect();
        let ty = self.ty(ty);
        self.declare(Op::ConstantComposite, Some(ty), &lanes)
    }

    /// The operands of a new variable's declaration. The second is its id.
    pub fn variable(&mut self, space: Space, slot: Slot) -> [u32; 3] {
        let element = Type::integer(slot.align * 8);
        let array = self.array_type(element, slot.bytes.div_ceil(element.bytes()));
        let operands = [self.pointer_to(storage(space), array), self.id(), storage(space) as u32];
        self.decorate(operands[1], Decoration::Alignment, &[slot.align]);
        operands
    }

    pub fn shared_variable(&mut self, slot: Slot) -> Id {
        let operands = self.variable(Space::Shared, slot);
        self.declarations.push(Op::Variable, &operands);
        operands[1]
    }

    pub fn built_in(&mut self, which: BuiltIn, ty: Type) -> Id {
        if let Some(&id) = self.built_ins.get(&(which as u32)) {
            return id;
        }
        let ty = self.ty(ty);
        let (pointer, id) = (self.pointer_to(StorageClass::Input, ty), self.id());
        self.declarations.push(Op::Variable, &[pointer, id, StorageClass::Input as u32]);
        self.decorate(id, Decoration::BuiltIn, &[which as u32]);
        if self.shader.is_none() {
            self.decorate(id, Decoration::Constant, &[]);
        }
        self.built_ins.insert(which as u32, id);
        self.interface.push(id);
        id
    }

    /// The type in which a function returns these.
    pub fn results(&mut self, types: &[Type]) -> Id {
        let ids: Vec<_> = types.iter().map(|&ty| self.ty(ty)).collect();
        match ids[..] {
            [] => self.ty(Type::VOID),
            [only] => only,
            _ => self.declare(Op::TypeStruct, None, &ids),
        }
    }

    /// The same as [`shader::environment`], for OpenCL.
    fn environment(&mut self) -> (Vec<u32>, [u32; 2]) {
        const OPENCL_C_2_0: u32 = 200_000;
        self.need(Capability::Addresses);
        self.need(Capability::Kernel);
        self.entry.push(Op::Source, &[SourceLanguage::OpenCL_C as u32, OPENCL_C_2_0]);
        (text("OpenCL.std"), [AddressingModel::Physical64 as u32, MemoryModel::OpenCL as u32])
    }

    pub fn finish(mut self) -> Vec<u8> {
        let (math, model) = if self.shader.is_some() { shader::environment(&mut self) } else { self.environment() };
        let bound = self.id();
        let has = |capability: Capability| self.capabilities.contains(&(capability as u32));
        let minor = match () {
            () if has(Capability::Shader) => 5,
            () if has(Capability::GroupNonUniformShuffle) => 3,
            () => u32::from(has(Capability::SubgroupDispatch)),
        };
        let version = 1 << 16 | minor << 8;
        let mut head = Section(vec![spirv::MAGIC_NUMBER, version, 0, bound, 0]);
        self.capabilities.iter().for_each(|&capability| head.push(Op::Capability, &[capability]));
        let implied = EXTENSIONS.into_iter().filter(|(_, capabilities)| capabilities.iter().copied().any(has));
        for extension in implied.map(|(extension, _)| extension).chain(self.extensions.iter().copied()) {
            head.push(Op::Extension, &text(extension));
        }
        head.push(Op::ExtInstImport, &[&[MATH], &math[..]].concat());
        head.0.append(&mut self.imports.0);
        head.push(Op::MemoryModel, &model);
        let sections =
            [head, self.entry, self.strings, self.decorations, self.declarations, self.prototypes, self.functions];
        sections.iter().flat_map(|section| &section.0).flat_map(|word| word.to_le_bytes()).collect()
    }
}
