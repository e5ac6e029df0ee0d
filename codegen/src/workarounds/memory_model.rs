//! Says what a kernel means in the terms of a driver that offers less than HIP's memory model.

use crate::Target;
use crate::analysis::spaces;
use crate::ssa::*;
use rosehip_image::{Features, Workarounds};

/// For [`Workarounds::STALE_VOLATILES`]. Only an atomic access is sure to get past a cache that other units do not see.
pub fn make_volatiles_atomic(module: &mut Module, target: &Target) {
    // An atomic operation on private memory is not defined.
    let may_be_private = module.functions.iter().any(|function| spaces::escapes(function, Space::Private));
    let widest = if target.features.contains(Features::ATOMICS_64) { 64 } else { 32 };
    for function in module.functions.iter_mut().filter(|function| function.any(|inst| inst.op.is_volatile())) {
        function.expand(|b, inst| {
            let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
            let is_global = match b.ty(inst.args[0]).space() {
                Some(Space::Generic) => !may_be_private,
                space => space.is_none_or(|space| space == Space::Global),
            };
            let ty = b.function.accessed_type(inst);
            let suits = ty.lanes == 1 && ty.bits() <= widest && access.align >= ty.bytes();
            if !(access.volatile && is_global && suits) {
                return None;
            }
            let word = Type::integer(ty.bits());
            Some(match inst.args[..] {
                [address, value] => {
                    let bits = b.cast(Cast::Bits, value, word);
                    b.relaxed(Update::Store, word, &[address, bits])
                }
                _ => {
                    let bits = b.relaxed(Update::Load, word, &inst.args);
                    b.cast(if ty.space().is_some() { Cast::IntToPtr } else { Cast::Bits }, bits, ty)
                }
            })
        });
    }
}

/// Leaves only the orders and scopes that the device has. A fence stands in for an atomic operation's own order.
pub fn weaken_orders(function: &mut Function, target: &Target) {
    let scope =
        |scope| if scope == Scope::System && target.has(Workarounds::NO_SYSTEM_SCOPE) { Scope::Device } else { scope };
    let fence = |order, own| match order {
        Order::Sequential if target.has(Workarounds::NO_SEQUENTIAL_FENCES) => {
            Op::Fence(Order::AcquireRelease, scope(own))
        }
        _ => Op::Fence(order, scope(own)),
    };
    function.expand(|b, inst| match inst.op {
        Op::Fence(order, own) => Some(b.emit(fence(order, own), Type::VOID, &[])),
        Op::Atomic(Atomic { update, order, scope: own }) => {
            let is_fenced = order != Order::Relaxed && target.has(Workarounds::RELAXED_ATOMICS);
            if is_fenced && order != Order::Acquire {
                b.effect(fence(order, own));
            }
            let atomic = Atomic { update, order: if is_fenced { Order::Relaxed } else { order }, scope: scope(own) };
            let old = b.emit(Op::Atomic(atomic), inst.ty, &inst.args);
            if is_fenced && order != Order::Release {
                b.effect(fence(order, own));
            }
            Some(old)
        }
        _ => None,
    });
}
