//! Lowers a kernel under the verifier, and runs each launch in every form, in the interpreter.

use crate::evaluate::{Evaluation, INITIAL, evaluate};
use crate::failure::{Failure, Symptom, compare};
use crate::syntax::*;
use crate::{Options, lower, report};
use anyhow::Result;
use fastrand::Rng;
use rosehip_codegen::{BlockShape, Layout, Lowered, Observer, Target, Verifying};
use rosehip_image::launch::Header;
use rosehip_image::{Features, FormKind, Shuffles, SubGroups, Workarounds, premises};
use rosehip_interpreter::{Driver, Memory};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, mpsc};
use std::thread;

/// Some seconds' worth of instructions.
const PATIENCE: u64 = 400_000_000;

/// Checks the seeds on every core, and returns whether all passed.
pub fn run_all(options: &Options) -> Result<bool> {
    let seeds = Mutex::new(options.seeds.clone());
    let (sender, outcomes) = mpsc::channel();
    let mut runs = BTreeMap::<_, usize>::new();
    let mut failed_seeds = vec![];
    thread::scope(|scope| -> Result<()> {
        for sender in vec![sender; thread::available_parallelism()?.get()] {
            let next = || seeds.lock().ok()?.next();
            scope.spawn(move || {
                let kernels = std::iter::from_fn(next).map(|seed| options.kernel(seed));
                kernels.map(|kernel| (check(&kernel), kernel)).try_for_each(|outcome| sender.send(outcome).ok())
            });
        }
        for (outcome, kernel) in outcomes {
            match outcome {
                Ok(forms) => forms.iter().for_each(|form| *runs.entry(form.name()).or_default() += 1),
                Err(failure) => {
                    println!("FAILED seed {}: {:?}\n{}", kernel.seed, failure.symptom, failure.detail);
                    failed_seeds.push(kernel.seed);
                    report::shrink_and_keep(options, &kernel, failure, |candidates, failure| {
                        Ok(first_failing(candidates, failure))
                    })?;
                }
            }
        }
        Ok(())
    })?;
    println!("launches that were right, by form: {runs:?}\nseeds that failed: {failed_seeds:?}");
    Ok(failed_seeds.is_empty())
}

fn first_failing(kernels: &[Kernel], failure: &mut Failure) -> Option<usize> {
    let fails_alike = |kernel| check(kernel).err().filter(|found| found.symptom == failure.symptom);
    let (index, found) = kernels.iter().enumerate().find_map(|(index, kernel)| Some((index, fails_alike(kernel)?)))?;
    *failure = found;
    Some(index)
}

/// Gives the form of each run.
fn check(kernel: &Kernel) -> Result<Vec<FormKind>, Failure> {
    let source = lower::kernel(kernel);
    let mut random = Rng::with_seed(kernel.seed);
    let mut forms = vec![];
    for (index, launch) in kernel.launches.iter().enumerate() {
        let expected = evaluate(kernel, launch).expect("only defined kernels are checked");
        let shape = if random.bool() { BlockShape::Exactly(launch.block) } else { BlockShape::class_of(launch.block) };
        // The verifier takes a seventh of the time, and the launches differ little for it.
        let observer: &mut dyn Observer = if index == 0 { &mut Verifying } else { &mut () };
        let mut prepared = None;
        let grants =
            premises::grants(&source.premises(), launch.grid, launch.block, &arguments(launch, [0; INPUTS + OUTPUTS]));
        for form in FormKind::ALL {
            let mut target = target(form, shape, &mut random);
            let has_grants = form == FormKind::Block && grants.iter().any(Option::is_some);
            if has_grants {
                target.grants = grants;
            }
            let failure =
                |symptom, detail| Failure { symptom, launch: Some(index), detail: format!("{detail}\nfor {target:?}") };
            let lowered = catch_unwind(AssertUnwindSafe(|| {
                let mut lower = |target: &Target| match has_grants {
                    true => source.lower(target, observer),
                    false => prepared.get_or_insert_with(|| source.prepare(shape, observer)).lower(target, observer),
                };
                let unfused = Target { fusable_axes: [false; 3], ..target };
                lower(&target).or_else(|_| lower(&unfused))
            }));
            let Ok(lowered) = lowered.map_err(|_| failure(Symptom::DoesNotCompile, "lowering panicked".into()))? else {
                continue;
            };
            let driver = driver(kernel, &target, &expected, &mut random);
            run(kernel, launch, &lowered, driver, &expected).map_err(|(symptom, detail)| {
                failure(symptom, format!("{detail}\nin {:?}, under {driver:?}", lowered.form))
            })?;
            forms.push(form);
        }
    }
    Ok(forms)
}

/// Workarounds must do no harm where there is no fault.
fn target(form: FormKind, shape: BlockShape, random: &mut Rng) -> Target {
    let mut workarounds = Workarounds::from_bits_truncate(random.u32(..) & random.u32(..) & random.u32(..));
    workarounds.set(Workarounds::SERIAL_SUB_GROUPS, random.bool());
    // The narrowest make the most code, and so are the rarest.
    let width = [1, 4, 8, 8, 8, 16, 16, 16, 16, 32, 32, 32, 32, 32, 64, 64][random.usize(..16)];
    let shuffles = if width == 1 || random.u32(..4) == 0 { Shuffles::None } else { Shuffles::Khronos };
    let layout = Layout {
        sub_groups: SubGroups { width, shuffles, is_required: false },
        local_bytes: if random.u32(..8) == 0 { 0 } else { Layout::USUAL.local_bytes },
        ..Layout::USUAL
    };
    let features = if random.u32(..4) == 0 { Features::ATOMICS_64 } else { Features::ATOMICS_64 | Features::DOUBLE };
    let later = [Features::AVX_512, Features::GATHERS].into_iter().filter(|_| random.bool());
    let intrinsics = later.fold(Features::INTRINSICS, Features::union);
    let features = if random.u32(..4) == 0 { features } else { features | intrinsics };
    let register_bytes = if features.contains(Features::AVX_512) { 64 } else { 16 << random.u32(..2) };
    // With a cache of one byte, every store that can passes it by.
    let (cache_bytes, fusable_axes) = (random.u32(..2), [random.bool(); 3]);
    // Few random kernels would gain from tiles.
    let forced_tiles = random.bool().then(|| random.u8(..));
    Target {
        layout,
        features,
        workarounds,
        cache_bytes,
        register_bytes,
        fusable_axes,
        forced_tiles,
        ..Target::new(form, shape)
    }
}

fn driver(kernel: &Kernel, target: &Target, expected: &Evaluation, random: &mut Rng) -> Driver {
    let workers = random.u32(1..4);
    // A worker takes a long time to conclude that the others are not running. A file test waits for that.
    let needs_all = expected.needs_resident_blocks;
    Driver {
        seed: random.u64(..),
        workers,
        scratch_bytes: if needs_all { u64::MAX } else { 1 << random.u32(10..20) },
        serial_sub_groups: target.workarounds.contains(Workarounds::SERIAL_SUB_GROUPS),
        resident_groups: if needs_all { usize::MAX } else { random.usize(1..4) },
        patience: PATIENCE,
        finds_races: !kernel.races_on_purpose() && (workers > 1 || target.form != FormKind::Block),
    }
}

fn arguments(launch: &Launch, pointers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    pointers.into_iter().chain(launch.arguments.map(i64::cast_unsigned)).flat_map(u64::to_le_bytes).collect()
}

fn run(
    kernel: &Kernel,
    launch: &Launch,
    lowered: &Lowered,
    driver: Driver,
    expected: &Evaluation,
) -> Result<(), (Symptom, String)> {
    let mut memory = Memory::default();
    let input = memory.allocate(&INITIAL[..]);
    let outputs = [(); OUTPUTS].map(|()| memory.allocate(INITIAL[..OUTPUT_BYTES].to_vec()));
    let verdict = memory.allocate(vec![0; 4]);
    let pointers =
        [input + INPUT_ORIGIN as u64; INPUTS].into_iter().chain(outputs.map(|start| start + OUTPUT_ORIGIN as u64));
    let arguments = arguments(launch, pointers);
    let dynamic_shared_bytes = kernel.dynamic_shared_bytes() as u32;
    let header = Header { grid: launch.grid, block: launch.block, dynamic_shared_bytes, verdict, ..Header::default() };
    let outcome = rosehip_interpreter::run(
        lowered,
        &rosehip_interpreter::Launch { header, arguments: &arguments, driver },
        &mut memory,
    );
    outcome.map_err(|fault| (Symptom::CrashesOrHangs, fault.to_string()))?;
    let has_trapped = memory.bytes(verdict)[0] != 0;
    let difference = compare(kernel, has_trapped, outputs.map(|start| memory.bytes(start)), expected);
    difference.map_or(Ok(()), |detail| Err((Symptom::WrongResult, detail)))
}
