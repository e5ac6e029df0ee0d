//! Finds the arguments by which a kernel splits a thread's index within its block: with a division or a shift.

use super::about;
use crate::ssa::*;
use rosehip_image::premises::{Claim, Premise};

/// What a value that is the same in every block follows from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Constants,
    Argument(Premise),
    Arguments,
    /// With any of the others.
    Thread,
}

impl Source {
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Thread, _) | (_, Self::Thread) => Self::Thread,
            (Self::Constants, only) | (only, Self::Constants) => only,
            _ if self == other => self,
            _ => Self::Arguments,
        }
    }
}

pub fn find(kernel: &Function, order: &[BlockId]) -> Vec<Premise> {
    let (mut sources, mut found) = (vec![None; kernel.value_count()], Vec::new());
    for value in kernel.values_in(order) {
        let inst = &kernel[value];
        let of = |arg: Value| kernel.constant(arg).map(|_| Source::Constants).or(sources[arg.index()]);
        if let Op::Binary(op) = inst.op
            && (op.divides() || op == Binary::LShr)
            && let [Some(Source::Thread), Some(Source::Argument(width))] = [inst.args[0], inst.args[1]].map(of)
        {
            found.push(width);
        }
        sources[value.index()] = match inst.op {
            Op::ThreadIndex(_) | Op::Lane => Some(Source::Thread),
            Op::Parameter(_) => Some(about(inst, Claim::PartOfBlock).map_or(Source::Constants, Source::Argument)),
            Op::Binary(_) | Op::Cast(_) | Op::Copy | Op::Math(_) => {
                inst.args.iter().try_fold(Source::Constants, |so_far, &arg| Some(so_far.with(of(arg)?)))
            }
            _ => None,
        };
    }
    found
}
