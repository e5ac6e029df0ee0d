//! The seeds that every `make test` runs. `make check-random` runs many more.

use std::process::Command;

#[test]
fn random_kernels_agree_with_the_evaluator() {
    let status = Command::new(env!("CARGO_BIN_EXE_rosehip-random")).args(["0..12", "--shrink-seconds=30"]).status();
    assert!(status.unwrap().success());
}
