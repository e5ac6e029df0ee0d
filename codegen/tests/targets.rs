//! What a target's features and gaps make of one kernel.

use rosehip_codegen::ssa::{Cast, Function, Inst, Math, Module, Op};
use rosehip_codegen::{BlockShape, Kernel, KnownTexture, Target, Verifying};
use rosehip_image::launch::Header;
use rosehip_image::premises::{Claim, Granted, GridStep, Premise};
use rosehip_image::sampling::{Channel, ImageType, Sampler, Sampling, Shape};
use rosehip_image::{Dialect, Features, FormKind, Workarounds};

/// `body` may use `buffer`.
fn kernel(body: &str) -> Kernel {
    let header = size_of::<Header>();
    let function: Function = format!("entry:\nbuffer: ptr = parameter.{header}\n{body}\nreturn").parse().unwrap();
    Kernel { name: "k".into(), functions: vec![function], warp_size: 32, parameter_bytes: header as u32 + 16 }
}

fn lowered(body: &str, form: FormKind, features: Features, workarounds: Workarounds) -> String {
    let target = Target { features, workarounds, ..Target::new(form, BlockShape::USUAL) };
    let Module { functions } = kernel(body).lower(&target, &mut Verifying).unwrap().module;
    functions.iter().map(Function::to_string).collect()
}

fn with_gaps(body: &str, workarounds: Workarounds) -> String {
    lowered(body, FormKind::Portable, Features::empty(), workarounds)
}

#[test]
fn a_volatile_access_becomes_atomic_where_it_could_be_stale() {
    let body = "flag: f32 = load.4.volatile buffer\nstore.4.volatile buffer, flag\nwide: i64 = load.8.volatile buffer";
    let text = with_gaps(body, Workarounds::STALE_VOLATILES);
    assert!(
        text.contains("i32 = atomic.load.relaxed.device") && text.contains("atomic.store.relaxed.device"),
        "{text}"
    );
    assert!(text.contains("i64 = load.8.volatile"), "{text}");
    assert!(!with_gaps(body, Workarounds::empty()).contains("atomic"));
}

#[test]
fn only_the_orders_and_scopes_of_the_device_are_used() {
    let body = "old: i32 = atomic.add.seq_cst.system buffer, 1:i32";
    let gaps = Workarounds::RELAXED_ATOMICS | Workarounds::NO_SEQUENTIAL_FENCES | Workarounds::NO_SYSTEM_SCOPE;
    let text = with_gaps(body, gaps);
    let (before, after) = text.split_once("atomic.add.relaxed.device").unwrap();
    assert!(before.contains("fence.acq_rel.device") && after.contains("fence.acq_rel.device"), "{text}");
    assert!(with_gaps(body, Workarounds::empty()).contains("atomic.add.seq_cst.system"));
}

#[test]
fn a_device_without_generic_pointers_gets_none() {
    let body = "other: ptr = load.8 buffer\nstore.4 other, 1:i32";
    assert!(with_gaps(body, Workarounds::empty()).contains("ptr ="));
    assert!(!with_gaps(body, Workarounds::NO_GENERIC_POINTERS).contains("ptr ="));
}

#[test]
fn floats_are_added_by_the_device_or_else_once_for_a_warp() {
    let body =
        "thread: i32 = thread_index.0\nterm: f32 = uitofp thread\nold: f32 = atomic.fadd.relaxed.device buffer, term";
    let native = lowered(body, FormKind::Portable, Features::FLOAT_ADD, Workarounds::empty());
    assert!(native.contains("atomic.fadd") && !native.contains("compare_exchange"), "{native}");
    let summed = with_gaps(body, Workarounds::empty());
    assert!(summed.contains("sub_group_reduce.fadd") && summed.contains("compare_exchange"), "{summed}");
    assert!(kernel(body).needs().sums_floats);
}

#[test]
fn a_clock_is_the_devices_own_or_else_a_counter() {
    let body = "now: i64 = atomic.clock.relaxed.device buffer, 16:i64";
    for form in FormKind::ALL {
        assert!(lowered(body, form, Features::CLOCK, Workarounds::empty()).contains("read_clock"));
        assert!(lowered(body, form, Features::empty(), Workarounds::empty()).contains("i64 = atomic.add"));
    }
}

#[test]
fn a_wait_is_for_the_host_only_if_nothing_in_the_launch_could_end_it() {
    let awaited = |before: &str, exit: &str| {
        let wait = "jump wait\nwait:\ncount: i32 = phi entry 0:i32, wait next\nflag: i32 = load.4.volatile buffer";
        let body = format!(
            "{before}\n{wait}\nnext: i32 = add count, 1:i32\nagain: bool = {exit}\nbranch again, wait, done\ndone:"
        );
        !kernel(&body).needs().awaited_arguments.is_empty()
    };
    assert!(awaited("started: ptr = offset buffer, 4:i64\nstore.4 started, 1:i32", "eq flag, 0:i32"));
    assert!(!awaited("store.4 buffer, 1:i32", "eq flag, 0:i32"));
    assert!(!awaited("", "ult next, flag"));
}

#[test]
fn a_known_texture_leaves_one_way_to_fetch() {
    let body = "modes: i32 = load.4 buffer\nis_linear: bool = eq modes, 7:i32\nbranch is_linear, linear, done\n\
                linear:\nold: i32 = atomic.xor.relaxed.device buffer, 1:i32\njump done\ndone:";
    let text = |known| {
        let mut target = Target::new(FormKind::Native, BlockShape::Exactly([1; 3]));
        target.textures[0] = known;
        kernel(body).lower(&target, &mut Verifying).unwrap().module.functions[0].to_string()
    };
    let found = |known| ["load", "atomic.xor"].map(|word| text(known).contains(word));
    assert_eq!(found(None), [true, true]);
    assert_eq!(found(Some(KnownTexture { offset: 8, modes: 7, sampling: None })), [true, true]);
    assert_eq!(found(Some(KnownTexture { offset: 0, modes: 7, sampling: None })), [false, true]);
    assert_eq!(found(Some(KnownTexture { offset: 0, modes: 6, sampling: None })), [false, false]);
}

/// The one that follows `buffer`.
fn about_argument(claim: Claim) -> Premise {
    Premise { offset: 8, bytes: 4, claim }
}

fn reads_argument(kernel: &Kernel, granted: Option<Granted>) -> bool {
    let mut target = Target::new(FormKind::Block, BlockShape::USUAL);
    target.grants[0] = granted;
    let module = kernel.lower(&target, &mut Verifying).unwrap().module;
    module.any(|inst| inst.op == Op::Parameter(size_of::<Header>() as u32 + 8))
}

#[test]
fn a_stride_is_an_argument_that_multiplies_a_threads_index() {
    let strided = |index: &str, bytes: u32| {
        kernel(&format!(
            "step: i32 = parameter.{}\nthread: i32 = thread_index.0\nindex: i32 = {index}\nscaled: i32 = mul index, step\n\
             wide: i64 = sext scaled\nbytes: i64 = mul wide, {bytes}:i64\nown: ptr = offset buffer, bytes\nstore.4 own, thread",
            size_of::<Header>() + 8
        ))
    };
    let stride = |unit| about_argument(Claim::Unit(unit));
    assert_eq!(strided("add thread, 7:i32", 4).premises(), [stride(1)]);
    assert_eq!(strided("urem thread, 100:i32", 1).premises(), [stride(4)]);
    assert_eq!(strided("udiv thread, 100:i32", 4).premises(), []);
    assert_eq!(strided("block_index.0", 4).premises(), []);

    assert_eq!(strided("udiv thread, step", 4).premises(), [about_argument(Claim::PartOfBlock)]);

    let reads_stride = |granted| reads_argument(&strided("thread_index.0", 4), granted);
    assert!(reads_stride(None) && !reads_stride(Some(Granted { premise: stride(1), value: Some(1) })));
}

#[test]
fn a_loop_over_the_grid_goes_if_its_first_step_reaches_its_bound() {
    let looping = |start: &str| {
        kernel(&format!(
            "bound: i32 = parameter.{}\nblocks: i32 = parameter.{}\nstep: i32 = shl blocks, 2:i32\nstart: i32 = {start}\n\
             jump round\nround:\nat: i32 = phi entry start, round next\nstore.4 buffer, at\nnext: i32 = add at, step\n\
             again: bool = slt next, bound\nbranch again, round, done\ndone:",
            size_of::<Header>() + 8,
            std::mem::offset_of!(Header, grid) + 4
        ))
    };
    let step = GridStep { axis: 1, factor: 4, counts_threads: false, most_blocks: 1 << 28 };
    let (plain, premise) = (looping("block_index.1"), about_argument(Claim::Covered(step)));
    assert_eq!(plain.premises(), [premise]);
    assert!(reads_argument(&plain, None) && !reads_argument(&plain, Some(Granted { premise, value: None })));
    // That counter may start below zero.
    assert_eq!(looping("load.4 buffer").premises(), []);
}

#[test]
fn an_argument_is_a_switch_if_zero_skips_a_wait() {
    let guarded = |test: &str| {
        kernel(&format!(
            "size: i32 = parameter.{}\nlocks: bool = {test}\nbranch locks, spin, done\nspin:\n\
             old: i32 = atomic.exchange.acquire.device buffer, 1:i32\nis_held: bool = ne old, 0:i32\n\
             branch is_held, spin, done\ndone:",
            size_of::<Header>() + 8
        ))
    };
    assert_eq!(guarded("slt 0:i32, size").premises(), [about_argument(Claim::Zero)]);
    assert_eq!(guarded("slt size, 5:i32").premises(), []);
}

#[test]
fn a_fetch_is_answered_only_by_an_image_of_its_own_kind() {
    let image = ImageType { shape: Shape::Plane, channel: Channel::Unorm8, channels: 1 };
    let plane = Sampling { image, sampler: Sampler { is_linear: false, repeats: false } };
    // Whether the sampler is left, and whether the device library is.
    let ways = |floats: u32, axes: u32, sampling| {
        let operands = format!("buffer, 1:i32, {floats}:i32, {axes}:i32, x, x, x, 0:i32");
        let body = format!(
            "x: f32 = load.4 buffer\nred: i32 = fetch.0 {operands}\nanswer: i32 = fetch.4 {operands}\n\
             has: bool = ne answer, 0:i32\nbranch has, image, library\nimage:\nstore.4 buffer, red\njump done\n\
             library:\nold: i32 = atomic.xor.relaxed.device buffer, 1:i32\njump done\ndone:"
        );
        let mut target = Target::new(FormKind::Native, BlockShape::Exactly([1; 3]));
        target.textures[0] = Some(KnownTexture { offset: 0, modes: 0, sampling });
        let text = kernel(&body).lower(&target, &mut Verifying).unwrap().module.functions[0].to_string();
        ["sample", "atomic.xor"].map(|word| text.contains(word))
    };
    assert_eq!(ways(0, 2, Some(plane)), [true, false]);
    assert_eq!(ways(0, 1, Some(plane)), [true, false]);
    for (floats, axes, sampling) in [(0, 2, None), (1, 2, Some(plane)), (0, 3, Some(plane)), (0, 0, Some(plane))] {
        assert_eq!(ways(floats, axes, sampling), [false, true]);
    }
    let signed = Sampling { image: ImageType { channel: Channel::Snorm8, ..image }, ..plane };
    assert_eq!(ways(0, 2, Some(signed)), [true, true]);
}

#[test]
fn lines_reach_only_a_driver_that_takes_them() {
    let header = size_of::<Header>();
    let text = format!("file a.hip\nentry:\nbuffer: ptr = parameter.{header}\nstore.4 buffer, 1:i32 @0:77\nreturn");
    let kernel = Kernel { functions: vec![text.parse().unwrap()], ..kernel("") };
    for form in FormKind::ALL {
        let has_line = |features| {
            let target = Target { features, ..Target::new(form, BlockShape::Exactly([1; 3])) };
            let bytes = kernel.spirv(&kernel.lower(&target, &mut Verifying).unwrap(), &target);
            let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            const OP_LINE: u32 = 4 << 16 | 8;
            words.windows(3).any(|inst| inst[0] == OP_LINE && inst[2] == 77)
        };
        assert_eq!([Features::LINES, Features::empty()].map(has_line), [true, false], "{form:?}");
    }
}

#[test]
fn a_driver_that_inlines_eagerly_has_its_library_called_on_single_registers() {
    let body = "thread: i32 = thread_index.0\nwide: i64 = zext thread\nbytes: i64 = mul wide, 8:i64\n\
                own: ptr = offset buffer, bytes\nx: f64 = load.8 own\nroot: f64 = math.sqrt x\nstore.8 own, root";
    let lanes = |workarounds, register_bytes| {
        let target = Target { workarounds, register_bytes, ..Target::new(FormKind::Block, BlockShape::USUAL) };
        let Module { functions } = kernel(body).lower(&target, &mut Verifying).unwrap().module;
        let insts = functions.iter().flat_map(|function| function.values().map(move |value| &function[value]));
        insts.filter(|inst| inst.op == Op::Math(Math::sqrt)).map(|inst| inst.ty.lanes).max()
    };
    assert_eq!([16, 32, 64].map(|bytes| lanes(Workarounds::EAGER_INLINING, bytes)), [2, 4, 8].map(Some));
    assert_eq!(lanes(Workarounds::empty(), 32), Some(16));
}

#[test]
fn such_a_driver_converts_single_registers_outside_the_entry_point() {
    let convert = "thread: i32 = thread_index.0\nwide: i64 = zext thread\nbytes: i64 = mul wide, 8:i64\n\
                   own: ptr = offset buffer, bytes\nx: i32 = load.4 own\ny: f64 = sitofp x\nstore.8 own, y";
    let mut kernel = kernel(&format!("{convert}\ndone: tuple = call.1 buffer"));
    kernel.functions.push(format!("takes ptr\nentry:\nbuffer: ptr = argument.0\n{convert}\nreturn").parse().unwrap());
    let workarounds = Workarounds::EAGER_INLINING;
    let target = Target { workarounds, register_bytes: 32, ..Target::new(FormKind::Block, BlockShape::USUAL) };
    let Module { functions } = kernel.lower(&target, &mut Verifying).unwrap().module;
    let lanes = |function: &Function| {
        let insts = function.values().map(|value| &function[value]);
        insts.filter(|inst| inst.op == Op::Cast(Cast::SignedToFloat)).map(|inst| inst.ty.lanes).max()
    };
    assert_eq!(Vec::from_iter(functions.iter().filter_map(lanes)), [16, 4]);
}

#[test]
fn a_shader_indexes_a_private_array_only_by_constants_where_it_can() {
    let text = format!(
        "private 64 align 4
        entry:
          buffer: ptr = parameter.{}
          array: ptr = private.0
          thread: i32 = thread_index.0
          is_inside: bool = ult thread, 5:i32
          jump outer
        outer:
          row: i64 = phi entry 0:i64, between next_row
          jump inner
        inner:
          column: i64 = phi outer 0:i64, inner next_column
          bytes: i64 = add row, column
          cell: ptr = offset array, bytes
          store.4 cell, thread
          next_column: i64 = add column, 4:i64
          has_column: bool = ult next_column, 16:i64
          branch has_column, inner, between
        between:
          next_row: i64 = add row, 16:i64
          has_row: bool = ult next_row, 64:i64
          branch has_row, outer, done
        done:
          chosen: ptr = select is_inside, buffer, array
          second: ptr = offset chosen, 4:i64
          value: i32 = load.4 second
          store.4 buffer, value
          return",
        size_of::<Header>()
    );
    let kernel = Kernel { functions: vec![text.parse().unwrap()], ..kernel("") };
    let target = Target {
        dialect: Dialect::Vulkan,
        features: Features::MANY_REGISTERS,
        ..Target::new(FormKind::Native, BlockShape::Exactly([32, 1, 1]))
    };
    let function = &kernel.lower(&target, &mut Verifying).unwrap().module.functions[0];
    let is_unknown = |inst: &Inst| match inst.op {
        Op::Private(_) => false,
        Op::Offset => function.constant(inst.args[1]).is_none(),
        _ => true,
    };
    assert!(!function.any(|inst| inst.ty.points_within_block() && is_unknown(inst)), "{function}");
    assert_eq!(function.to_string().matches("store.4").count(), 17, "{function}");
}
