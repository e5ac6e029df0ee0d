//! Functions that generated code calls for what SPIR-V has no instruction for. A module holds each one once.

pub mod atomic;
pub mod double;
mod lane_loop;
pub mod lanewise;
mod refined;
pub mod rounded;
pub(crate) mod wide_division;

use crate::ssa::{Atomic, Binary, Builder, Function, Inst, Module, Op, Signature, Type};
use double::Double;
use lanewise::Lanewise;
use rosehip_image::Features;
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
    /// The same result, in this type, by a quicker way where that can be proved right.
    Refined {
        what: Rounded,
        ty: Type,
    },
    Double(Double),
    /// Of 64-bit integers, by `UDiv` or `SDiv`.
    WideQuotient(Binary),
    /// A negation that the driver does not see among its caller's instructions.
    Negate(Type),
}

/// Adds the routines that the module needs, and calls them.
pub fn link(module: &mut Module, features: Features) {
    let own = module.functions.len();
    let mut routines = Vec::new();
    let mut next = 0;
    // A routine may need another.
    while let Some(function) = module.functions.get_mut(next) {
        next += 1;
        if !function.any(|inst| Routine::of(function, inst, features).is_some()) {
            continue;
        }
        function.expand(|b, inst| {
            let routine = Routine::of(&b.function, inst, features)?;
            let known = routines.iter().position(|&known| known == routine);
            routines.extend(known.is_none().then_some(routine));
            let callee = own + known.unwrap_or(routines.len() - 1);
            let results = b.call(callee as u32, &inst.args, &routine.results());
            Some(results.first().copied().unwrap_or(inst.args[0]))
        });
        let unbuilt = &routines[module.functions.len() - own..];
        module.functions.extend(unbuilt.iter().map(|routine| routine.build()));
    }
}

impl Routine {
    /// The one that does an instruction's work, if any.
    fn of(function: &Function, inst: &Inst, features: Features) -> Option<Self> {
        match inst.op {
            Op::Routine(routine) => Some(routine),
            Op::Atomic(atomic) => {
                let ty = function.accessed_type(inst);
                let address = function[inst.args[0]].ty;
                (!atomic::is_native(atomic.update, ty, features)).then_some(Self::Atomic { atomic, address, ty })
            }
            _ => None,
        }
    }

    pub fn parameters(self) -> Vec<Type> {
        match self {
            Self::Lanewise(lanewise) => {
                [vec![Type::I64; 4], vec![Type::I32; 2 * usize::from(lanewise.is_ramp)]].concat()
            }
            Self::Atomic { atomic, address, ty } => [vec![address], vec![ty; atomic.update.operands()]].concat(),
            Self::Rounded(rounded) => vec![Type::F32; rounded.operands()],
            Self::Refined { what, ty } => vec![ty; what.operands()],
            Self::Double(double) => double.parameters(),
            Self::WideQuotient(_) => vec![Type::I64; 2],
            Self::Negate(ty) => vec![ty],
        }
    }

    pub fn result(self) -> Type {
        match self {
            Self::Lanewise(_) => Type::VOID,
            Self::Atomic { atomic, ty, .. } => atomic::result(atomic.update, ty),
            Self::Rounded(_) => Type::F32,
            Self::Double(double) => double.result(),
            Self::WideQuotient(_) => Type::I64,
            Self::Refined { ty, .. } | Self::Negate(ty) => ty,
        }
    }

    fn results(self) -> Vec<Type> {
        Vec::from_iter(Some(self.result()).filter(|&ty| ty != Type::VOID))
    }

    pub fn build(self) -> Function {
        let mut b = Builder::default();
        // Copying the long ones into each caller would cost more in build time than it saves.
        let is_inline = !matches!(self, Self::Lanewise(_) | Self::Double(_) | Self::Negate(_));
        b.function.signature =
            Signature { parameters: self.parameters(), results: self.results(), is_inline, is_cold: false };
        let args: Vec<_> = (0..).zip(self.parameters()).map(|(at, ty)| b.at_entry(Op::Argument(at), ty)).collect();
        let result = match self {
            Self::Lanewise(lanewise) => {
                lane_loop::build(&mut b, lanewise, &args);
                None
            }
            Self::Atomic { atomic, ty, .. } => Some(atomic::by_exchange(&mut b, atomic, ty, args[0], &args[1..])),
            Self::Rounded(rounded) => Some(rounded.build(&mut b, &args)),
            Self::Refined { what, .. } => Some(refined::build(&mut b, what, &args)),
            Self::Double(double) => Some(double.build(&mut b, &args)),
            Self::WideQuotient(op) => Some(wide_division::build(&mut b, [args[0], args[1]], op == Binary::SDiv)),
            Self::Negate(ty) => Some(b.emit(Op::Negate, ty, &args)),
        };
        b.give(result.filter(|_| self.result() != Type::VOID).as_slice());
        b.function.remove_dead_code();
        b.function
    }
}
