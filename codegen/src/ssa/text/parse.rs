//! Reads a function. It checks only that every name is defined once: the rest is the verifier's.

use super::spelling::Spelt;
use crate::ssa::*;
use rustc_hash::FxHashMap;
use std::str::FromStr;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct ParseError {
    line: usize,
    problem: String,
}

type Parsed<T = ()> = Result<T, String>;

#[derive(Default)]
struct Parser<'a> {
    function: Function,
    blocks: FxHashMap<&'a str, BlockId>,
    values: FxHashMap<&'a str, Value>,
    /// The block that has yet to end.
    open: Option<BlockId>,
}

impl FromStr for Function {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let lines = || (1..).zip(text.lines().map(without_comment)).filter(|(_, text)| !text.is_empty());
        let mut parser = Parser::default();
        // A name may be used above its definition.
        for step in [Parser::declare, Parser::read] {
            for (line, text) in lines() {
                step(&mut parser, text).map_err(|problem| ParseError { line, problem })?;
            }
        }
        if parser.open.is_some() || parser.blocks.is_empty() {
            return Err(ParseError { line: text.lines().count(), problem: "the last block has no end".into() });
        }
        Ok(parser.function)
    }
}

fn without_comment(line: &str) -> &str {
    if line.starts_with("file ") { line } else { line.split(';').next().unwrap_or(line).trim() }
}

fn number<T: FromStr>(text: &str) -> Parsed<T> {
    text.parse().map_err(|_| format!("`{text}` is not a number"))
}

fn spelt<T: Spelt>(text: &str, kind: &str) -> Parsed<T> {
    T::from_spelling(text).ok_or_else(|| format!("`{text}` is not {kind}"))
}

/// The name, the type and the rest of an instruction that has a result.
fn definition(line: &str) -> Option<(&str, &str, &str)> {
    let (result, rest) = line.split_once(" = ")?;
    result.split_once(": ").map(|(name, ty)| (name, ty, rest))
}

impl<'a> Parser<'a> {
    fn declare(&mut self, line: &'a str) -> Parsed {
        let is_new = if line.starts_with("file ") {
            true
        } else if let Some(label) = line.strip_suffix(':') {
            self.blocks.insert(label, self.function.add_block()).is_none()
        } else if let Some((name, ty, _)) = definition(line) {
            self.values.insert(name, self.function.make(Op::Copy, spelt(ty, "a type")?, &[])).is_none()
        } else {
            true
        };
        is_new.then_some(()).ok_or_else(|| "this name is defined twice".into())
    }

    fn read(&mut self, line: &'a str) -> Parsed {
        let Some(block) = self.open else { return self.between_blocks(line) };
        let (line, location) = line.split_once(" @").map_or((line, None), |(line, location)| (line, Some(location)));
        let (result, rest) = definition(line).map_or((None, line), |(name, _, rest)| (Some(self.values[name]), rest));
        let (word, operands) = rest.split_once(' ').unwrap_or((rest, ""));
        let operands: Vec<_> = operands.split(',').map(str::trim).filter(|operand| !operand.is_empty()).collect();
        if let Some(end) = self.end(word, &operands)? {
            self.function[block].end = end;
            self.open = None;
            return Ok(());
        }
        let value = result.unwrap_or_else(|| self.function.make(Op::Copy, Type::VOID, &[]));
        self.instruction(value, word, &operands)?;
        self.function[block].insts.push(value);
        if let Some(location) = location {
            let (file, line) = location.split_once(':').ok_or("a location is a file's number and a line")?;
            let file = self.function.locations.files.get(number::<usize>(file)?).ok_or("there is no such file")?;
            let location = self.function.locations.intern(&file.clone(), number(line)?, None);
            self.function.locations.set(value, Some(location));
        }
        Ok(())
    }

    fn between_blocks(&mut self, line: &str) -> Parsed {
        let slot = |bytes, align| Parsed::Ok(Slot { bytes: number(bytes)?, align: number(align)? });
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["file", _, ..] => self.function.locations.files.push(line["file ".len()..].into()),
            ["takes", ty] => self.function.signature.parameters.push(spelt(ty, "a type")?),
            ["gives", ty] => self.function.signature.results.push(spelt(ty, "a type")?),
            ["inline"] => self.function.signature.is_inline = true,
            ["private", bytes, "align", align] => self.function.privates.push(slot(bytes, align)?),
            ["shared", bytes, "align", align] => self.function.shared.push(slot(bytes, align)?),
            _ => self.open = Some(self.block(line.strip_suffix(':').ok_or("this is outside any block")?)?),
        }
        Ok(())
    }

    fn instruction(&mut self, value: Value, word: &str, operands: &[&str]) -> Parsed {
        self.function[value].op = if word == "phi" { Op::Phi(Vec::new()) } else { spelt(word, "an operation")? };
        for operand in operands {
            if word == "phi" {
                let (from, operand) = operand.split_once(' ').ok_or("a phi's operand follows its block")?;
                let operand = self.operand(operand)?;
                self.function.add_incoming(value, self.block(from)?, operand);
            } else {
                let operand = self.operand(operand)?;
                self.function[value].args.push(operand);
            }
        }
        Ok(())
    }

    fn end(&mut self, word: &str, operands: &[&str]) -> Parsed<Option<End>> {
        Ok(Some(match (word, operands) {
            ("return", []) => End::Return(None),
            ("return", [value]) => End::Return(Some(self.operand(value)?)),
            ("jump", [to]) => End::Jump(self.block(to)?),
            ("branch", [condition, yes, no]) => {
                End::Branch(self.operand(condition)?, self.block(yes)?, self.block(no)?)
            }
            ("switch", [value, cases @ ..]) => {
                End::Switch(self.operand(value)?, cases.iter().map(|to| self.block(to)).collect::<Parsed<_>>()?)
            }
            _ => return Ok(None),
        }))
    }

    fn block(&self, label: &str) -> Parsed<BlockId> {
        self.blocks.get(label).copied().ok_or_else(|| format!("there is no block `{label}`"))
    }

    fn operand(&mut self, text: &str) -> Parsed<Value> {
        let Some((lanes, ty)) = text.split_once(':') else {
            return self.values.get(text).copied().ok_or_else(|| format!("there is no value `{text}`"));
        };
        let ty: Type = spelt(ty, "a type")?;
        let bits = |lane: &str| match lane.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).map_err(|error| error.to_string()),
            None => number::<i64>(lane).map(|number| number as u64 & ty.ones()),
        };
        let lanes = lanes.split('|').map(bits).collect::<Parsed<Box<[u64]>>>()?;
        Ok(self.function.make(if let [bits] = *lanes { Op::Const(bits) } else { Op::ConstLanes(lanes) }, ty, &[]))
    }
}
