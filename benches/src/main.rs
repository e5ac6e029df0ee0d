//! Runs Rosehip's benchmarks. A full run also rewrites the tables and the chart of docs/performance.md.

mod chart;
mod page;
mod row;
mod suite;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use serde::Serialize;
use std::fs;
use std::path::{Path, PathBuf};

const DEVICES: [&str; 2] = ["pocl", "intel-cpu"];

#[derive(Parser)]
#[command(about)]
struct Options {
    /// Run only the rows whose names start like this, such as kernels/tree or calls
    rows: Vec<String>,
    /// The devices to run on, as scripts/on names them
    #[arg(long, value_delimiter = ',', default_values = DEVICES)]
    devices: Vec<String>,
    /// What to time with
    #[arg(long, value_enum, default_value_t)]
    clock: Clock,
    /// The installed tree to measure [default: build/]
    #[arg(long, env = "ROSEHIP_PREFIX")]
    prefix: Option<PathBuf>,
    /// Where to write the results [default: build/bench.json]
    #[arg(long)]
    json: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Clock {
    /// Elapsed time
    #[default]
    Wall,
    /// The process's CPU time, which other load on the machine disturbs less
    Cpu,
}

#[derive(Default, Serialize)]
struct Results {
    processor: String,
    cores: usize,
    clock: Clock,
    devices: Vec<String>,
    rows: Vec<row::Row>,
}

fn processor() -> Result<String> {
    let description = fs::read_to_string("/proc/cpuinfo")?;
    let field = |name| description.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| key.trim() == name);
    let [name, family, model] =
        ["model name", "cpu family", "model"].map(|name| field(name).map_or("?", |f| f.1.trim()));
    Ok(format!("{name} (family {family}, model {model})"))
}

fn write(path: &Path, contents: String) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?;
    let rows = suite::run(&options, &root)?;
    ensure!(!rows.is_empty(), "no row starts like that; docs/performance.md lists them");
    for (group, device) in row::OF_KERNELS.iter().flat_map(|group| options.devices.iter().map(move |own| (group, own)))
    {
        if let Some(mean) = row::mean_speed(&rows, group, device) {
            println!("{:<38} {device:<10} {mean:>8.2}x", format!("{group}, geometric mean"));
        }
    }

    let cores = std::thread::available_parallelism()?.get();
    let results = Results { processor: processor()?, cores, clock: options.clock, devices: options.devices, rows };
    let json = options.json.unwrap_or_else(|| root.join("build/bench.json"));
    write(&json, serde_json::to_string_pretty(&results)? + "\n")?;
    if options.rows.is_empty() && results.devices == DEVICES && results.clock == Clock::Wall {
        let manual = root.join("docs/performance.md");
        write(&manual, page::update(&fs::read_to_string(&manual)?, &results)?)?;
        write(&root.join("docs/performance.svg"), chart::draw(&results))?;
    }
    Ok(())
}
