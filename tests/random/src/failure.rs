//! How a kernel can fail, and the comparison of its results with the evaluator's.

use crate::evaluate::{Evaluation, INITIAL};
use crate::print;
use crate::syntax::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symptom {
    DoesNotCompile,
    InvalidModule,
    LaunchFails,
    CrashesOrHangs,
    WrongResult,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub symptom: Symptom,
    /// The index of the launch, if the kernel got that far.
    pub launch: Option<usize>,
    pub detail: String,
}

/// Says what is wrong with the end of a launch, if anything.
pub fn compare(kernel: &Kernel, has_trapped: bool, outputs: [&[u8]; OUTPUTS], expected: &Evaluation) -> Option<String> {
    match (&expected.trap, has_trapped) {
        (None, false) => difference(kernel, outputs, &expected.outputs),
        (None, true) => Some("it trapped".into()),
        (Some(_), false) => Some("it did not trap".into()),
        (Some(forbidden), true) => {
            let has_changed = |at: &usize| outputs[at / OUTPUT_BYTES][at % OUTPUT_BYTES] != INITIAL[at % OUTPUT_BYTES];
            let at = forbidden.iter().cloned().flatten().find(has_changed)?;
            Some(format!("byte {at} of the outputs was written beyond a barrier that followed a trap"))
        }
    }
}

fn difference(kernel: &Kernel, got: [&[u8]; OUTPUTS], expected: &[u8]) -> Option<String> {
    let buffers = got.into_iter().zip(expected.chunks(OUTPUT_BYTES));
    let (output, (got, expected)) = buffers.enumerate().find(|(_, (got, expected))| got != expected)?;
    let (name, size) = (print::array_name(kernel, INPUTS + output), kernel.arrays[INPUTS + output].ty.bytes());
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0_u64, |number, &byte| number << 8 | u64::from(byte));
    let elements = (-((OUTPUT_ORIGIN / size) as i64)..).zip(got.chunks(size).zip(expected.chunks(size)));
    let wrong: Vec<_> = elements
        .filter(|(_, (got, expected))| got != expected)
        .map(|(index, (got, expected))| format!("{name}[{index}] is {:#x}, not {:#x}", number(got), number(expected)))
        .collect();
    Some(format!("{} wrong elements: {}", wrong.len(), wrong[..wrong.len().min(3)].join("; ")))
}
