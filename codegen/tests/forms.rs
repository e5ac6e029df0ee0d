//! Which forms a kernel gets, and that the block form is vector code. `files` checks each pass.

use rosehip_codegen::ssa::*;
use rosehip_codegen::{BlockShape, Kernel, Target, Verifying};
use rosehip_image::launch::Header;
use rosehip_image::{Form, FormKind, Workarounds, WorkerForm};

const WORD: Access = Access { align: 4, volatile: false };

const ARGUMENTS: usize = size_of::<Header>();

/// A kernel that `body` writes from the thread's index and a uniform bound. Also gives its block form.
fn compiled(body: impl FnOnce(&mut Builder, Value, Value)) -> (Kernel, Function) {
    let mut b = Builder::default();
    let thread = b.at_entry(Op::ThreadIndex(0), Type::I32);
    let bound = b.parameter(ARGUMENTS + 8, Type::I32);
    body(&mut b, thread, bound);
    let kernel =
        Kernel { name: "k".into(), functions: vec![b.function], warp_size: 32, parameter_bytes: ARGUMENTS as u32 + 16 };
    let mut lowered = kernel.lower(&Target::new(FormKind::Block, BlockShape::USUAL), &mut Verifying).unwrap();
    (kernel, lowered.module.functions.remove(0))
}

fn element(b: &mut Builder, index: Value) -> Value {
    let (array, index) = (b.parameter(ARGUMENTS, Type::PTR), b.cast(Cast::SExt, index, Type::I64));
    let bytes = b.mul(index, 4);
    b.offset(array, bytes)
}

fn barrier(b: &mut Builder) {
    b.emit(Op::Barrier, Type::VOID, &[]);
}

fn block_form(kernel: &Kernel) -> WorkerForm {
    let lowered = kernel.lower(&Target::new(FormKind::Block, BlockShape::USUAL), &mut ()).unwrap();
    let Form::Block(form) = lowered.form else { panic!("it has another form") };
    form
}

/// The error says why there is none.
fn native_with(kernel: &Kernel, workarounds: Workarounds) -> Result<(), String> {
    let target = Target { workarounds, ..Target::new(FormKind::Native, BlockShape::USUAL) };
    kernel.lower(&target, &mut Verifying).map(drop).map_err(|reason| reason.0)
}

fn native(kernel: &Kernel) -> Result<(), String> {
    native_with(kernel, Workarounds::empty())
}

#[test]
fn a_map_is_whole_vectors_with_no_gather() {
    let (compiled, rows) = compiled(|b, thread, _| {
        let address = element(b, thread);
        let value = b.load(Type::F32, address, WORD);
        let sum = b.binary(Binary::FAdd, value, value);
        b.store(address, sum, WORD);
    });
    let on_floats: Vec<_> = rows.values().map(|value| &rows[value]).filter(|inst| inst.ty.is_float()).collect();
    let (load, add) = (Op::Load(WORD), Op::Binary(Binary::FAdd));
    assert_eq!(on_floats.iter().map(|inst| &inst.op).collect::<Vec<_>>(), [&load, &load, &add, &add]);
    assert!(on_floats.iter().all(|inst| inst.ty.lanes == 16));
    assert!(native(&compiled).is_ok() && !block_form(&compiled).suspends);
}

#[test]
fn a_shuffle_by_a_constant_is_a_permute() {
    let (compiled, rows) = compiled(|b, thread, _| {
        let (address, lane) = (element(b, thread), b.at_entry(Op::Lane, Type::I32));
        let (value, partner) = (b.load(Type::I32, address, WORD), b.xor(lane, 17));
        let shuffled = b.emit(Op::Shuffle, Type::I32, &[value, partner]);
        b.store(address, shuffled, WORD);
    });
    assert!(rows.any(|inst| matches!(&inst.op, Op::Permute(picks) if picks[..2] == [17, 16])));
    assert!(!rows.any(|inst| matches!(inst.op, Op::Extract | Op::Call(_))));
    assert_eq!(block_form(&compiled).lanes, 32);
    assert!(native(&compiled).unwrap_err().contains("warp operations"));
}

#[test]
fn a_barrier_is_native_only_if_the_whole_block_reaches_it() {
    let guarded = |by_thread: bool| {
        let (compiled, _) = compiled(|b, thread, bound| {
            let taken = b.compare(Compare::ULt, if by_thread { thread } else { bound }, 100);
            b.if_then(taken, barrier);
        });
        native(&compiled).err()
    };
    assert_eq!(guarded(false), None);
    assert!(guarded(true).unwrap().contains("barrier"));
}

#[test]
fn a_faulty_driver_gets_no_block_that_may_skip_one_barrier_and_reach_another() {
    let skips = |before: bool, after: bool| {
        let (compiled, _) = compiled(|b, _, bound| {
            let taken = b.compare(Compare::ULt, bound, 100);
            before.then(|| barrier(b));
            b.if_then(taken, barrier);
            after.then(|| barrier(b));
        });
        native_with(&compiled, Workarounds::UNSKIPPABLE_BARRIERS).is_err()
    };
    assert_eq!([skips(false, false), skips(true, false), skips(false, true)], [false, false, true]);
}

#[test]
fn a_barrier_in_a_loop_is_native_only_if_all_go_round_together() {
    let looped = |by_thread: bool| {
        let (compiled, _) = compiled(|b, thread, bound| {
            b.repeat(&[if by_thread { thread } else { bound }], |b, left| {
                barrier(b);
                let left = b.lshr(left[0], 1);
                (vec![left], b.is_set(left))
            });
        });
        native(&compiled).err()
    };
    assert_eq!(looped(false), None);
    assert!(looped(true).is_some());
}

#[test]
fn gangs_take_turns_only_at_barriers_that_some_threads_may_miss() {
    let takes_turns = |by_thread: bool| {
        let (_, rows) = compiled(|b, thread, bound| {
            let taken = b.compare(Compare::ULt, if by_thread { thread } else { bound }, 100);
            b.if_then(taken, barrier);
            let address = element(b, thread);
            b.store(address, thread, WORD);
        });
        rows.block_ids().any(|block| matches!(rows[block].end, End::Switch(..)))
    };
    assert_eq!([takes_turns(false), takes_turns(true)], [false, true]);
}

#[test]
fn only_what_cannot_be_worked_out_again_is_saved_over_a_barrier() {
    let (compiled, rows) = compiled(|b, thread, bound| {
        let (index, zero) = (b.add(thread, bound), b.constant(Type::I32, 0));
        let address = element(b, index);
        let value = b.load(Type::F32, address, WORD);
        b.repeat(&[zero], |b, round| {
            barrier(b);
            b.store(address, value, WORD);
            let next = b.add(round[0], 1);
            (vec![next], b.compare(Compare::Ne, next, bound))
        });
    });
    // A line for the gang's state, and the loaded vectors.
    assert_eq!(block_form(&compiled).gang_bytes, 64 + 4 * block_form(&compiled).lanes);
    assert!(!rows.any(|inst| matches!(inst.op, Op::Load(_)) && inst.ty.lanes == 1));
}

#[test]
fn a_butterfly_in_shared_memory_is_whole_vectors() {
    let (_, rows) = compiled(|b, thread, bound| {
        b.function.shared.push(Slot { bytes: 4096, align: 4 });
        let (array, partner) = (b.at_entry(Op::Shared(0), Type::PTR), b.xor(thread, bound));
        let partner = b.unsigned(partner, Type::I64);
        let bytes = b.mul(partner, 4);
        let address = b.offset(array, bytes);
        let value = b.load(Type::I32, address, WORD);
        let sum = b.add(value, thread);
        b.store(address, sum, WORD);
    });
    assert!(rows.any(|inst| matches!(inst.op, Op::Permute(_))));
    assert!(!rows.any(|inst| matches!(inst.op, Op::Extract | Op::Call(_))));
}

#[test]
fn a_mask_from_data_stays_in_vectors() {
    let (_, rows) = compiled(|b, thread, _| {
        let address = element(b, thread);
        let first = b.load(Type::I32, address, WORD);
        b.repeat(&[first], |b, now| {
            let next = b.mul(now[0], now[0]);
            (vec![next], b.compare(Compare::ULt, next, 1000))
        });
    });
    assert!(rows.any(|inst| inst.is_phi() && inst.ty == Type::BOOL.times(16)));
    assert!(!rows.any(|inst| matches!(inst.op, Op::Permute(_))));
}

#[test]
fn a_loop_that_watches_memory_lets_other_threads_run() {
    let (compiled, _) = compiled(|b, _, bound| {
        let flag = element(b, bound);
        b.repeat(&[], |b, _| {
            let seen = b.load(Type::I32, flag, Access { volatile: true, ..WORD });
            (Vec::new(), b.compare(Compare::Eq, seen, 0))
        });
    });
    assert!(block_form(&compiled).waits && block_form(&compiled).suspends);
    assert!(native(&compiled).unwrap_err().contains("wait for another thread"));
}

#[test]
fn a_long_kernel_is_cut_into_short_functions() {
    let (kernel, _) = compiled(|b, thread, bound| {
        let address = element(b, thread);
        let mut value = b.load(Type::I32, address, WORD);
        for number in 1..=800 {
            let is_small = b.compare(Compare::ULt, value, bound);
            value = b.if_then_or(is_small, |b| vec![(b.udiv(value, 2 * number + 1), value)])[0];
            value = b.add(value, thread);
        }
        b.store(address, value, WORD);
    });
    let lowered = kernel.lower(&Target::new(FormKind::Block, BlockShape::USUAL), &mut Verifying).unwrap();
    let sizes: Vec<_> = lowered.module.functions.iter().map(|function| function.values().count()).collect();
    assert!(sizes.iter().sum::<usize>() > 6000 && sizes.iter().all(|&size| size < 1500), "{sizes:?}");
}
