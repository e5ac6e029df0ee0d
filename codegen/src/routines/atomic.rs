//! Atomic operations that SPIR-V 1.0 lacks: on floats, on 8 and 16 bits, and those that wrap at a limit.

use crate::ssa::*;
use rosehip_image::Features;

pub fn is_native(update: Update, ty: Type, features: Features) -> bool {
    match (update, ty) {
        (Update::FAdd, Type::F32) => features.contains(Features::FLOAT_ADD),
        (Update::FAdd, Type::F64) => features.contains(Features::DOUBLE_ADD | Features::DOUBLE),
        (Update::Nand | Update::Increment | Update::Decrement, _) => false,
        _ => matches!(ty, Type::I32 | Type::I64),
    }
}

/// An operation on 8 or 16 bits exchanges their whole word, which must then lie inside the kernel's variable.
pub fn pad_shared_memory(functions: &mut [Function]) {
    let is_narrow = |function: &Function| {
        function.any(|inst| matches!(inst.op, Op::Atomic(_)) && function.accessed_type(inst).bits() < 32)
    };
    if functions.iter().any(is_narrow) {
        for slot in &mut functions[0].shared {
            *slot = Slot { bytes: slot.bytes.next_multiple_of(4), align: slot.align.max(4) };
        }
    }
}

pub fn result(update: Update, ty: Type) -> Type {
    if update == Update::Store { Type::VOID } else { ty }
}

/// What an update leaves in memory that held `old`.
pub fn updated(b: &mut Builder, update: Update, old: Value, operands: &[Value]) -> Value {
    let Some(&value) = operands.first() else { return old };
    match update {
        Update::Load => old,
        Update::Store | Update::Exchange => value,
        Update::CompareExchange => {
            let matches = b.compare(Compare::Eq, old, operands[1]);
            b.select(matches, value, old)
        }
        Update::Add | Update::Clock => b.add(old, value),
        Update::Sub => b.sub(old, value),
        Update::And => b.and(old, value),
        Update::Nand => {
            let both = b.and(old, value);
            b.not(both)
        }
        Update::Or => b.or(old, value),
        Update::Xor => b.xor(old, value),
        Update::SMin => b.least(Compare::SLt, old, value),
        Update::SMax => b.greatest(Compare::SLt, old, value),
        Update::UMin => b.least(Compare::ULt, old, value),
        Update::UMax => b.greatest(Compare::ULt, old, value),
        Update::Increment => {
            let (below, next) = (b.compare(Compare::ULt, old, value), b.add(old, 1));
            b.select(below, next, 0)
        }
        Update::Decrement => {
            let next = b.sub(old, 1);
            b.least(Compare::ULt, next, value)
        }
        Update::FAdd => b.binary(Binary::FAdd, old, value),
        Update::FSub => b.binary(Binary::FSub, old, value),
        Update::FMin => b.math(Math::fmin, &[old, value]),
        Update::FMax => b.math(Math::fmax, &[old, value]),
    }
}

/// A relaxed update that leaves the word as it was is a relaxed load, which needs no line of the cache to itself.
pub fn often_changes_nothing(atomic: Atomic) -> bool {
    use Update::*;
    atomic.order == Order::Relaxed
        && matches!(atomic.update, And | Or | SMin | SMax | UMin | UMax | FMin | FMax | CompareExchange)
}

/// Loads the word, and updates it only if that would change it. Takes the operation's operands, and gives the old value.
pub fn if_it_changes(b: &mut Builder, atomic: Atomic, ty: Type, args: &[Value]) -> Value {
    let before = b.emit(Op::Atomic(Atomic { update: Update::Load, ..atomic }), Type::integer(ty.bits()), &args[..1]);
    let old = b.cast(Cast::Bits, before, ty);
    let new = updated(b, atomic.update, old, &args[1..]);
    let after = b.cast(Cast::Bits, new, b.ty(before));
    let changes = b.compare(Compare::Ne, before, after);
    b.if_then_or(changes, |b| vec![(b.emit(Op::Atomic(atomic), ty, args), old)])[0]
}

/// Does the operation by exchanging the word that holds the value, and gives the old value.
pub fn by_exchange(b: &mut Builder, atomic: Atomic, ty: Type, address: Value, operands: &[Value]) -> Value {
    let (field, word) = (Type::integer(ty.bits()), Type::integer(ty.bits().max(32)));
    let number = if b.ty(address) == Type::I64 { address } else { b.cast(Cast::PtrToInt, address, Type::I64) };
    let byte = b.and(number, if field == word { 0 } else { 3 });
    let (back, bit) = (b.negate(byte), b.shl(byte, 3));
    let (address, shift) = (b.offset(address, back), b.unsigned(bit, word));
    let read = |b: &mut Builder, whole| {
        let low = b.lshr(whole, shift);
        let bits = b.unsigned(low, field);
        b.cast(Cast::Bits, bits, ty)
    };

    if atomic.update == Update::Load {
        let whole = b.emit(Op::Atomic(atomic), word, &[address]);
        return read(b, whole);
    }
    let first = b.emit(Op::Atomic(Atomic { update: Update::Load, order: Order::Relaxed, ..atomic }), word, &[address]);
    let seen = b.repeat(&[first], |b, expected| {
        let old = read(b, expected[0]);
        let new = updated(b, atomic.update, old, operands);
        let [old, new] = [old, new].map(|value| b.cast(Cast::Bits, value, field));
        let change = b.xor(old, new);
        let change = b.unsigned(change, word);
        let change = b.shl(change, shift);
        let desired = b.xor(expected[0], change);
        let exchange = Op::Atomic(Atomic { update: Update::CompareExchange, ..atomic });
        let seen = b.emit(exchange, word, &[address, desired, expected[0]]);
        (vec![seen], b.compare(Compare::Ne, seen, expected[0]))
    });
    read(b, seen[0])
}
