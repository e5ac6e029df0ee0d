//! Tells the driver which line of the source each instruction comes from, for debuggers and profilers.
//!
//! Drivers pass over an `OpLine` that lies in no scope of `OpenCL.DebugInfo.100`. So a function gets such a scope for each file.

use super::function::Writer;
use super::module::{Id, Module, text};
use crate::ssa::{Function, Location, Type};
use spirv::{Op, SourceLanguage};

const COMPILATION_UNIT: u32 = 1;
const TYPE_FUNCTION: u32 = 8;
const FUNCTION: u32 = 20;
const LEXICAL_BLOCK: u32 = 21;
const SCOPE: u32 = 23;
const SOURCE: u32 = 35;
const VERSION: u32 = 1 << 16;
const DWARF_VERSION: u32 = 4;
const IS_DEFINITION: u32 = 1 << 3;
const IS_OPTIMISED: u32 = 1 << 13;

/// A damaged image could hold a name that is too long for an instruction.
const LONGEST_PATH: usize = 4096;

/// A module's part.
pub struct Unit {
    /// The instruction set, and the compilation unit, once a function has lines.
    ids: Option<(Id, Id)>,
    /// What the entry point is called.
    name: String,
}

/// A function's part.
pub struct Lines {
    set: Id,
    /// For each file, its name and its scope.
    files: Vec<[Id; 2]>,
    /// An instruction with no line gets the last one, since LLVM refuses a call that has none.
    last: Location,
    is_in_force: bool,
}

impl Unit {
    pub fn new(name: String) -> Self {
        Self { ids: None, name }
    }
}

fn string(module: &mut Module, string: &str) -> Id {
    let id = module.id();
    let string = &string[..string.floor_char_boundary(LONGEST_PATH)];
    module.strings.push(Op::String, &[&[id], &text(string)[..]].concat());
    id
}

fn describe(module: &mut Module, set: Id, instruction: u32, operands: &[u32]) -> Id {
    let void = module.ty(Type::VOID);
    module.declare(Op::ExtInst, Some(void), &[&[set, instruction], operands].concat())
}

impl Lines {
    /// There are none unless the target wants them, and the function was built with `-g`.
    pub fn new(module: &mut Module, function: &Function, place: usize) -> Option<Self> {
        let Unit { ids, name } = module.lines.as_ref()?;
        let first = function.values().find_map(|value| function.locations.get(value))?;
        let (ids, name) = (*ids, if place == 0 { name.clone() } else { format!("{name}.{place}") });
        let set = ids.map_or_else(|| module.import("OpenCL.DebugInfo.100"), |(set, _)| set);
        let names: Vec<_> = function.locations.files.iter().map(|file| string(module, file)).collect();
        let sources: Vec<_> = names.iter().map(|&name| describe(module, set, SOURCE, &[name])).collect();
        let source = sources[first.file as usize];
        let operands = [VERSION, DWARF_VERSION, source, SourceLanguage::OpenCL_C as u32];
        let unit = ids.map_or_else(|| describe(module, set, COMPILATION_UNIT, &operands), |(_, unit)| unit);
        module.lines.as_mut()?.ids = Some((set, unit));

        let (name, void, id) = (string(module, &name), module.ty(Type::VOID), module.callees[place].id);
        let ty = describe(module, set, TYPE_FUNCTION, &[0, void]);
        let operands = [name, ty, source, first.line, 0, unit, name, IS_DEFINITION | IS_OPTIMISED, first.line, id];
        let whole = describe(module, set, FUNCTION, &operands);
        let scope = |(name, source)| [name, describe(module, set, LEXICAL_BLOCK, &[source, first.line, 0, whole])];
        Some(Self { set, files: names.into_iter().zip(sources).map(scope).collect(), last: first, is_in_force: false })
    }

    /// A line does not reach beyond its block.
    pub fn end_block(&mut self) {
        self.is_in_force = false;
    }
}

impl Writer<'_> {
    /// Says where the next instruction comes from.
    pub fn locate(&mut self, location: Option<Location>) {
        let Some(lines) = &mut self.lines else { return };
        let (own, last) = (location.unwrap_or(lines.last), lines.last);
        let was_in_force = std::mem::replace(&mut lines.is_in_force, true);
        let (set, [file, scope]) = (lines.set, lines.files[own.file as usize]);
        lines.last = own;
        if !was_in_force || own.file != last.file {
            self.make(Op::ExtInst, Type::VOID, &[set, SCOPE, scope]);
        }
        if !was_in_force || own != last {
            self.push(Op::Line, &[file, own.line, 0]);
        }
    }
}
