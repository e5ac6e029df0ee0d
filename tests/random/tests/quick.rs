//! The seeds that every `make test` runs. `make check-random` runs many more.

use std::process::Command;

fn passes(arguments: &str) -> bool {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rosehip-random"));
    command.args(arguments.split(' ')).arg("--shrink-seconds=30").status().unwrap().success()
}

#[test]
fn on_drivers() {
    assert!(passes("0..12 --devices pocl,intel-cpu,level0-gpu,mali-g52,vulkan-8,vulkan-bare"));
}

#[test]
fn in_the_interpreter() {
    assert!(passes("--interpret 0..800"));
    assert!(passes("--interpret 1200..1400 --lanes 64"));
}

/// An expected failure: in the portable form, on sub-groups of 8, the launch does not end. The cause is not known.
#[test]
fn seed_931_hangs_with_64_lanes() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rosehip-random"));
    let output = command.args("--interpret 931..932 --lanes 64 --shrink-seconds=0".split(' ')).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(text.contains("the launch does not end"), "it fails in another way, or not at all: {text}");
}
