//! Addresses, loads, stores, atomics, and the copying and filling of memory.

use super::integers::Int;
use super::{Importer, Lowered, Parts, unsupported};
use crate::ir::{self, AtomicOp, Opcode, Ordering};
use rosehip_codegen::ssa::*;

/// The most accesses that a copy or fill of constant size is written out as. A longer one is a loop.
const UNROLLED_ACCESSES: u64 = 64;
/// That of a GPU's widest access.
const WIDEST_ALIGNMENT: u32 = 16;

/// An access at `offset` from an address with the given alignment.
fn access_at(access: Access, offset: u64, bytes: u32) -> Access {
    let most = if offset == 0 { WIDEST_ALIGNMENT } else { bytes.min(1 << offset.trailing_zeros().min(3)) };
    Access { align: access.align.min(most), ..access }
}

/// The offsets and types of the accesses that cover an integer. One that stands for three elements, as that of a `uchar3`
/// does, has an access for each, so that the block form sees a row.
fn pieces(bits: u32) -> impl Iterator<Item = (u32, Type)> {
    let (bytes, mut offset) = (bits.div_ceil(8), 0);
    let widest = if matches!(bytes, 3 | 6 | 12) { bytes / 3 } else { 8 };
    std::iter::from_fn(move || {
        let size = 1 << (bytes - offset).min(widest).checked_ilog2()?;
        offset += size;
        Some((offset - size, Type::integer(size * 8)))
    })
}

impl<'c> Importer<'_, 'c> {
    pub fn memory(&mut self, inst: ir::Value<'c>, opcode: Opcode) -> Lowered<Parts> {
        match opcode {
            Opcode::LLVMAlloca => {
                let count = inst
                    .operand(0)
                    .integer()
                    .ok_or("an array whose size is known only at run time is not supported")?;
                let slot = self.slot(inst.allocated_type(), count, inst.alignment())?;
                Ok(vec![self.b.private(slot, Type::PTR)])
            }
            Opcode::LLVMGetElementPtr => {
                let (mut address, (constant, terms)) = (self.scalar(inst.operand(0))?, self.module.offset_terms(inst));
                for (index, factor) in terms {
                    let index = self.index(index)?;
                    let bytes = self.b.mul(index, factor);
                    address = self.b.offset(address, bytes);
                }
                Ok(vec![self.b.offset(address, constant)])
            }
            Opcode::LLVMFence => {
                if inst.has_scope("singlethread") {
                    self.b.effect(Op::Clobber);
                } else if !inst.has_scope(ir::OPTIMISER_SCOPE) {
                    self.b.effect(Op::Fence(order(inst.ordering()), scope(inst)));
                }
                Ok(Vec::new())
            }
            _ if inst.ordering() != Ordering::LLVMAtomicOrderingNotAtomic => self.atomic(inst, opcode),
            _ => {
                let access = Access { align: inst.alignment(), volatile: inst.is_volatile() };
                if opcode == Opcode::LLVMLoad {
                    let address = self.scalar(inst.operand(0))?;
                    return self.load(inst.ty(), address, 0, access);
                }
                let (parts, address) = (self.parts(inst.operand(0))?, self.scalar(inst.operand(1))?);
                self.store(inst.operand(0).ty(), address, 0, access, &parts).map(|()| Vec::new())
            }
        }
    }

    /// The members of an aggregate or a vector, with their offsets.
    fn members(&self, ty: ir::Type<'c>) -> Lowered<Option<Vec<(ir::Type<'c>, u64)>>> {
        if ty.is_vector() && u64::from(self.module.bits_of(ty.scalar())) != self.module.size_of(ty.scalar()) * 8 {
            return Err(format!("a `{ty}` in memory is not supported"));
        }
        Ok(ty.members().map(|count| (0..count).map(|at| (ty.member(at), self.module.offset_of(ty, at))).collect()))
    }

    fn load(&mut self, ty: ir::Type<'c>, base: Value, offset: u64, access: Access) -> Lowered<Parts> {
        if let Some(members) = self.members(ty)? {
            let loaded = members.into_iter().map(|(ty, inner)| self.load(ty, base, offset + inner, access));
            return Ok(loaded.collect::<Lowered<Vec<_>>>()?.concat());
        }
        let part_type = self.part_types(ty)?[0];
        let b = &mut self.b;
        let load = |b: &mut Builder, ty: Type, offset| {
            let address = b.offset(base, offset);
            b.load(ty, address, access_at(access, offset, ty.bytes()))
        };
        let Some(bits) = ty.integer_bits() else { return Ok(vec![load(b, part_type, offset)]) };
        let piece = |(start, ty): (u32, Type)| {
            let loaded = load(b, ty, offset + u64::from(start));
            Int::of(b, loaded).resize(b, bits, false).with(b, Binary::Shl, (start * 8).into())
        };
        let loaded: Vec<_> = pieces(bits).map(piece).collect();
        Ok(loaded.into_iter().reduce(|all, piece| all.binary(b, Binary::Or, &piece)).expect("it has a byte").parts(b))
    }

    fn store(
        &mut self,
        ty: ir::Type<'c>,
        base: Value,
        offset: u64,
        access: Access,
        mut parts: &[Value],
    ) -> Lowered<()> {
        if let Some(members) = self.members(ty)? {
            for (ty, inner) in members {
                let own;
                (own, parts) = parts.split_at(self.part_types(ty)?.len());
                self.store(ty, base, offset + inner, access, own)?;
            }
            return Ok(());
        }
        let store = |b: &mut Builder, value, offset| {
            let address = b.offset(base, offset);
            b.store(address, value, access_at(access, offset, b.ty(value).bytes()));
        };
        if ty.integer_bits().is_none() && ty.space().is_none() {
            store(&mut self.b, parts[0], offset);
            return Ok(());
        }
        let (int, b) = (self.int(ty, parts), &mut self.b);
        for (start, ty) in pieces(int.bits) {
            let piece = int.with(b, Binary::LShr, (start * 8).into()).resize(b, ty.bits(), false).low();
            store(b, piece, offset + u64::from(start));
        }
        Ok(())
    }

    fn atomic(&mut self, inst: ir::Value<'c>, opcode: Opcode) -> Lowered<Parts> {
        let operands = inst.operands();
        let (update, address, values) = match opcode {
            Opcode::LLVMLoad => (Update::Load, operands[0], vec![]),
            Opcode::LLVMStore => (Update::Store, operands[1], vec![operands[0]]),
            Opcode::LLVMAtomicCmpXchg => (Update::CompareExchange, operands[0], vec![operands[2], operands[1]]),
            _ if reads_clock(operands[0]) => (Update::Clock, operands[0], vec![operands[1]]),
            _ => (update(inst.atomic_op()).ok_or_else(|| unsupported(inst))?, operands[0], vec![operands[1]]),
        };
        let ty = values.first().map_or(inst.ty(), |value| value.ty());
        let is_arithmetic = matches!(update, Update::FAdd | Update::FSub | Update::FMin | Update::FMax);
        let (own_type, bytes) = (self.part_types(ty)?, self.module.size_of(ty));
        let own_type = match own_type[..] {
            [own] if own.is_float() || !is_arithmetic => own,
            _ => return Err(format!("this atomic operation on `{ty}` is not supported")),
        };
        if u64::from(inst.alignment()) < bytes {
            return Err("an atomic operation on a misaligned value is not supported".into());
        }

        let carried = if is_arithmetic { own_type } else { Type::integer(own_type.bits()) };
        let [there, back] = if ty.space().is_some() { [Cast::PtrToInt, Cast::IntToPtr] } else { [Cast::Bits; 2] };
        let mut args = vec![self.scalar(address)?];
        for value in values {
            let value = self.scalar(value)?;
            args.push(self.b.cast(there, value, carried));
        }
        let mut order = order(inst.ordering());
        if update == Update::CompareExchange
            && inst.failure_ordering() != Ordering::LLVMAtomicOrderingMonotonic
            && inst.failure_ordering() != inst.ordering()
        {
            order = Order::Sequential;
        }
        let op = Op::Atomic(Atomic { update, order, scope: scope(inst) });
        if update == Update::Store {
            self.b.emit(op, Type::VOID, &args);
            return Ok(Vec::new());
        }
        let old = self.b.emit(op, carried, &args);
        let succeeded = args.get(2).map(|&expected| self.b.compare(Compare::Eq, old, expected));
        Ok([self.b.cast(back, old, own_type)].into_iter().chain(succeeded).collect())
    }

    /// `memcpy`, `memmove` or `memset`, by name.
    pub fn block_of_memory(&mut self, call: ir::Value<'c>, name: &str) -> Lowered<()> {
        let args = call.arguments();
        let (to, from, bytes) = (self.scalar(args[0])?, self.scalar(args[1])?, self.parts(args[2])?);
        let bytes = self.int(args[2].ty(), &bytes).resize(&mut self.b, 64, false).low();
        let pointers = if name == "memset" { 0..1 } else { 0..2 };
        let alignment = pointers.clone().map(|at| call.argument_alignment(at)).min().unwrap_or(1);
        let natural = pointers.filter_map(|at| self.element_bytes(args[at])).min().unwrap_or(8);
        let width = alignment.min(natural).min(1 << known_zeros(&self.b, bytes).min(3));
        let access = Access { align: alignment as u32, volatile: args[3].integer() == Some(1) };
        move_block(&mut self.b, name, [to, from, bytes], width, access);
        Ok(())
    }

    /// A new private variable that starts as a copy of what is at `from`.
    pub fn private_copy(&mut self, from: Value, ty: ir::Type<'c>, alignment: u32) -> Lowered<Value> {
        let slot = self.slot(ty, 1, alignment)?;
        let to = self.b.private(slot, Type::PTR);
        let size = self.module.size_of(ty);
        let bytes = self.b.constant(Type::I64, size);
        let width = u64::from(alignment).min(1 << size.trailing_zeros().min(3));
        move_block(&mut self.b, "memcpy", [to, from, bytes], width, Access::aligned(alignment));
        Ok(to)
    }

    /// The size of the numbers in the local array that a pointer points into. The block form lays an array out best
    /// when all its accesses are of one size.
    fn element_bytes(&self, pointer: ir::Value<'c>) -> Option<u64> {
        let pointer = pointer.without_casts();
        if pointer.is(Opcode::LLVMGetElementPtr) {
            return self.element_bytes(pointer.operand(0));
        }
        let mut ty = pointer.is(Opcode::LLVMAlloca).then(|| pointer.allocated_type())?;
        while ty.members().is_some_and(|count| count > 0) {
            ty = ty.member(0);
        }
        Some(self.module.size_of(ty).next_power_of_two())
    }
}

/// Does the work of the C function with this name, in pieces of `width` bytes. `access` is that of the first.
fn move_block(b: &mut Builder, name: &str, [to, from, bytes]: [Value; 3], width: u64, access: Access) {
    let ty = Type::integer(width as u32 * 8);
    let access = |b: &Builder, offset| access_at(access, b.known(offset).unwrap_or(width), ty.bytes());
    let read = |b: &mut Builder, offset: Value| {
        if name == "memset" {
            let byte = b.unsigned(from, ty);
            return b.mul(byte, 0x0101_0101_0101_0101);
        }
        let address = b.offset(from, offset);
        b.load(ty, address, access(b, offset))
    };
    let write = |b: &mut Builder, offset: Value, value| {
        let address = b.offset(to, offset);
        b.store(address, value, access(b, offset));
    };
    if let Some(bytes) = b.known(bytes).filter(|bytes| bytes / width <= UNROLLED_ACCESSES) {
        let offsets: Vec<_> = (0..bytes / width).map(|at| b.constant(Type::I64, at * width)).collect();
        let values: Vec<_> = offsets.iter().map(|&offset| read(b, offset)).collect();
        offsets.into_iter().zip(values).for_each(|(offset, value)| write(b, offset, value));
        return;
    }

    let mut backwards = b.boolean(false);
    if name == "memmove" {
        let [from, to] = [from, to].map(|pointer| b.cast(Cast::PtrToInt, pointer, Type::I64));
        backwards = b.compare(Compare::ULt, from, to);
    }
    let (any, zero, last) = (b.is_set(bytes), b.constant(Type::I64, 0), b.sub(bytes, width));
    b.if_then(any, |b| {
        b.repeat(&[zero], |b, done| {
            let from_end = b.sub(last, done[0]);
            let offset = b.select(backwards, from_end, done[0]);
            let value = read(b, offset);
            write(b, offset, value);
            let done = b.add(done[0], width);
            (vec![done], b.compare(Compare::ULt, done, bytes))
        });
    });
}

/// How many low bits of a size are plainly zero.
fn known_zeros(b: &Builder, size: Value) -> u32 {
    let inst = &b.function[size];
    match (&inst.op, inst.args.get(1).and_then(|&factor| b.known(factor))) {
        (Op::Const(bits), _) => bits.trailing_zeros(),
        (Op::Binary(Binary::Mul), Some(factor)) => factor.trailing_zeros(),
        (Op::Binary(Binary::Shl), Some(count)) => count as u32,
        (Op::Cast(Cast::ZExt | Cast::SExt), _) => known_zeros(b, inst.args[0]),
        _ => 0,
    }
}

fn reads_clock(address: ir::Value<'_>) -> bool {
    let variable = address.without_casts();
    variable.is_variable() && variable.name() == rosehip_image::launch::CLOCK
}

fn order(ordering: Ordering) -> Order {
    match ordering {
        Ordering::LLVMAtomicOrderingAcquire => Order::Acquire,
        Ordering::LLVMAtomicOrderingRelease => Order::Release,
        Ordering::LLVMAtomicOrderingAcquireRelease => Order::AcquireRelease,
        Ordering::LLVMAtomicOrderingSequentiallyConsistent => Order::Sequential,
        _ => Order::Relaxed,
    }
}

/// clang uses SPIR-V's names for some scopes and AMD's for others.
fn scope(inst: ir::Value<'_>) -> Scope {
    let is_any =
        |names: &[&str]| names.iter().any(|name| inst.has_scope(name) || inst.has_scope(&format!("{name}-one-as")));
    if is_any(&["workgroup", "subgroup", "wavefront", "singlethread"]) {
        Scope::Block
    } else if is_any(&["device", "agent"]) {
        Scope::Device
    } else {
        Scope::System
    }
}

fn update(op: AtomicOp) -> Option<Update> {
    use AtomicOp::*;
    Some(match op {
        LLVMAtomicRMWBinOpXchg => Update::Exchange,
        LLVMAtomicRMWBinOpAdd => Update::Add,
        LLVMAtomicRMWBinOpSub => Update::Sub,
        LLVMAtomicRMWBinOpAnd => Update::And,
        LLVMAtomicRMWBinOpNand => Update::Nand,
        LLVMAtomicRMWBinOpOr => Update::Or,
        LLVMAtomicRMWBinOpXor => Update::Xor,
        LLVMAtomicRMWBinOpMax => Update::SMax,
        LLVMAtomicRMWBinOpMin => Update::SMin,
        LLVMAtomicRMWBinOpUMax => Update::UMax,
        LLVMAtomicRMWBinOpUMin => Update::UMin,
        LLVMAtomicRMWBinOpUIncWrap => Update::Increment,
        LLVMAtomicRMWBinOpUDecWrap => Update::Decrement,
        LLVMAtomicRMWBinOpFAdd => Update::FAdd,
        LLVMAtomicRMWBinOpFSub => Update::FSub,
        LLVMAtomicRMWBinOpFMax => Update::FMax,
        LLVMAtomicRMWBinOpFMin => Update::FMin,
        _ => return None,
    })
}
