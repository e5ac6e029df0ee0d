//! The seeds that every `make test` runs. `make check-random` runs many more.

use std::process::Command;

fn passes(arguments: &str) -> bool {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rosehip-random"));
    command.args(arguments.split(' ')).arg("--shrink-seconds=30").status().unwrap().success()
}

#[test]
fn on_drivers() {
    assert!(passes("0..8 --devices pocl,intel-cpu,level0-gpu,mali-g52,vulkan-8,vulkan-bare"));
}

#[test]
fn in_the_interpreter() {
    assert!(passes("--interpret 0..800"));
    assert!(passes("--interpret 1200..1400 --lanes 64"));
}

/// Its loop that waits is outlined, so a work-item must be able to lose its turn inside a call.
#[test]
fn a_wait_in_a_piece_of_a_long_kernel() {
    assert!(passes("--interpret 931 --lanes 64"));
}

#[test]
fn checks_find_planted_bugs_and_no_others() {
    for bug in ["", " --plant overrun", " --plant race"] {
        assert!(passes(&format!("0..4 --one-launch --devices intel-cpu --forms block --check memory,race,init{bug}")));
    }
}
