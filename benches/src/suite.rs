//! Builds the programs in `programs/`, and runs or times them.

use crate::row::Row;
use crate::{Clock, Options};
use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use tempfile::TempDir;

/// The OpenCL headers come with PoCL, and the loader has no unversioned name unless a development package adds one.
const OPENCL: &[&str] = &["-idirafter", "../.deps/pocl/env/include", "-l:libOpenCL.so.1", "-pthread"];
const VULKAN: &[&str] = &[
    "-idirafter",
    "../.deps/vulkan/env/include",
    "../.deps/vulkan/env/lib/libvulkan.so.1",
    "-Xlinker",
    "--allow-shlib-undefined",
];
const GPU_STAND_IN: &str = "mali-g52";
const HOST_COMPILER: &str = "clang++-22";

pub struct Suite<'a> {
    options: &'a Options,
    root: &'a Path,
    hipcc: PathBuf,
    work: TempDir,
    rows: Vec<Row>,
}

/// What a process took, and what it printed.
struct Run {
    seconds: f64,
    output: String,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn children_cpu_seconds() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 * 1e-6)
}

pub fn run(options: &Options, root: &Path) -> Result<Vec<Row>> {
    let hipcc = options.prefix.clone().unwrap_or_else(|| root.join("build")).join("bin/hipcc");
    let hipcc = hipcc.canonicalize().with_context(|| format!("no {}: run make first", hipcc.display()))?;
    let mut suite = Suite { options, root, hipcc, work: tempfile::tempdir()?, rows: vec![] };
    suite.kernels()?;
    suite.self_timed("shapes", &["shapes/"], &[])?;
    suite.self_timed("sums", &["sums/"], &[])?;
    suite.self_timed("textures", &["textures/"], OPENCL)?;
    suite.self_timed("calls", &["calls/", "memory/after_a_million_launches"], OPENCL)?;
    suite.self_timed("growth", &["growth/"], &[])?;
    suite.self_timed("thrust", &["thrust/"], &[])?;
    suite.sort_against_tbb()?;
    suite.libraries()?;
    suite.gpu_forms()?;
    suite.warm_start()?;
    suite.cold_start()?;
    suite.first_launches()?;
    suite.small_build()?;
    suite.sample()?;
    suite.scaling()?;
    Ok(suite.rows)
}

impl Suite<'_> {
    /// Whether any row whose name starts like one of these may be asked for.
    fn wants(&self, starts: &[&str]) -> bool {
        let overlaps =
            |filter: &String| starts.iter().any(|start| start.starts_with(filter) || filter.starts_with(start));
        self.options.rows.is_empty() || self.options.rows.iter().any(overlaps)
    }

    fn add(&mut self, row: Row) {
        let device = row.device.as_deref().unwrap_or("");
        let fraction = row.memcpy_fraction.map(|f| format!("  {:.0}% of memcpy", 100.0 * f)).unwrap_or_default();
        println!("{:<38} {device:<10} {:>9}  {}{fraction}{}", row.name, row.result(), row.figures(), row.range());
        self.rows.push(row);
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        // Cargo sets this, and programs would load its runtime in place of the tree's.
        command.current_dir(self.root.join("benches")).env_remove("LD_LIBRARY_PATH");
        command
    }

    fn time(&self, command: &mut Command) -> Result<Run> {
        let (start, cpu_start) = (Instant::now(), children_cpu_seconds()?);
        let finished =
            command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
        let seconds = match self.options.clock {
            Clock::Wall => start.elapsed().as_secs_f64(),
            Clock::Cpu => children_cpu_seconds()? - cpu_start,
        };
        ensure!(finished.status.success(), "{command:?} failed: {}", finished.status);
        Ok(Run { seconds, output: String::from_utf8_lossy(&finished.stdout).into_owned() })
    }

    /// Builds a file of `programs/` with the compiler that its extension calls for. Returns the result and the time.
    fn build(&self, source: &str, flags: &[&str]) -> Result<(PathBuf, f64)> {
        let built = self.work.path().join(Path::new(source).file_stem().context("a source has a name")?);
        let mut command =
            if source.ends_with(".hip") { self.command(&self.hipcc) } else { self.command(HOST_COMPILER) };
        command.arg("-O2").arg(Path::new("programs").join(source)).arg("-o").arg(&built).args(flags);
        Ok((built, self.time(&mut command)?.seconds))
    }

    /// A command that runs on one device, with its caches in `cache`. `scripts/on` itself stays out of the timing.
    fn on(&self, device: &str, cache: &Path, program: &Path) -> Result<Command> {
        let mut ask = self.command(self.root.join("scripts/on"));
        let settings = self.time(ask.args([device, "printenv", "--null"]))?.output;
        let mut command = self.command(program);
        command.env_clear().envs(settings.split('\0').filter_map(|setting| setting.split_once('=')));
        command.env_remove("VK_INSTANCE_LAYERS");
        command.env("ROSEHIP_CACHE_DIR", cache.join("rosehip")).env("POCL_CACHE_DIR", cache.join("pocl"));
        Ok(command)
    }

    /// Runs a program that measures its own rows.
    fn self_timed(&mut self, name: &str, rows: &[&str], flags: &[&str]) -> Result<()> {
        if !self.wants(rows) {
            return Ok(());
        }
        let (program, _) = self.build(&format!("{name}.hip"), flags)?;
        for device in &self.options.devices {
            self.measure(&program, device, &self.options.rows, |name| name)?;
        }
        Ok(())
    }

    /// Adds the rows that a program prints, of those that start like one of `starts`.
    fn measure(&mut self, program: &Path, device: &str, starts: &[String], rename: fn(String) -> String) -> Result<()> {
        let mut command = self.on(device, self.work.path(), program)?;
        command.arg(if self.options.clock == Clock::Cpu { "cpu" } else { "wall" }).args(starts);
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        for line in BufReader::new(child.stdout.take().context("no pipe")?).lines() {
            let row: Row = serde_json::from_str(&line?)?;
            self.add(Row { name: rename(row.name.clone()), device: Some(device.into()), ..row });
        }
        let status = child.wait()?;
        ensure!(status.success(), "{} failed on {device}: {status}", program.display());
        Ok(())
    }

    fn kernels(&mut self) -> Result<()> {
        if !self.wants(&["native/", "kernels/", "checks/"]) {
            return Ok(());
        }
        let (loops, _) = self.build("loops.cpp", &["-c", "-O3", "-march=native", "-fopenmp"])?;
        let loops = loops.to_str().context("the temporary folder's name is not text")?;
        let (program, _) = self.build("kernels.hip", &[OPENCL, &["-Xlinker", loops, "-fopenmp"]].concat())?;
        for device in &self.options.devices {
            self.measure(&program, device, &self.options.rows, |name| name)?;
        }
        // The drivers' compilers take long over checked kernels, so one driver will do.
        match self.options.devices.last().filter(|_| self.wants(&["checks/"])) {
            Some(device) => self.checks(&program, device),
            None => Ok(()),
        }
    }

    /// The geometric mean of the kernels' times, and the process's peak memory, with checks and without.
    fn checks(&mut self, program: &Path, device: &str) -> Result<()> {
        let figures = |command: &mut Command| -> Result<Vec<f64>> {
            let output = self.time(command)?.output;
            Ok(output
                .lines()
                .map(|line| line.split(' ').next().unwrap_or_default().parse())
                .collect::<Result<_, _>>()?)
        };
        let mean = |microseconds: &[f64]| {
            (microseconds.iter().map(|time| time.ln()).sum::<f64>() / microseconds.len() as f64).exp() / 1e6
        };
        let run = |checks: &str| -> Result<[f64; 2]> {
            let mut command = self.on(device, self.work.path(), program)?;
            let clock = if self.options.clock == Clock::Cpu { "cpu" } else { "wall" };
            let figures = figures(command.args([clock, "alone/"]).env("ROSEHIP_CHECK", checks))?;
            let (&bytes, microseconds) = figures.split_last().context("it printed nothing")?;
            Ok([mean(microseconds), bytes])
        };
        let (simulated, _) = self.build("simulated.hip", OPENCL)?;
        let mut oclgrind = Command::new("oclgrind");
        oclgrind.arg(simulated).current_dir(self.root.join("benches"));
        let simulated = mean(&figures(&mut oclgrind)?);
        let (plain, memory, all) = (run("")?, run("memory")?, run("all")?);
        for (name, figures) in [("memory", memory), ("all", all)] {
            for (at, suffix) in ["", "_size"].into_iter().enumerate() {
                self.add(Row::new(&format!("checks/{name}{suffix}"), Some(device), figures[at], plain[at]));
            }
        }
        self.add(Row::new("checks/all_against_oclgrind", Some(device), all[0], simulated));
        Ok(())
    }

    /// Intel's driver does not load beside Debian's oneTBB, which is older than its own.
    fn sort_against_tbb(&mut self) -> Result<()> {
        const ROW: &str = "thrust/tbb_sort";
        if self.wants(&[ROW]) && self.options.devices.iter().any(|device| device == "pocl") {
            let (program, _) = self.build("thrust.hip", &["-DAGAINST_TBB", "-ltbb"])?;
            self.measure(&program, "pocl", &[ROW.into()], |name| name)?;
        }
        Ok(())
    }

    fn libraries(&mut self) -> Result<()> {
        if self.wants(&["libraries/"]) {
            let rivals = ["-l:libopenblas.so.0", "-lclblast", "-lfftw3f", "-lfftw3f_threads", "-lhipblas", "-lhipfft"];
            let (program, _) = self.build("libraries.hip", &[OPENCL, &rivals].concat())?;
            for device in &self.options.devices {
                self.measure(&program, device, &self.options.rows, |name| name)?;
            }
        }
        Ok(())
    }

    fn gpu_forms(&mut self) -> Result<()> {
        if self.wants(&["gpu/"]) {
            let (program, _) = self.build("gpu_forms.hip", OPENCL)?;
            self.measure(&program, GPU_STAND_IN, &self.options.rows, |name| name)?;
        }
        if self.wants(&["vulkan/"]) {
            let (program, _) = self.build("vulkan_forms.hip", VULKAN)?;
            self.measure(&program, "vulkan-8", &self.options.rows, |name| name)?;
        }
        if self.wants(&["gpu/thrust_"]) {
            let (program, _) = self.build("thrust.hip", &[])?;
            self.measure(&program, GPU_STAND_IN, &[], |name| name.replace("thrust/", "gpu/thrust_"))?;
        }
        Ok(())
    }

    fn warm_start(&mut self) -> Result<()> {
        if !self.wants(&["start/warm", "memory/small_program"]) {
            return Ok(());
        }
        let ((ours, _), (theirs, _)) = (self.build("small.hip", &[])?, self.build("small_opencl.cpp", OPENCL)?);
        for device in &self.options.devices {
            let cache = tempfile::tempdir()?;
            let mut commands = [self.on(device, cache.path(), &ours)?, self.on(device, cache.path(), &theirs)?];
            commands[1].arg(cache.path().join("saved"));
            let (mut seconds, mut bytes) = ([vec![], vec![]], [vec![], vec![]]);
            // The first rounds fill the caches, and the median passes over them.
            for _ in 0..15 {
                for (side, command) in commands.iter_mut().enumerate() {
                    let run = self.time(command)?;
                    seconds[side].push(run.seconds);
                    bytes[side].push(run.output.trim().parse()?);
                }
            }
            for (name, [ours, theirs]) in [("start/warm", seconds), ("memory/small_program", bytes)] {
                self.add(Row::new(name, Some(device), median(ours), median(theirs)));
            }
        }
        Ok(())
    }

    fn cold_start(&mut self) -> Result<()> {
        const NAME: &str = "start/cold_sort";
        if self.wants(&[NAME]) {
            let (program, build_seconds) = self.build("first_sort.hip", &[])?;
            for device in &self.options.devices {
                let cache = tempfile::tempdir()?;
                let run = self.time(&mut self.on(device, cache.path(), &program)?)?;
                self.add(Row::new(NAME, Some(device), run.seconds, build_seconds));
            }
        }
        Ok(())
    }

    /// Kernels that are hard on compilers, each against a smaller one of its kind, with empty caches.
    fn first_launches(&mut self) -> Result<()> {
        for (name, size, sizes) in [
            ("start/call_tree", "DEPTH", [12, 1]),
            ("start/barriers", "BARRIERS", [1000, 100]),
            ("start/statements", "STATEMENTS", [20_000, 2000]),
        ] {
            if !self.wants(&[name]) {
                continue;
            }
            let mut seconds = [vec![], vec![]];
            for (count, seconds) in sizes.into_iter().zip(&mut seconds) {
                let (program, build_seconds) = self.build("first_launch.hip", &[&format!("-D{size}={count}")])?;
                for device in &self.options.devices {
                    let cache = tempfile::tempdir()?;
                    let run = self.time(&mut self.on(device, cache.path(), &program)?)?;
                    seconds.push(if size == "DEPTH" {
                        build_seconds + run.seconds
                    } else {
                        run.output.trim().parse()?
                    });
                }
            }
            for (at, device) in self.options.devices.iter().enumerate() {
                self.add(Row::new(name, Some(device), seconds[0][at], seconds[1][at]));
            }
        }
        Ok(())
    }

    fn sample(&mut self) -> Result<()> {
        const NAMES: [&str; 2] = ["build/sample_time", "build/sample_size"];
        const SAMPLE: &str = "../../samples/thrust_sort.hip";
        if self.wants(&NAMES) {
            let (_, parsing) = self.build(SAMPLE, &["-fsyntax-only", "-w"])?;
            let (sample, seconds) = self.build(SAMPLE, &[])?;
            let (small, _) = self.build("small.hip", &[])?;
            self.add(Row::new(NAMES[0], None, seconds, parsing));
            self.add(Row::new(NAMES[1], None, sample.metadata()?.len() as f64, small.metadata()?.len() as f64));
        }
        Ok(())
    }

    fn small_build(&mut self) -> Result<()> {
        const NAME: &str = "build/small_program";
        if self.wants(&[NAME]) {
            let round = |_| Ok((self.build("small.hip", &[])?.1, self.build("hello.cpp", &[])?.1));
            let (ours, theirs) = (0..7).map(round).collect::<Result<_>>()?;
            self.add(Row::new(NAME, None, median(ours), median(theirs)));
        }
        Ok(())
    }

    /// What each kernel adds to an object of 500, against what it adds to one of 50.
    fn scaling(&mut self) -> Result<()> {
        const NAMES: [&str; 2] = ["build/scaling_time", "build/scaling_size"];
        if !self.wants(&NAMES) {
            return Ok(());
        }
        let build = |kernels: u32| -> Result<[f64; 2]> {
            let (object, seconds) = self.build("many_kernels.hip", &["-c", &format!("-DKERNELS={kernels}")])?;
            Ok([seconds, object.metadata()?.len() as f64])
        };
        let (one, fifty, five_hundred) = (build(1)?, build(50)?, build(500)?);
        for (i, name) in NAMES.into_iter().enumerate() {
            self.add(Row::new(name, None, (five_hundred[i] - one[i]) / 499.0, (fifty[i] - one[i]) / 49.0));
        }
        Ok(())
    }
}
