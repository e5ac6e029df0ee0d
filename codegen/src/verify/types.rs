//! The types of each operation's operands and result.

use crate::routines::atomic;
use crate::routines::lanewise::{Action, Index};
use crate::ssa::*;

/// Whether it is a constant that fits its type. The only constant pointer is null.
pub fn is_constant(inst: &Inst) -> bool {
    let most = if inst.ty.space().is_some() { 0 } else { inst.ty.ones() };
    match &inst.op {
        Op::Const(bits) => *bits <= most && is_value(inst.ty),
        Op::ConstLanes(lanes) => lanes.len() == usize::from(inst.ty.lanes) && lanes.iter().all(|&bits| bits <= most),
        _ => false,
    }
}

fn is_value(ty: Type) -> bool {
    let is_vector = matches!(ty.lanes, 2 | 4 | 8 | 16) && ty.space().is_none();
    ty.bits() > 0 && (ty.lanes == 1 || is_vector)
}

/// Whether an operand may stand where the type is `to`. Any pointer may stand for a generic one, and null for any.
fn flows(function: &Function, operand: Value, to: Type) -> bool {
    let from = function[operand].ty;
    let are_pointers = from.space().is_some() && to.space().is_some();
    from == to || are_pointers && (to == Type::PTR || function.constant(operand).is_some())
}

fn is_address(ty: Type) -> bool {
    ty == Type::I64 || ty.space().is_some()
}

pub fn are_right(function: &Function, inst: &Inst) -> bool {
    let ty = inst.ty;
    let args: Vec<_> = inst.args.iter().map(|&arg| function[arg].ty).collect();
    let all_flow = |operands: &[Value]| operands.iter().all(|&operand| flows(function, operand, ty));
    let flags = Type::BOOL.times(ty.lanes);
    let signature = &function.signature;
    match (&inst.op, &inst.args[..]) {
        (Op::Field(_), &[tuple]) => return matches!(function[tuple].op, Op::Call(_)) && is_value(ty),
        _ if !args.iter().copied().all(is_value) => return false,
        (Op::Call(_), _) => return ty == Type::TUPLE,
        (Op::Tuple, [_, ..]) => return ty == Type::TUPLE && args == signature.results,
        _ if ty != Type::VOID && !is_value(ty) => return false,
        _ => {}
    }
    match (&inst.op, &args[..]) {
        (Op::Phi(sources), [_, ..]) => sources.len() == args.len() && all_flow(&inst.args),
        (Op::Copy, [_]) => all_flow(&inst.args),
        (Op::Binary(op), &[left, right]) => left == ty && right == ty && takes(*op, ty),
        (Op::Negate, &[from]) => from == ty && ty.is_float(),
        (Op::Compare(op), &[left, right]) => {
            let is_comparable = if op.is_for_floats() { left.is_float() } else { left.is_integer() };
            is_comparable && left == right && left.lanes == ty.lanes && ty == flags
        }
        (Op::Select, &[condition, _, _]) => condition == flags && all_flow(&inst.args[1..]),
        (Op::Cast(cast), &[from]) => casts(*cast, from, ty),
        (Op::Math(function), [_, ..]) => super::math::are_right(*function, &args, ty),
        (Op::Dot(_), &[left, right]) => left == ty && right == ty && ty.scalar == Scalar::I32,
        (
            Op::Fetch(..=ANSWERED),
            [handle, Type::I32, Type::I32, Type::I32, Type::F32, Type::F32, Type::F32, Type::I32],
        ) => handle.space().is_some() && ty == Type::I32,
        (Op::Sample { channel: 0..4, .. }, [Type::F32, Type::F32, Type::F32]) => matches!(ty, Type::F32 | Type::I32),
        (Op::Offset, &[_, Type::I64]) => ty.space().is_some() && all_flow(&inst.args[..1]),

        (Op::Load(access), &[address]) => is_address(address) && is_stored(*access, ty),
        (Op::Store(access), &[address, value]) => {
            is_address(address) && is_stored(*access, value) && value.space().is_none() && ty == Type::VOID
        }
        (Op::Atomic(Atomic { update, .. }), &[address, ref operands @ ..]) => {
            let word = function.accessed_type(inst);
            let suits = if update.is_for_floats() { word.is_float() } else { word.is_integer() };
            let suits = suits && (*update != Update::Clock || word == Type::I64);
            let has_operands = operands == vec![word; update.operands()];
            is_address(address) && suits && word.lanes == 1 && has_operands && ty == atomic::result(*update, word)
        }
        (Op::Prefetch(_) | Op::SyncMask, [Type::I64]) | (Op::Yield, [Type::BOOL]) | (Op::BriefLock, [Type::I32]) => {
            ty == Type::VOID
        }
        (Op::Fence(..) | Op::Clobber | Op::Unlikely | Op::Barrier | Op::WarpBarrier | Op::Trap, []) => ty == Type::VOID,

        (Op::Argument(at), []) => signature.parameters.get(*at as usize) == Some(&ty),
        (Op::Get(_), []) => ty != Type::VOID,
        (Op::Set(_), [_]) => ty == Type::VOID,
        (Op::Parameter(offset), []) => ty.bits() >= 8 && ty.lanes == 1 && offset.is_multiple_of(ty.bytes()),
        (Op::Private(slot), []) => ty.space().is_some() && (*slot as usize) < function.privates.len(),
        (Op::Shared(slot), []) => ty.space().is_some() && (*slot as usize) < function.shared.len(),
        (Op::ParameterAddress | Op::DynamicShared, []) => ty.space().is_some(),
        (Op::IsShared | Op::IsPrivate, [pointer]) => pointer.space().is_some() && ty == Type::BOOL,
        (Op::ThreadIndex(0..3) | Op::BlockIndex(0..3) | Op::Lane | Op::SubGroup, []) => ty == Type::I32,
        (Op::SubGroupReduce(Update::FAdd), [Type::F32]) => ty == Type::F32,
        (Op::Ballot, [Type::BOOL]) | (Op::ReadClock, []) => ty == Type::I64,
        (Op::Shuffle, [Type::I32, Type::I32]) | (Op::SubGroupReduce(Update::Add | Update::UMin), [Type::I32]) => {
            ty == Type::I32
        }
        (Op::SubGroupAny, [Type::BOOL]) => ty == Type::BOOL,
        (Op::SubGroupBroadcast, &[word @ (Type::I32 | Type::I64), Type::I32]) => ty == word,

        (Op::Splat, &[element]) => element == ty.element() && ty.lanes > 1,
        (Op::Gather, _) => args == vec![ty.element(); ty.lanes.into()] && ty.lanes > 1,
        (Op::Extract, &[vector, Type::I32]) => {
            let is_inside = function.constant(inst.args[1]).is_none_or(|lane| lane < vector.lanes.into());
            vector.lanes > 1 && vector.element() == ty && is_inside
        }
        (Op::Permute(picks), &[first, second]) => {
            let are_inside = picks.iter().all(|&pick| pick < 2 * u32::from(first.lanes));
            first == second && first.scalar == ty.scalar && picks.len() == usize::from(ty.lanes) && are_inside
        }
        (Op::Routine(routine), _) => args == routine.parameters() && ty == routine.result(),
        (Op::Mask(op), _) => masks(*op, &args, ty),
        (Op::Masked(action), &[address, ref operands @ .., Type::I64]) => {
            is_address(address) && acts(*action, operands, ty)
        }
        (Op::Rows(Rows { align, words, way, .. }), &[Type::I64, ref rest @ ..]) => {
            let Some(stored) = rest.strip_suffix(if *way == Way::Masked { &[Type::I64][..] } else { &[] }) else {
                return false;
            };
            let word = stored.first().copied().unwrap_or(ty);
            let has_operands =
                if stored.is_empty() { true } else { ty == Type::VOID && stored == vec![word; usize::from(*words)] };
            is_stored(Access::aligned(*align), word) && has_operands
        }
        (Op::Gang(op), _) => gangs(*op, &args, ty),
        (Op::Intrinsic(op), _) => intrinsics(*op, &args, ty),
        _ => false,
    }
}

fn takes(op: Binary, ty: Type) -> bool {
    match op {
        _ if op.is_for_floats() => ty.is_float(),
        Binary::And | Binary::Or | Binary::Xor => ty.is_integer() || ty.is_bool(),
        _ => ty.is_integer(),
    }
}

fn is_stored(access: Access, ty: Type) -> bool {
    ty.bits() >= 8 && access.align.is_power_of_two()
}

fn casts(cast: Cast, from: Type, to: Type) -> bool {
    let is_number = |ty: Type| ty.is_integer() || ty.is_float();
    let changes_element = match cast {
        Cast::Bits => return is_number(from) && is_number(to) && from != to && from.bytes() == to.bytes(),
        Cast::Trunc => from.is_integer() && to.is_integer() && from.bits() > to.bits(),
        Cast::ZExt | Cast::SExt => (from.is_integer() || from.is_bool()) && to.is_integer() && from.bits() < to.bits(),
        Cast::FloatToFloat => from.is_float() && to.is_float() && from != to,
        Cast::FloatToUnsigned | Cast::FloatToSigned => from.is_float() && to.is_integer(),
        Cast::UnsignedToFloat | Cast::SignedToFloat => from.is_integer() && to.is_float(),
        Cast::PtrToInt => from.space().is_some() && to == Type::I64,
        Cast::IntToPtr => from == Type::I64 && to.space().is_some(),
        Cast::FromHalf => from.scalar == Scalar::I16 && to.scalar == Scalar::F32,
        Cast::ToHalf => from.scalar == Scalar::F32 && to.scalar == Scalar::I16,
    };
    changes_element && from.lanes == to.lanes
}

fn masks(op: Mask, args: &[Type], ty: Type) -> bool {
    let are_flags = |ty: &Type| ty.is_bool() && ty.lanes > 1;
    match (op, args) {
        (Mask::Pack, [_, ..]) => args.iter().all(are_flags) && ty == Type::I64,
        (Mask::Below(_), &[base, bound]) => base == bound && base.is_integer() && ty == Type::I64,
        (Mask::Flags(_), [Type::I64]) => are_flags(&ty),
        (Mask::Initial, []) | (Mask::Where, [Type::BOOL]) | (Mask::Bits | Mask::Again, [Type::I64]) => ty == Type::I64,
        (Mask::Has | Mask::Any(_) | Mask::Every(_), [Type::I64]) => ty == Type::BOOL,
        _ => false,
    }
}

fn acts(action: Action, operands: &[Type], ty: Type) -> bool {
    let word = operands.first().copied().unwrap_or(ty);
    word.bits() >= 8 && operands == vec![word; action.update().operands()] && ty == action.result(word)
}

fn intrinsics(op: Intrinsic, args: &[Type], ty: Type) -> bool {
    let moves = |values: Type, flags: Type| values.bits() >= 8 && flags == Type::BOOL.times(values.lanes);
    let indexes = |indices: Type, scale: u8, values: Type| {
        let are_words =
            indices.is_integer() && indices.bits().min(values.bits()) >= 32 && indices.lanes == values.lanes;
        are_words && matches!(indices.bytes().max(values.bytes()), 32 | 64) && matches!(scale, 1 | 2 | 4 | 8)
    };
    match (op, args) {
        (Intrinsic::MaskedLoad, &[Type::I64, flags]) => moves(ty, flags),
        (Intrinsic::MaskedStore, &[Type::I64, values, flags]) => moves(values, flags) && ty == Type::VOID,
        (Intrinsic::Gather(scale) | Intrinsic::AtomicGather(scale), &[Type::I64, indices, flags]) => {
            indexes(indices, scale, ty) && moves(ty, flags)
        }
        (Intrinsic::Scatter(scale), &[Type::I64, indices, values, flags]) => {
            indexes(indices, scale, values) && moves(values, flags) && ty == Type::VOID
        }
        (Intrinsic::StreamingStore, &[Type::I64, values]) => values.lanes > 1 && !values.is_bool() && ty == Type::VOID,
        (Intrinsic::Pick, &[_, _, _]) => ty == Type::I32.times(16) && args.iter().all(|&arg| arg == ty),
        (Intrinsic::Opaque, &[words]) => words == Type::I32.times(16) && ty == words,
        (Intrinsic::SignBits, &[bytes]) => bytes == Type::I8.times(16) && ty == Type::I32,
        _ => false,
    }
}

fn gangs(op: Gang, args: &[Type], ty: Type) -> bool {
    match (op, args) {
        (Gang::Undefined, []) => ty != Type::VOID,
        (Gang::StartRegion, []) | (Gang::ChangeOver(_), [Type::I32]) => ty == Type::VOID,
        (Gang::Broadcast(access), &[address]) => is_address(address) && is_stored(access, ty),
        (Gang::Scratch, []) => ty == Type::I64,
        (
            Gang::Base | Gang::InLane(_) | Gang::Leader(_) | Gang::Reduce(_) | Gang::Prefix | Gang::Column(_),
            &[value],
        )
        | (Gang::LastActive, &[value, Type::I64]) => value == ty,
        (Gang::Flatten | Gang::Unflatten, [_, _, ..]) => args.iter().all(|&column| column == ty),
        (Gang::Guard, [_]) => ty == Type::BOOL,
        (Gang::Contiguous { access, .. }, [Type::I64, Type::I32]) => is_stored(access, ty),
        (Gang::Contiguous { step: 1 | -1, access, skew: 0 }, &[Type::I64, Type::I32, value]) => {
            is_stored(access, value) && ty == Type::VOID
        }
        (Gang::Scattered(scattered), &[Type::I64, Type::I64, index, ref operands @ .., Type::I64]) => {
            index.bits() == if scattered.index == Index::Wide { 64 } else { 32 } && acts(scattered.action, operands, ty)
        }
        _ => false,
    }
}
