//! Functions as text, for dumps and tests.

use super::{End, Function, Op, Value};
use std::fmt::{Display, Formatter, Result};

impl Function {
    fn name(&self, value: Value) -> String {
        match &self[value].op {
            Op::Const(bits) => self[value].ty.signed(*bits).to_string(),
            Op::ConstLanes(lanes) => format!("{lanes:?}"),
            _ => format!("v{}", value.index()),
        }
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        for block in self.block_ids() {
            writeln!(out, "b{}:", block.index())?;
            for &value in &self[block].insts {
                let inst = &self[value];
                write!(out, "  v{}: {:?}", value.index(), inst.ty.scalar)?;
                if inst.ty.lanes > 1 {
                    write!(out, "x{}", inst.ty.lanes)?;
                }
                write!(out, " = {:?}", inst.op)?;
                inst.args.iter().try_for_each(|&arg| write!(out, " {}", self.name(arg)))?;
                writeln!(out)?;
            }
            let end = &self[block].end;
            write!(out, "  {}", if matches!(end, End::Return(_)) { "return" } else { "go" })?;
            end.operand().into_iter().try_for_each(|value| write!(out, " {}", self.name(value)))?;
            end.successors().iter().try_for_each(|to| write!(out, " b{}", to.index()))?;
            writeln!(out)?;
        }
        Ok(())
    }
}
