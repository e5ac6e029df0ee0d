//! Runs the functions in `files/*.ssa`. Lines of `---` part a file's cases, and lines of `===` part a kernel from its
//! callees. A case's comments say what must hold.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `; shape: WIDTH HEIGHT` | What follows is about blocks of that shape, and not [`BlockShape::USUAL`] |
//! | `; width: ITEMS` | What follows is about sub-groups of that width, and not 32 |
//! | `; cpu: intrinsics` | What follows is about a CPU that masks and gathers, and has a cache of 1 KiB |
//! | `; cpu: avx2` | The same, with no scatters and narrower registers |
//! | `; faults: NAMES` | What follows is about a driver that needs those [`Workarounds`] |
//! | `; fusable: AXES` | What follows is about a launch whose blocks may be fused along those, such as `xy` |
//! | `; after: PASS` | What follows is about the functions after that pass, or about `demands` or `forms` |
//! | `; check: TEXT` | It holds the text, beyond that of the last `check` |
//! | `; not: TEXT` | It holds the text nowhere |
//! | `; run: BLOCKS WIDTH HEIGHT` | Runs each form, for that shape and for its class, in the interpreter, one work-group at a time. The portable form runs on every width |
//! | `; run-on-cpu: …` | The same, for the block form alone |
//! | `; word: INDEX VALUE` | Each of those runs left this in the buffer |
//! | `; invalid: STAGE TEXT` | The verifier refuses the function so. It is not lowered |
//!
//! `parameter.buffer` is the address of zeroed words, `parameter.number` is 5, and `parameter.width` is the block's.
//! The result of every pass is verified, and must read back from its text.

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use rosehip_codegen::ssa::Function;
use rosehip_codegen::{BlockShape, Kernel, Layout, Observer, Stage, Target, Verifying, verify, verify_calls};
use rosehip_image::launch::Header;
use rosehip_image::{Features, FormKind, Shuffles, SubGroups, Workarounds};
use rosehip_interpreter::{Driver, Launch, Memory};
use std::collections::HashMap;
use std::mem::offset_of;
use std::process::ExitCode;

const ARGUMENTS: usize = size_of::<Header>();
const AVX_2: Features = Features::INTRINSICS.union(Features::GATHERS);
const AVX_512: Features = AVX_2.union(Features::AVX_512);

/// The text after each pass, for one form.
#[derive(Default)]
struct Texts(HashMap<String, String>);

impl Observer for Texts {
    fn function(&mut self, pass: &str, stage: Stage, function: &Function) {
        Verifying.function(pass, stage, function);
        let text = function.to_string();
        assert_eq!(text.parse::<Function>().unwrap().to_string(), text, "after {pass}");
        self.0.entry(pass.into()).or_default().push_str(&text);
    }

    fn demands(&mut self, text: &dyn Fn() -> String) {
        self.0.insert("demands".into(), text());
    }
}

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files"))? {
        let path = entry?.path();
        for (number, case) in (1..).zip(std::fs::read_to_string(&path)?.split("\n---\n").map(String::from)) {
            let name = format!("{}::{number}", path.file_stem().unwrap_or_default().display());
            trials.push(Trial::test(name, move || Ok(check(&case).map_err(|error| format!("{error:#}"))?)));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn numbers<const COUNT: usize>(text: &str) -> Result<[u32; COUNT]> {
    let numbers: Vec<_> = text.split(' ').map(str::parse).collect::<Result<_, _>>()?;
    numbers.try_into().ok().context("the count of numbers is wrong")
}

fn check(case: &str) -> Result<()> {
    let text = case.replace("parameter.buffer", &format!("parameter.{ARGUMENTS}"));
    let text = text.replace("parameter.width", &format!("parameter.{}", offset_of!(Header, block)));
    let text = text.replace("parameter.number", &format!("parameter.{}", ARGUMENTS + 8));
    let functions: Vec<Function> = text.split("\n===\n").map(str::parse).collect::<Result<_, _>>()?;
    let is_directive = |(word, _): &(&str, &str)| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let directives: Vec<_> =
        case.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(": ")).filter(is_directive).collect();
    ensure!(!directives.is_empty(), "the case checks nothing");
    if let [("invalid", value)] = directives[..] {
        return check_refusal(&functions, value);
    }

    verify_calls(&functions, Stage::Imported)?;
    let kernel = Kernel { name: "case".into(), functions, warp_size: 32, parameter_bytes: ARGUMENTS as u32 + 16 };
    let mut target = Target::new(FormKind::Block, BlockShape::USUAL);
    let mut subject = String::new();
    let mut checked = 0;
    let mut buffers = Vec::new();
    for (word, value) in directives {
        match word {
            "shape" => target.shape = numbers(value).map(|[width, height]| BlockShape::Exactly([width, height, 1]))?,
            "cpu" if value == "intrinsics" => target = with_intrinsics(target, AVX_512),
            "cpu" if value == "avx2" => target = with_intrinsics(target, AVX_2),
            "faults" => target.workarounds = Workarounds::from_list(value).ok().context("no such workaround")?,
            "fusable" => target.fusable_axes = ['x', 'y', 'z'].map(|axis| value.contains(axis)),
            "width" => target.layout.sub_groups = sub_groups(value.parse()?, Shuffles::Khronos),
            "after" => {
                subject = texts(&kernel, target).remove(value).with_context(|| format!("no pass {value} ran"))?;
                checked = 0;
            }
            "check" => {
                let found = subject[checked..].find(value);
                checked += found.with_context(|| format!("`{value}` is missing from\n{subject}"))? + value.len();
            }
            "not" => ensure!(!subject.contains(value), "`{value}` is in\n{subject}"),
            "run" | "run-on-cpu" => buffers = run(&kernel, numbers(value)?, word == "run")?,
            "word" => {
                let [index, wanted] = numbers(value)?;
                let found: Vec<_> = buffers.iter().map(|buffer| buffer[index as usize]).collect();
                ensure!(!found.is_empty() && found.iter().all(|&word| word == wanted), "word {index} is {found:?}");
            }
            _ => bail!("there is no directive {word}"),
        }
    }
    Ok(())
}

fn with_intrinsics(target: Target, features: Features) -> Target {
    Target { features: target.features | features, cache_bytes: 1024, ..target }
}

fn sub_groups(width: u32, shuffles: Shuffles) -> SubGroups {
    if width == 1 { SubGroups::NONE } else { SubGroups { width, shuffles, is_required: false } }
}

fn texts(kernel: &Kernel, mut target: Target) -> HashMap<String, String> {
    let mut all = HashMap::new();
    let describe = |form| {
        let mut texts = Texts::default();
        target.form = form;
        let lowered = kernel.lower(&target, &mut texts);
        texts.0.into_iter().for_each(|(pass, text)| _ = all.entry(pass).or_insert(text));
        lowered.map_or_else(|reason| format!("{reason}\n"), |lowered| format!("{:?}\n", lowered.form))
    };
    let forms = FormKind::ALL.map(describe).concat();
    all.insert("forms".into(), forms);
    all
}

fn check_refusal(functions: &[Function], directive: &str) -> Result<()> {
    let (name, problem) = directive.split_once(' ').context("`invalid` takes a stage and a text")?;
    let stages = [Stage::Imported, Stage::Thread, Stage::Masked, Stage::Gang, Stage::Worker, Stage::Machine];
    let stage = stages.into_iter().find(|stage| format!("{stage:?}") == name).context("there is no such stage")?;
    let violation = verify(&functions[0], stage)
        .and_then(|()| verify_calls(functions, stage))
        .err()
        .context("the function is valid")?;
    ensure!(violation.to_string().contains(problem), "{violation}");
    Ok(())
}

/// Gives the buffer after each run.
fn run(kernel: &Kernel, [blocks, width, height]: [u32; 3], in_every_form: bool) -> Result<Vec<Vec<u32>>> {
    let header = Header { grid: [blocks, 1, 1], block: [width, height, 1], ..Header::default() };
    let forms = FormKind::ALL.into_iter().filter(|&form| in_every_form || form == FormKind::Block);
    let shapes = [BlockShape::Exactly(header.block), BlockShape::class_of(header.block)];
    let mut targets: Vec<_> = forms.flat_map(|form| shapes.map(|shape| Target::new(form, shape))).collect();
    for width in [1, 4, 8, 16, 32, 64].into_iter().filter(|_| in_every_form) {
        let usual = Target::new(FormKind::Portable, shapes[0]);
        let layout = Layout { sub_groups: sub_groups(width, Shuffles::None), local_bytes: 0, ..usual.layout };
        targets.push(Target { layout, workarounds: Workarounds::SERIAL_SUB_GROUPS, ..usual });
        targets.push(Target {
            layout: Layout { sub_groups: sub_groups(width, Shuffles::Khronos), ..usual.layout },
            ..usual
        });
    }
    targets.extend([AVX_2, AVX_512].map(|features| with_intrinsics(Target::new(FormKind::Block, shapes[0]), features)));
    targets.push(Target { fusable_axes: [true; 3], ..Target::new(FormKind::Block, shapes[0]) });
    let mut buffers = Vec::new();
    for target in targets {
        let driver = Driver { serial_sub_groups: !target.workarounds.is_empty(), ..Driver::default() };
        let Ok(lowered) = kernel.lower(&target, &mut Verifying) else { continue };
        let mut memory = Memory::default();
        let buffer = memory.allocate(vec![0; 4096]);
        let arguments = &[buffer, 5].map(u64::to_le_bytes).concat();
        rosehip_interpreter::run(&lowered, &Launch { header, arguments, driver }, &mut memory)
            .with_context(|| format!("{target:?}"))?;
        buffers.push(memory.bytes(buffer).as_chunks().0.iter().copied().map(u32::from_le_bytes).collect());
    }
    Ok(buffers)
}
