//! Functions that generated code calls for what SPIR-V has no instruction for. A module holds each one once.

pub mod atomic;
pub mod lanewise;
pub mod rounded;

use crate::ssa::{Atomic, Builder, End, Function, Op, Type};
use lanewise::Lanewise;
use rounded::Rounded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// An access for each active lane of a gang.
    Lanewise(Lanewise),
    /// An atomic operation on a value of type `ty`, made from compare-and-exchange.
    Atomic {
        atomic: Atomic,
        address: Type,
        ty: Type,
    },
    Rounded(Rounded),
}

impl Routine {
    /// Whether copying it into each caller would cost more in build time than it saves.
    pub fn is_large(self) -> bool {
        matches!(self, Self::Lanewise(_))
    }

    pub fn parameters(self) -> Vec<Type> {
        match self {
            Self::Lanewise(lanewise) => {
                [vec![Type::I64; 4], vec![Type::I32; 2 * usize::from(lanewise.is_ramp)]].concat()
            }
            Self::Atomic { atomic, address, ty } => [vec![address], vec![ty; atomic.update.operands()]].concat(),
            Self::Rounded(rounded) => vec![Type::F32; rounded.operands()],
        }
    }

    pub fn result(self) -> Type {
        match self {
            Self::Lanewise(_) => Type::VOID,
            Self::Atomic { atomic, ty, .. } => atomic::result(atomic.update, ty),
            Self::Rounded(_) => Type::F32,
        }
    }

    pub fn build(self) -> Function {
        let mut b = Builder::default();
        let args: Vec<_> = (0..).zip(self.parameters()).map(|(at, ty)| b.at_entry(Op::Argument(at), ty)).collect();
        let result = match self {
            Self::Lanewise(lanewise) => {
                lanewise.active_lanes(&mut b, &args);
                None
            }
            Self::Atomic { atomic, ty, .. } => Some(atomic::by_exchange(&mut b, atomic, ty, args[0], &args[1..])),
            Self::Rounded(rounded) => Some(rounded.build(&mut b, &args)),
        };
        b.end(End::Return(result.filter(|_| self.result() != Type::VOID)));
        b.function.remove_dead_code();
        b.function
    }
}
