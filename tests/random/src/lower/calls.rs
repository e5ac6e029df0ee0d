//! A statement as a function of its own.

use super::{Lowering, machine_type};
use crate::syntax::{Operator, Statement};
use rosehip_codegen::MAX_CALL_VALUES;
use rosehip_codegen::ssa::{Builder, Function, Type};
use std::collections::BTreeSet;

impl Lowering<'_> {
    /// It takes the variables and the arrays that it uses, and gives back the variables that it writes.
    pub fn call(&mut self, statement: &Statement) {
        let tree = statement.tree();
        let expressions = || tree.iter().flat_map(|inner| &inner.operands).flat_map(|operand| operand.tree());
        let written: BTreeSet<_> = tree.iter().filter_map(|inner| inner.written_variable()).collect();
        let read = expressions().filter_map(|e| if let Operator::Variable(at) = e.operator { Some(at) } else { None });
        let variables: BTreeSet<_> = read.chain(written.iter().copied()).collect();
        let arrays: Vec<_> = (0..self.arrays.len()).filter(|&array| statement.uses_array(array)).collect();
        if variables.len() + arrays.len() > MAX_CALL_VALUES {
            return self.in_place(statement);
        }
        let mut args: Vec<_> = variables.iter().map(|&at| self.b.get(self.variables[at])).collect();
        args.extend(arrays.iter().map(|&array| self.arrays[array]));
        let types: Vec<_> = written.iter().map(|&at| machine_type(self.kernel.variables[at])).collect();

        let number = self.functions.len();
        self.functions.push(Function::default());
        let mut callee = Lowering::new(Builder::default(), self.kernel, std::mem::take(&mut self.functions));
        callee.b.function.signature.results = types.clone();
        for &at in &variables {
            let value = callee.b.add_parameter(machine_type(self.kernel.variables[at]));
            callee.b.set(callee.variables[at], value);
        }
        callee.arrays = vec![callee.b.constant(Type::PTR, 0); self.arrays.len()];
        arrays.iter().for_each(|&array| callee.arrays[array] = callee.b.add_parameter(Type::PTR));
        callee.in_place(statement);
        let results: Vec<_> = written.iter().map(|&at| callee.b.get(callee.variables[at])).collect();
        callee.b.give(&results);
        self.functions = callee.finish(number);

        let results = self.b.call(number as u32, &args, &types);
        written.iter().zip(results).for_each(|(&at, result)| self.b.set(self.variables[at], result));
    }
}
