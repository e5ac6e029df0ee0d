//! Leaves only the accesses that a shader can make: aligned ones, to one kind of memory each, in widths that it has.
//!
//! Vulkan has no generic pointers, and cannot cast a pointer into shared or private memory. So each of those is one array,
//! and a pointer into it is an offset. As a generic pointer, it lies in an *aperture* of addresses that no memory has.

use crate::analysis::spaces;
use crate::routines::atomic;
use crate::ssa::*;
use rosehip_image::Features;
use std::ops::RangeInclusive;

pub const SHARED_APERTURE: u64 = 1 << 56;
pub const PRIVATE_APERTURE: u64 = 2 << 56;

/// How many offsets may lie between a choice of pointers and its access.
const MOST_OFFSETS: usize = 4;

pub fn run(module: &mut Module, features: Features) {
    let chooses = |function: &Function| function.any(|inst| inst.op == Op::Select && inst.ty == Type::PTR);
    for function in module.functions.iter_mut().filter(|function| chooses(function)) {
        function.expand(by_choice);
        function.remove_dead_code();
    }
    let mut apertures = vec![(Space::Shared, SHARED_APERTURE), (Space::Private, PRIVATE_APERTURE)];
    apertures.retain(|&(space, _)| module.functions.iter().any(|function| spaces::escapes(function, space)));
    for function in &mut module.functions {
        if apertures.is_empty() {
            function.change_types(|ty| if ty == Type::PTR { Type::pointer(Space::Global) } else { ty });
        } else {
            function.expand(|b, inst| {
                (b.function.accessed_space(inst) == Some(Space::Generic))
                    .then(|| in_any_space(b, inst, &apertures).first().copied().unwrap_or(inst.args[0]))
            });
        }
        function.expand(|b, inst| inst.op.is_access().then(|| in_units(b, inst, features))?);
    }
}

/// Makes an access through `is_inside ? global : &local` on each side of a branch. A driver keeps private memory in registers
/// only if it knows every index into it, which the test of an aperture would hide.
fn by_choice(b: &mut Builder, access: &Inst) -> Option<Value> {
    (b.function.accessed_space(access)? == Space::Generic).then_some(())?;
    let base = |&pointer: &Value| (b.function[pointer].op == Op::Offset).then(|| b.function[pointer].args[0]);
    let mut path = Vec::from_iter(std::iter::successors(Some(access.args[0]), base).take(MOST_OFFSETS + 1));
    let choice = &b.function[path.pop()?];
    let (Op::Select, &[condition, yes, no]) = (&choice.op, &choice.args[..]) else { return None };
    [yes, no].iter().any(|&side| b.ty(side).points_within_block()).then_some(())?;
    let through = |b: &mut Builder, side| {
        let address = path.iter().rev().fold(side, |address, &step| b.offset(address, b.function[step].args[1]));
        at(b, access, address)
    };
    Some(b.if_else(condition, |b| through(b, yes), |b| through(b, no)).first().copied().unwrap_or(access.args[0]))
}

/// Makes the access at another address, and gives the result if there is one.
fn at(b: &mut Builder, access: &Inst, address: Value) -> Vec<Value> {
    let result = b.emit(access.op.clone(), access.ty, &[&[address], &access.args[1..]].concat());
    Vec::from_iter((access.ty != Type::VOID).then_some(result))
}

fn in_any_space(b: &mut Builder, access: &Inst, apertures: &[(Space, u64)]) -> Vec<Value> {
    let number = b.cast(Cast::PtrToInt, access.args[0], Type::I64);
    let in_space = |b: &mut Builder, space| {
        let address = b.cast(Cast::IntToPtr, number, Type::pointer(space));
        at(b, access, address)
    };
    let [(space, aperture), others @ ..] = apertures else { return in_space(b, Space::Global) };
    let high = b.lshr(number, 32);
    let is_inside = b.compare(Compare::Eq, high, aperture >> 32);
    b.if_else(is_inside, |b| in_space(b, *space), |b| in_any_space(b, access, others))
}

/// The sizes of what can be read and written in one piece.
fn units(space: Space, features: Features) -> RangeInclusive<u32> {
    match space {
        Space::Shared if features.contains(Features::ALIASED_SHARED) => 1..=8,
        Space::Shared | Space::Private => 4..=4,
        _ if features.contains(Features::NARROW_ACCESSES) => 1..=8,
        _ => 4..=8,
    }
}

fn in_units(b: &mut Builder, inst: &Inst, features: Features) -> Option<Value> {
    let address = inst.args[0];
    let space = b.ty(address).space().unwrap_or(Space::Global);
    let ty = b.function.accessed_type(inst);
    let memory = |access| Memory { space, units: units(space, features), address, access };
    match inst.op {
        Op::Load(access) if !memory(access).takes(ty) => Some(memory(access).load(b, ty)),
        Op::Store(access) if !memory(access).takes(ty) => {
            memory(access).store(b, inst.args[1]);
            Some(address)
        }
        // No other thread can see it.
        Op::Atomic(Atomic { update, .. }) if space == Space::Private => {
            let memory = memory(Access::aligned(ty.bytes()));
            let old = memory.load(b, ty);
            let new = atomic::updated(b, update, old, &inst.args[1..]);
            memory.store(b, new);
            Some(old)
        }
        _ => None,
    }
}

/// The place of one access.
struct Memory {
    space: Space,
    units: RangeInclusive<u32>,
    address: Value,
    access: Access,
}

impl Memory {
    fn takes(&self, ty: Type) -> bool {
        self.units.contains(&ty.bytes()) && self.access.align >= ty.bytes()
    }

    /// The type of the pieces of a value, and the offset and access of each.
    fn pieces(&self, ty: Type) -> (Type, impl Iterator<Item = (u64, Access)>) {
        let bytes = ty.bytes().min(self.access.align).min(*self.units.end());
        let align = |offset: u32| 1 << (self.access.align | offset).trailing_zeros();
        let offsets = (0..ty.bytes()).step_by(bytes as usize);
        (Type::integer(8 * bytes), offsets.map(move |at| (at.into(), Access { align: align(at), ..self.access })))
    }

    fn load(&self, b: &mut Builder, ty: Type) -> Value {
        let whole = Type::integer(ty.bits());
        let (piece, places) = self.pieces(ty);
        let bits = places.fold(b.constant(whole, 0), |bits, (offset, access)| {
            let address = b.offset(self.address, offset);
            let loaded = if self.units.contains(&piece.bytes()) {
                b.load(piece, address, access)
            } else {
                let (address, shift) = word_of(b, address, access);
                let word = b.load(Type::I32, address, Access { align: 4, ..access });
                let low = b.lshr(word, shift);
                b.unsigned(low, piece)
            };
            let widened = b.unsigned(loaded, whole);
            let placed = b.shl(widened, 8 * offset);
            b.or(bits, placed)
        });
        b.cast(if ty.space().is_some() { Cast::IntToPtr } else { Cast::Bits }, bits, ty)
    }

    fn store(&self, b: &mut Builder, value: Value) {
        let bits = b.cast(Cast::Bits, value, Type::integer(b.ty(value).bits()));
        let (piece, places) = self.pieces(b.ty(value));
        for (offset, access) in places {
            let address = b.offset(self.address, offset);
            let low = b.lshr(bits, 8 * offset);
            let part = b.unsigned(low, piece);
            if self.units.contains(&piece.bytes()) {
                b.store(address, part, access);
            } else if self.space == Space::Private {
                store_in_word(b, address, part, access);
            } else {
                // Other threads may write the rest of the word meanwhile. This becomes a routine that exchanges all of it.
                b.relaxed(Update::Store, piece, &[address, part]);
            }
        }
    }
}

/// The address of the word that holds a byte, and the bits below that byte.
fn word_of(b: &mut Builder, address: Value, access: Access) -> (Value, Value) {
    let number = if b.ty(address) == Type::I64 { address } else { b.cast(Cast::PtrToInt, address, Type::I64) };
    let byte = b.and(number, if access.align >= 4 { 0 } else { 3 });
    let (back, bit) = (b.negate(byte), b.shl(byte, 3));
    (b.offset(address, back), b.unsigned(bit, Type::I32))
}

fn store_in_word(b: &mut Builder, address: Value, part: Value, access: Access) {
    let (address, shift) = word_of(b, address, access);
    let access = Access { align: 4, ..access };
    let field = b.constant(Type::I32, b.ty(part).ones());
    let [field, part] = [field, b.unsigned(part, Type::I32)].map(|bits| b.shl(bits, shift));
    let (old, others) = (b.load(Type::I32, address, access), b.not(field));
    let kept = b.and(old, others);
    let new = b.or(kept, part);
    b.store(address, new, access);
}
