//! The passes that work round a driver's faults. Each runs only for a target that names its fault.
//!
//! Those that need a thread's analyses are for the native form, which runs them itself.

mod library_calls;
pub mod memory_model;
mod signatures;
mod split_loads;
pub mod uniformity;
pub mod vectoriser;

use crate::routines::lanewise::WIDTH;
use crate::routines::{Routine, rounded};
use crate::ssa::*;
use crate::{Lowered, Target, passes};
use rosehip_image::launch::Header;
use rosehip_image::{Dialect, Features, Form, Workarounds};
use std::mem::offset_of;

/// A function of so few instructions may as well be inlined.
const SHORT_CALLEE: usize = 200;

pub const WEAK_ORDERS: Workarounds =
    Workarounds::RELAXED_ATOMICS.union(Workarounds::NO_SEQUENTIAL_FENCES).union(Workarounds::NO_SYSTEM_SCOPE);

/// The workarounds that call routines, and so come before those are linked.
pub fn with_routines(module: &mut Module, target: &Target) {
    let hides_negations = target.has(Workarounds::SHARED_NEGATIONS) && module.any(|inst| inst.op == Op::Barrier);
    for function in &mut module.functions {
        if target.has(Workarounds::ROUGH_DIVISION) {
            rounded::substitute(function, target);
        }
        if hides_negations {
            function.change_operations(|inst| (inst.op == Op::Negate).then_some(Op::Routine(Routine::Negate(inst.ty))));
        }
    }
}

pub fn in_place(lowered: &mut Lowered, target: &Target) {
    let Lowered { form, module, .. } = lowered;
    let loads_once = target.has(Workarounds::REPEATED_LOADS) && module.any(|inst| inst.op == Op::Barrier);
    for function in &mut module.functions {
        if target.workarounds.intersects(WEAK_ORDERS) {
            memory_model::weaken_orders(function, target);
        }
        // The forms have seen to it that no generic pointer points anywhere else.
        if target.has(Workarounds::NO_GENERIC_POINTERS) {
            function.change_types(|ty| if ty == Type::PTR { Type::pointer(Space::Global) } else { ty });
        }
        if loads_once {
            function.change_operations(|inst| match inst.op {
                Op::Load(access) => Some(Op::Load(Access { volatile: true, ..access })),
                _ => None,
            });
        }
        if target.dialect == Dialect::Vulkan && target.has(Workarounds::UNMASKED_LOADS) {
            vary_addresses(function);
        }
        if target.dialect == Dialect::Vulkan && target.has(Workarounds::CONFUSED_BARRIERS) {
            let fence = Op::Fence(Order::AcquireRelease, Scope::Block);
            function.change_operations(|inst| (inst.op == Op::WarpBarrier).then(|| fence.clone()));
        }
        if target.has(Workarounds::LOST_EXTENSIONS) {
            keep_extensions(function);
        }
        if target.has(Workarounds::LOST_FILLS) && !matches!(form, Form::Block(_)) {
            keep_fills(function);
        }
        if target.has(Workarounds::HALF_REGISTERS) && matches!(form, Form::Block(_)) {
            claim_whole_registers(function);
        }
        if target.has(Workarounds::SPLIT_LOADS)
            && target.calls_intrinsics()
            && target.features.contains(Features::AVX_512)
        {
            split_loads::keep_whole(function);
        }
        if vectoriser::is_kept_out(*form, target) {
            vectoriser::mark_loops(function);
        }
    }
    if target.has(Workarounds::EAGER_INLINING) {
        library_calls::split(&mut module.functions, target.register_bytes);
        signatures::narrow(module);
        repeat_only_calls(module);
    }
    passes::calls::pass_context(&mut module.functions, |op| matches!(op, Op::Parameter(_)));
    if let (Form::Block(worker), true) = (form, target.has(Workarounds::SLOW_PARAMETERS)) {
        worker.by_address = true;
        take_an_address(&mut module.functions[0]);
    }
}

/// Hides from the driver where numbers come from, by mixing in a zero that it cannot see.
#[derive(Default)]
struct OptimisationBarrier {
    zero: Option<Value>,
}

impl OptimisationBarrier {
    /// It is a flag that no launch has, since LLVM sees through a volatile private variable. It is made at the start of
    /// the function, if it is used at all.
    fn zero(&mut self, b: &mut Builder) -> Value {
        *self.zero.get_or_insert_with(|| {
            let function = &mut b.function;
            let flags = function.make(Op::Parameter(offset_of!(Header, flags) as u32), Type::I32, &[]);
            let highest = function.make(Op::Const(31), Type::I32, &[]);
            let zero = function.make(Op::Binary(Binary::LShr), Type::I32, &[flags, highest]);
            function[BlockId::ENTRY].insts.splice(..0, [flags, zero]);
            zero
        })
    }

    fn of(&mut self, b: &mut Builder, numbers: Value) -> Value {
        let zero = self.zero(b);
        let zero = b.unsigned(zero, b.ty(numbers).element());
        let zeros = b.splat_like(zero, numbers);
        b.xor(numbers, zeros)
    }
}

/// Makes each address from which global memory is read seem to differ between work-items, unless all of them read it.
fn vary_addresses(function: &mut Function) {
    let (mut opaque, homes) = (OptimisationBarrier::default(), function.homes());
    let reads = |function: &Function, value: Value| {
        let Inst { op, args, .. } = &function[value];
        let loads = matches!(op, Op::Load(_) | Op::Atomic(Atomic { update: Update::Load, .. }));
        loads
            && !function[args[0]].ty.points_within_block()
            && homes[value.index()] != Some(BlockId::ENTRY)
            && !steps_with_lane(function, args[0])
    };
    if !function.values().any(|value| reads(function, value)) {
        return;
    }
    let nothing = function.edit(|b| {
        let (zero, lane) = (opaque.zero(b), b.at_entry(Op::Lane, Type::I32));
        let nothing = b.and(zero, lane);
        b.unsigned(nothing, Type::I64)
    });
    function.expand_values(|b, value| {
        if reads(&b.function, value) {
            b.function[value].args[0] = b.offset(b.function[value].args[0], nothing);
        }
        None
    });
}

/// Whether a value differs between work-items for all to see: it is a multiple of the lane, or an address plus one.
fn steps_with_lane(function: &Function, value: Value) -> bool {
    match (&function[value].op, &function[value].args[..]) {
        (Op::Lane, _) => true,
        (Op::Cast(Cast::ZExt), &[narrow]) => steps_with_lane(function, narrow),
        (Op::Binary(Binary::Mul) | Op::Offset, &[rest, last]) if function.constant(last).is_some() => {
            function.constant(last) != Some(0) && steps_with_lane(function, rest)
        }
        (Op::Offset, &[_, steps]) => steps_with_lane(function, steps),
        _ => false,
    }
}

/// For [`Workarounds::FAULTY_HALVES`]. It hides the operands of whatever the driver could turn into a 64-bit mask.
pub fn hide_masks(function: &mut Function) {
    use Binary::*;
    let may_mask = |inst: &Inst| {
        inst.ty == Type::I64
            && matches!(inst.op, Op::Binary(And | Or | Xor | URem | Shl | LShr | AShr) | Op::Cast(Cast::ZExt))
    };
    if !function.any(may_mask) {
        return;
    }
    let (zero, wide_zero) = function.edit(|b| {
        let zero = OptimisationBarrier::default().zero(b);
        let wide = b.function.make(Op::Cast(Cast::SExt), Type::I64, &[zero]);
        b.function[BlockId::ENTRY].insts.insert(2, wide);
        (zero, wide)
    });
    function.expand_values(|b, value| {
        if may_mask(&b.function[value]) {
            let args = b.function[value].args.clone();
            let hide = |arg| match b.ty(arg) {
                Type::I64 => b.add(arg, wide_zero),
                Type::BOOL => arg,
                ty => {
                    let zero = b.unsigned(zero, ty);
                    b.add(arg, zero)
                }
            };
            b.function[value].args = args.into_iter().map(hide).collect();
        }
        None
    });
}

fn keep_extensions(function: &mut Function) {
    let mut opaque = OptimisationBarrier::default();
    function.expand(|b, inst| {
        let is_at_risk = inst.op == Op::Cast(Cast::UnsignedToFloat) && inst.ty.lanes > 1;
        is_at_risk.then(|| {
            let numbers = opaque.of(b, inst.args[0]);
            b.emit(inst.op.clone(), inst.ty, &[numbers])
        })
    });
}

/// Gives each function that one place calls a second call, which never runs.
fn repeat_only_calls(module: &mut Module) {
    let mut calls = vec![0; module.functions.len()];
    module.functions.iter().flat_map(Function::callees).for_each(|callee| calls[callee] += 1);
    let is_at_risk: Vec<_> = module
        .functions
        .iter()
        .zip(calls)
        .map(|(own, calls)| calls == 1 && own.values().count() > SHORT_CALLEE)
        .collect();
    for function in &mut module.functions {
        let is_repeated = |inst: &Inst| matches!(inst.op, Op::Call(callee) if is_at_risk[callee as usize]);
        if function.any(is_repeated) {
            let zero = function.edit(|b| OptimisationBarrier::default().zero(b));
            function.expand(|b, inst| {
                if is_repeated(inst) {
                    let never = b.is_set(zero);
                    b.if_then(never, |b| _ = b.copy(inst.clone()));
                }
                None
            });
        }
    }
}

/// Calls the driver's library on a vector of 512 bits. Nothing is left of that but a store. Without it, an intrinsic of
/// AVX-512 would end the process.
fn claim_whole_registers(function: &mut Function) {
    if function.any(|inst| inst.ty.lanes > 1 || matches!(inst.op, Op::Intrinsic(_))) {
        function.edit(|b| {
            let zeros = b.constant(Type::I32.times(WIDTH), 0);
            let same = b.math(Math::u_max, &[zeros, zeros]);
            let (zero, word) = (b.extract(same, 0), b.private(Slot::of(Type::I32), Type::pointer(Space::Private)));
            b.store(word, zero, Access { align: 4, volatile: true });
        });
    }
}

/// Starts each private array with a byte that differs between work-items.
fn keep_fills(function: &mut Function) {
    function.expand(|b, inst| {
        matches!(inst.op, Op::Private(_)).then(|| {
            let array = b.emit(inst.op.clone(), inst.ty, &[]);
            let item = b.emit(Op::ThreadIndex(0), Type::I32, &[]);
            let byte = b.unsigned(item, Type::I8);
            b.store(array, byte, Access { align: 1, volatile: true });
            array
        })
    });
}

/// Makes the entry point take the address of its parameter.
fn take_an_address(entry: &mut Function) {
    entry.signature.parameters = vec![Type::I64];
    entry.expand(|b, inst| {
        let Op::Parameter(offset) = inst.op else { return None };
        let parameter = b.emit(Op::Argument(0), Type::I64, &[]);
        let field = b.add(parameter, u64::from(offset));
        Some(b.load(inst.ty, field, Access::aligned(inst.ty.bytes())))
    });
}
