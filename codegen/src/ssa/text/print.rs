//! Prints a function's reachable blocks, in reverse post-order.

use super::spelling::Spelt;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rustc_hash::FxHashMap;
use std::fmt::{Display, Formatter, Result};

struct Printer<'a> {
    function: &'a Function,
    cfg: Cfg,
    numbers: FxHashMap<Value, usize>,
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str(&self.spell())
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        for (kind, types) in [("takes", &self.signature.parameters), ("gives", &self.signature.results)] {
            types.iter().try_for_each(|ty| writeln!(out, "{kind} {ty}"))?;
        }
        if self.signature.is_inline {
            writeln!(out, "inline")?;
        }
        for (kind, slots) in [("private", &self.privates), ("shared", &self.shared)] {
            slots.iter().try_for_each(|slot| writeln!(out, "{kind} {} align {}", slot.bytes, slot.align))?;
        }
        self.locations.files.iter().try_for_each(|file| writeln!(out, "file {file}"))?;
        let printer = Printer::new(self);
        for &block in &printer.cfg.order {
            writeln!(out, "{}:", printer.label(block))?;
            self[block].insts.iter().try_for_each(|&value| writeln!(out, "  {}", printer.instruction(value)))?;
            writeln!(out, "  {}", printer.end(&self[block].end))?;
        }
        Ok(())
    }
}

impl Function {
    /// An instruction's line in the function's text.
    pub fn line(&self, value: Value) -> String {
        Printer::new(self).instruction(value)
    }

    /// A block's label in the function's text.
    pub fn label(&self, block: BlockId) -> String {
        Printer::new(self).label(block)
    }
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        let results = function.values_in(&cfg.order).filter(|&value| function[value].ty != Type::VOID);
        Self { function, numbers: results.zip(0..).collect(), cfg }
    }

    fn label(&self, block: BlockId) -> String {
        if self.cfg.is_reachable(block) { format!("b{}", self.cfg.place(block)) } else { "unreachable".into() }
    }

    fn operand(&self, value: Value) -> String {
        let Inst { op, ty, .. } = &self.function[value];
        let number = |bits: u64| match bits {
            _ if ty.is_integer() => ty.signed(bits).to_string(),
            0 | 1 => bits.to_string(),
            _ => format!("{bits:#x}"),
        };
        match op {
            Op::Const(bits) => format!("{}:{ty}", number(*bits)),
            Op::ConstLanes(lanes) => format!("{}:{ty}", Vec::from_iter(lanes.iter().copied().map(number)).join("|")),
            _ => self.numbers.get(&value).map_or("undefined".into(), |number| format!("v{number}")),
        }
    }

    fn instruction(&self, value: Value) -> String {
        let inst = &self.function[value];
        let result =
            if inst.ty == Type::VOID { String::new() } else { format!("{}: {} = ", self.operand(value), inst.ty) };
        let operation = match inst.op {
            Op::Phi(_) => {
                let edge = |(from, operand)| format!("{} {}", self.label(from), self.operand(operand));
                with_operands("phi", inst.incoming().map(edge))
            }
            Op::Const(_) | Op::ConstLanes(_) => "constant".into(),
            _ => with_operands(&inst.op.spell(), inst.args.iter().map(|&operand| self.operand(operand))),
        };
        let location = self.function.locations.get(value).map(|at| format!(" @{}:{}", at.file, at.line));
        format!("{result}{operation}{}", location.unwrap_or_default())
    }

    fn end(&self, end: &End) -> String {
        let word = match end {
            End::Return(_) => "return",
            End::Jump(_) => "jump",
            End::Branch(..) => "branch",
            End::Switch(..) => "switch",
        };
        let operand = end.operand().map(|value| self.operand(value));
        with_operands(word, operand.into_iter().chain(end.successors().into_iter().map(|to| self.label(to))))
    }
}

fn with_operands(word: &str, operands: impl Iterator<Item = String>) -> String {
    format!("{word} {}", Vec::from_iter(operands).join(", ")).trim_end().into()
}
