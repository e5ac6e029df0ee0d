//! The instructions that compute, and those that take values apart and put them together.

use super::floats::{self, Format};
use super::integers::Int;
use super::{Importer, Lowered, Parts, unsupported};
use crate::ir::{self, IntPredicate, Opcode};
use rosehip_codegen::ssa::{Binary, Builder, Cast, Compare, Math, Type, Value};

impl<'c> Importer<'_, 'c> {
    /// An instruction or a constant expression.
    pub fn instruction(&mut self, inst: ir::Value<'c>) -> Lowered<Parts> {
        use Opcode::*;
        let opcode = inst.opcode().expect("an instruction has an opcode");
        match opcode {
            LLVMCall => self.call(inst),
            LLVMAlloca | LLVMGetElementPtr | LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence => {
                self.memory(inst, opcode)
            }
            LLVMAddrSpaceCast | LLVMFreeze => self.parts(inst.operand(0)),
            LLVMBitCast => self.bitcast(inst.operand(0), inst.ty()),
            LLVMExtractValue | LLVMInsertValue => self.aggregate(inst, opcode),
            LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector => self.vector(inst, opcode),
            LLVMSelect if !inst.operand(0).ty().is_vector() => {
                let (condition, yes, no) =
                    (self.scalar(inst.operand(0))?, self.parts(inst.operand(1))?, self.parts(inst.operand(2))?);
                Ok(select(&mut self.b, condition, &yes, &no))
            }
            LLVMVAArg => Err("a class among variable arguments is not supported".into()),
            _ => {
                let fused = if matches!(opcode, LLVMFAdd | LLVMFSub) { self.fuse(inst, opcode)? } else { None };
                fused.map_or_else(|| self.each_lane(&inst.operands(), |this, args| this.lane(inst, opcode, args)), Ok)
            }
        }
    }

    /// Applies `lower` to each lane of the operands. A scalar among vectors stands for every lane.
    pub fn each_lane(
        &mut self,
        operands: &[ir::Value<'c>],
        mut lower: impl FnMut(&mut Self, &[Parts]) -> Lowered<Parts>,
    ) -> Lowered<Parts> {
        let operands = operands.iter().map(|&operand| self.lanes(operand)).collect::<Lowered<Vec<_>>>()?;
        let mut parts = Vec::new();
        for lane in 0..operands.iter().map(Vec::len).max().unwrap_or(1) {
            let args: Vec<_> = operands.iter().map(|lanes| lanes[lane % lanes.len()].clone()).collect();
            parts.extend(lower(self, &args)?);
        }
        Ok(parts)
    }

    /// One lane of an integer, or of a pointer as its address.
    pub fn int(&mut self, ty: ir::Type<'c>, parts: &[Value]) -> Int {
        match ty.scalar().integer_bits() {
            Some(bits) => Int::new(&mut self.b, bits, parts),
            None if self.b.known(parts[0]) == Some(0) => Int { bits: 64, limbs: vec![self.b.constant(Type::I64, 0)] },
            None => Int { bits: 64, limbs: vec![self.b.cast(Cast::PtrToInt, parts[0], Type::I64)] },
        }
    }

    fn lane(&mut self, inst: ir::Value<'c>, opcode: Opcode, args: &[Parts]) -> Lowered<Parts> {
        use Opcode::*;
        if opcode == LLVMSelect {
            return Ok(select(&mut self.b, args[0][0], &args[1], &args[2]));
        }
        let (from, to) = (inst.operand(0).ty().scalar(), inst.ty().scalar());
        if let Some(format) = Format::of(from) {
            return self.float_lane(inst, opcode, format, args);
        }
        let op = integer_operation(inst, opcode);
        if let (Some(op @ (Binary::And | Binary::Or | Binary::Xor)), Some(1)) = (op, from.integer_bits()) {
            return Ok(vec![self.b.binary(op, args[0][0], args[1][0])]);
        }
        let bits = self.module.bits_of(to);
        if from.integer_bits() == Some(1) && matches!(opcode, LLVMZExt | LLVMSExt) && matches!(bits, 8 | 16 | 32 | 64) {
            return Ok(vec![self.b.cast(
                if opcode == LLVMSExt { Cast::SExt } else { Cast::ZExt },
                args[0][0],
                Type::integer(bits),
            )]);
        }
        let ints: Vec<_> = args.iter().map(|parts| self.int(from, parts)).collect();
        let b = &mut self.b;
        Ok(match (opcode, op, Format::of(to)) {
            (_, Some(op), _) => ints[0].binary(b, op, &ints[1]).parts(b),
            (LLVMICmp, ..) => {
                let (op, swapped) = comparison(inst.int_predicate());
                vec![ints[usize::from(swapped)].compare(b, op, &ints[usize::from(!swapped)])]
            }
            (LLVMTrunc | LLVMZExt | LLVMSExt | LLVMPtrToInt | LLVMPtrToAddr, ..) => {
                ints[0].resize(b, bits, opcode == LLVMSExt).parts(b)
            }
            (LLVMIntToPtr, ..) => {
                let address = ints[0].resize(b, 64, false).low();
                vec![b.cast(Cast::IntToPtr, address, Type::PTR)]
            }
            (LLVMUIToFP | LLVMSIToFP, _, Some(format)) if ints[0].bits <= 64 => {
                vec![floats::from_integer(b, &ints[0], opcode == LLVMSIToFP, format)]
            }
            _ => return Err(unsupported(inst)),
        })
    }

    fn float_lane(&mut self, inst: ir::Value<'c>, opcode: Opcode, format: Format, args: &[Parts]) -> Lowered<Parts> {
        use Opcode::*;
        let (b, bits) = (&mut self.b, self.module.bits_of(inst.ty().scalar()));
        if opcode == LLVMFNeg {
            return Ok(vec![floats::negate(b, args[0][0])]);
        }
        let x: Vec<_> = args.iter().map(|parts| format.widen(b, parts[0])).collect();
        let result = match opcode {
            LLVMFCmp => return Ok(vec![floats::compare(b, inst.real_predicate(), x[0], x[1])]),
            LLVMFPToSI | LLVMFPToUI if bits <= 64 => {
                // AMD's GPUs convert to 32 bits and keep the low ones, and for a byte they convert with a sign.
                let wide = floats::to_integer(b, x[0], bits.max(32), opcode == LLVMFPToSI || bits <= 8);
                return Ok(wide.resize(b, bits, false).parts(b));
            }
            LLVMFAdd => b.binary(Binary::FAdd, x[0], x[1]),
            LLVMFSub => b.binary(Binary::FSub, x[0], x[1]),
            LLVMFMul => b.binary(Binary::FMul, x[0], x[1]),
            LLVMFDiv => b.binary(Binary::FDiv, x[0], x[1]),
            LLVMFRem => b.math(Math::fmod, &x),
            LLVMFPExt | LLVMFPTrunc => x[0],
            _ => return Err(unsupported(inst)),
        };
        Ok(vec![Format::of(inst.ty()).ok_or_else(|| unsupported(inst))?.round(b, result)])
    }

    /// Fuses a product into the sum that alone uses it, where the program allows that, as AMD's compiler does.
    fn fuse(&mut self, sum: ir::Value<'c>, opcode: Opcode) -> Lowered<Option<Parts>> {
        let is_product = |at: &usize| {
            let product = sum.operand(*at);
            product.is(Opcode::LLVMFMul) && product.may_contract() && product.users().len() == 1
        };
        let allowed = sum.may_contract() && matches!(Format::of(sum.ty()), Some(Format::Float | Format::Double));
        let Some(at) = (0..2).find(is_product).filter(|_| allowed) else { return Ok(None) };
        let operands = [sum.operand(at).operand(0), sum.operand(at).operand(1), sum.operand(1 - at)];
        let fused = self.each_lane(&operands, |this, args| {
            let mut args = args.concat();
            if opcode == Opcode::LLVMFSub {
                let subtracted = if at == 0 { 2 } else { 0 };
                args[subtracted] = floats::negate(&mut this.b, args[subtracted]);
            }
            Ok(vec![this.b.math(Math::mad, &args)])
        });
        fused.map(Some)
    }

    fn bitcast(&mut self, value: ir::Value<'c>, to: ir::Type<'c>) -> Lowered<Parts> {
        let (from_bits, to_bits) = (self.module.bits_of(value.ty().scalar()), self.module.bits_of(to.scalar()));
        if value.ty().scalar().space().is_some() {
            return self.parts(value);
        }
        let (lanes, part_type) = (self.lanes(value)?, self.part_types(to.scalar())?[0]);
        let b = &mut self.b;
        let as_int = |parts: &Parts| {
            let bits =
                |&part| if b.ty(part).is_float() { b.cast(Cast::Bits, part, Type::integer(from_bits)) } else { part };
            let parts: Vec<_> = parts.iter().map(bits).collect();
            Int::new(b, from_bits, &parts)
        };
        let sources: Vec<_> = lanes.iter().map(as_int).collect();
        let mut result = Vec::new();
        for start in (0..self.module.bits_of(to)).step_by(to_bits as usize) {
            let piece = |lane: u32| {
                let (source, first) = (&sources[lane as usize], lane * from_bits);
                let low = source.with(b, Binary::LShr, start.saturating_sub(first).into()).resize(b, to_bits, false);
                low.with(b, Binary::Shl, first.saturating_sub(start).into())
            };
            let pieces: Vec<_> = (start / from_bits..(start + to_bits).div_ceil(from_bits)).map(piece).collect();
            let whole =
                pieces.into_iter().reduce(|all, piece| all.binary(b, Binary::Or, &piece)).expect("a lane overlaps");
            let parts = whole.parts(b);
            result.extend(parts.into_iter().map(|part| b.cast(Cast::Bits, part, part_type)));
        }
        Ok(result)
    }

    fn aggregate(&mut self, inst: ir::Value<'c>, opcode: Opcode) -> Lowered<Parts> {
        let (mut parts, mut ty, mut start) = (self.parts(inst.operand(0))?, inst.operand(0).ty(), 0);
        for &index in inst.indices() {
            for earlier in 0..index {
                start += self.part_types(ty.member(earlier.into()))?.len();
            }
            ty = ty.member(index.into());
        }
        let range = start..start + self.part_types(ty)?.len();
        if opcode == Opcode::LLVMExtractValue {
            return Ok(parts[range].to_vec());
        }
        parts.splice(range, self.parts(inst.operand(1))?);
        Ok(parts)
    }

    fn vector(&mut self, inst: ir::Value<'c>, opcode: Opcode) -> Lowered<Parts> {
        let mut lanes = self.lanes(inst.operand(0))?;
        if opcode == Opcode::LLVMShuffleVector {
            lanes.extend(self.lanes(inst.operand(1))?);
            return Ok(inst.picks().into_iter().flat_map(|pick| lanes[pick].clone()).collect());
        }
        let inserted = (opcode == Opcode::LLVMInsertElement).then(|| self.parts(inst.operand(1))).transpose()?;
        let index = inst.operand(if inserted.is_some() { 2 } else { 1 });
        let parts = self.parts(index)?;
        let index = self.int(index.ty(), &parts).resize(&mut self.b, 32, false).low();
        let mut result = if inserted.is_some() { Vec::new() } else { lanes[0].clone() };
        for (number, lane) in (0u64..).zip(lanes) {
            let is_this = self.b.compare(Compare::Eq, index, number);
            match &inserted {
                Some(new) => result.extend(select(&mut self.b, is_this, new, &lane)),
                None => result = select(&mut self.b, is_this, &lane, &result),
            }
        }
        Ok(result)
    }
}

fn select(b: &mut Builder, condition: Value, yes: &[Value], no: &[Value]) -> Parts {
    let choose = |(&yes, &no): (&Value, &Value)| match (b.ty(yes).is_bool(), b.known(yes), b.known(no)) {
        // LLVM writes && and || as selects only to stop poison, which does not exist here.
        (true, _, Some(0)) => b.and(condition, yes),
        (true, Some(1), _) => b.or(condition, no),
        _ => b.select(condition, yes, no),
    };
    yes.iter().zip(no).map(choose).collect()
}

fn integer_operation(inst: ir::Value<'_>, opcode: Opcode) -> Option<Binary> {
    use Opcode::*;
    Some(match opcode {
        LLVMAdd => Binary::Add,
        // LLVM turns a sum into `or` when it can, which would hide a stride.
        LLVMOr
            if inst.is_disjoint() && inst.ty().scalar().integer_bits().is_some_and(|bits| (2..=64).contains(&bits)) =>
        {
            Binary::Add
        }
        LLVMSub => Binary::Sub,
        LLVMMul => Binary::Mul,
        LLVMUDiv => Binary::UDiv,
        LLVMSDiv => Binary::SDiv,
        LLVMURem => Binary::URem,
        LLVMSRem => Binary::SRem,
        LLVMShl => Binary::Shl,
        LLVMLShr => Binary::LShr,
        LLVMAShr => Binary::AShr,
        LLVMAnd => Binary::And,
        LLVMOr => Binary::Or,
        LLVMXor => Binary::Xor,
        _ => return None,
    })
}

/// The comparison, and whether its operands change places.
fn comparison(predicate: IntPredicate) -> (Compare, bool) {
    use IntPredicate::*;
    let op = match predicate {
        LLVMIntEQ => Compare::Eq,
        LLVMIntNE => Compare::Ne,
        LLVMIntULT | LLVMIntUGT => Compare::ULt,
        LLVMIntULE | LLVMIntUGE => Compare::ULe,
        LLVMIntSLT | LLVMIntSGT => Compare::SLt,
        LLVMIntSLE | LLVMIntSGE => Compare::SLe,
    };
    (op, matches!(predicate, LLVMIntUGT | LLVMIntUGE | LLVMIntSGT | LLVMIntSGE))
}
