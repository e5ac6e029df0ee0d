//! Calls between vectorised functions.
//!
//! A callee takes the address of the block's memory, its mask, and then each argument as its shape allows. Its results
//! are taken to vary.

use super::Vectoriser;
use super::held::{Held, Layout};
use crate::analysis::shape::Shape;
use crate::ssa::*;

impl Vectoriser<'_> {
    fn result_layout(&self, ty: Type) -> Layout {
        if self.source.lanes == 1 { Layout::Base } else { Layout::of(Shape::Varying, ty) }
    }

    fn argument_types(&self, at: usize) -> (Layout, Vec<Type>) {
        let ty = self.source.function.signature.parameters[at];
        let layout = Layout::of(self.options.arguments[self.options.function][at], ty);
        (layout, self.part_types(layout, ty))
    }

    pub fn declare_signature(&mut self) {
        let Signature { parameters, results, .. } = &self.source.function.signature;
        let parameters: Vec<_> = (0..parameters.len()).flat_map(|at| self.argument_types(at).1).collect();
        self.b.function.signature.parameters.extend(parameters);
        self.b.function.signature.results =
            results.iter().flat_map(|&ty| self.part_types(self.result_layout(ty), ty)).collect();
    }

    pub fn argument(&mut self, at: usize) -> Held {
        let count = self.source.function.signature.parameters.len();
        let later: usize = (at..count).map(|at| self.argument_types(at).1.len()).sum();
        let first = self.b.function.signature.parameters.len() - later;
        let (layout, types) = self.argument_types(at);
        let parts = (first as u32..).zip(types).map(|(at, ty)| self.b.at_entry(Op::Argument(at), ty)).collect();
        self.assemble(layout, parts)
    }

    /// A value on its way to another function, where a mask is a plain number.
    fn passed(&mut self, layout: Layout, value: Value) -> Vec<Value> {
        let parts = self.laid_out(layout, value);
        if layout == Layout::Bits { vec![self.b.on_mask(Mask::Bits, parts[0])] } else { parts }
    }

    pub fn give(&mut self, results: &[Value]) {
        let passed = |&result: &Value| self.passed(self.result_layout(self.source[result].ty), result);
        let parts: Vec<_> = results.iter().flat_map(passed).collect();
        self.b.give(&parts);
    }

    pub fn call(&mut self, callee: u32, inst: &Inst) -> Held {
        let (&mask, own) = inst.args.split_last().expect("a call has a mask");
        let mask = self.scalar(mask);
        let mut args = vec![self.place.scratch, self.b.on_mask(Mask::Bits, mask)];
        for (&arg, &shape) in own.iter().zip(&self.options.arguments[callee as usize]) {
            args.extend(self.passed(Layout::of(shape, self.source[arg].ty), arg));
        }
        let tuple = self.b.emit(Op::Call(callee), Type::TUPLE, &args);
        self.exactly(tuple)
    }

    pub fn result_of_call(&mut self, at: u32, inst: &Inst) -> Held {
        let Op::Call(callee) = self.source[inst.args[0]].op else { unreachable!("a field is a call's") };
        let earlier = &self.options.results[callee as usize][..at as usize];
        let first: usize = earlier.iter().map(|&ty| self.part_types(self.result_layout(ty), ty).len()).sum();
        let layout = self.result_layout(inst.ty);
        let (tuple, _) = self.strided(inst.args[0]);
        let types = self.part_types(layout, inst.ty);
        let parts = (first as u32..).zip(types).map(|(at, ty)| self.b.emit(Op::Field(at), ty, &[tuple])).collect();
        self.assemble(layout, parts)
    }
}
