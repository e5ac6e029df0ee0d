//! The rules for a kernel's functions together.
//!
//! | Rule | Stages |
//! |---|---|
//! | A call has the arguments and results of its callee's signature, and its fields follow it in its block | All |
//! | They follow it at once | [`Stage::Imported`] |
//! | A function calls only later ones | [`Stage::Imported`] |
//! | A kernel has no signature, and a callee a short one | [`Stage::Imported`] |
//! | A callee has no shared memory, barrier, vote or shuffle | [`Stage::Imported`] |
//!
//! They are checked of what an image holds, and of what goes to a driver.

use super::{Stage, Violation};
use crate::ssa::*;

/// The most parameters, and the most results, of a called function. A gang's may be four times as many, and SPIR-V
/// allows 255.
pub const MAX_CALL_VALUES: usize = 32;

/// Each function must obey the rules of the stage by itself.
pub fn verify_calls(functions: &[Function], stage: Stage) -> Result<(), Violation> {
    let is_imported = stage == Stage::Imported;
    for (number, function) in functions.iter().enumerate() {
        if is_imported && !is_signature_right(function, number == 0) {
            return Err(Violation {
                problem: "the signature or the memory is wrong",
                place: format!("function {number}"),
            });
        }
        for block in function.block_ids() {
            let mut call = None;
            for &value in &function[block].insts {
                let inst = &function[value];
                let is_right = match inst.op {
                    Op::Call(callee) => {
                        let callee =
                            functions.get(callee as usize).filter(|_| callee as usize > number || !is_imported);
                        call = callee.map(|callee| (value, &callee.signature));
                        let types = inst.args.iter().map(|&arg| &function[arg].ty);
                        call.is_some_and(|(_, signature)| types.eq(&signature.parameters))
                    }
                    Op::Field(at) => call.is_some_and(|(tuple, signature)| {
                        inst.args[..] == [tuple] && signature.results.get(at as usize) == Some(&inst.ty)
                    }),
                    _ => {
                        call = call.filter(|_| !is_imported);
                        number == 0 || !is_imported || !is_for_kernels(&inst.op)
                    }
                };
                if !is_right {
                    let place = format!("`{}`", function.line(value));
                    return Err(Violation { problem: "a call or a callee is wrong", place });
                }
            }
        }
    }
    Ok(())
}

fn is_signature_right(function: &Function, is_kernel: bool) -> bool {
    let Signature { parameters, results, is_inline, .. } = &function.signature;
    let most = if is_kernel { 0 } else { MAX_CALL_VALUES };
    let is_plain = |ty: &Type| ty.bits() > 0 && ty.lanes == 1 && ty.space().is_none_or(|space| space == Space::Generic);
    let are_right = |types: &[Type]| types.len() <= most && types.iter().all(is_plain);
    are_right(parameters) && are_right(results) && !is_inline && (is_kernel || function.shared.is_empty())
}

fn is_for_kernels(op: &Op) -> bool {
    let asks_of_memory = matches!(op, Op::DynamicShared | Op::ParameterAddress | Op::IsShared | Op::IsPrivate);
    asks_of_memory
        || matches!(op, Op::Barrier | Op::WarpBarrier | Op::SyncMask | Op::BriefLock | Op::Ballot | Op::Shuffle)
}
