//! The low bits that a value has in each lane of a gang, where those follow from the lane's number alone.

use crate::BlockShape;
use crate::gang::Shaped;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// How many instructions back a value is followed.
const DEPTH: u32 = 16;

pub struct Residues<'a> {
    source: &'a Shaped,
    shape: BlockShape,
    found: FxHashMap<(Value, u32), Option<Vec<u64>>>,
}

impl<'a> Residues<'a> {
    pub fn new(source: &'a Shaped, shape: BlockShape) -> Self {
        Self { source, shape, found: FxHashMap::default() }
    }

    /// Each lane's value, modulo two to the power `bits`.
    pub fn of(&mut self, value: Value, bits: u32) -> Option<Vec<u64>> {
        self.search(value, bits, DEPTH)
    }

    fn search(&mut self, value: Value, bits: u32, depth: u32) -> Option<Vec<u64>> {
        let bits = bits.min(self.source[value].ty.bits());
        if let Some(found) = self.found.get(&(value, bits)) {
            return found.clone();
        }
        let lanes = self.work_out(value, bits, depth.checked_sub(1)?);
        let lanes = lanes.map(|lanes| lanes.into_iter().map(|lane| lane & low_bits(bits)).collect());
        self.found.insert((value, bits), lanes.clone());
        lanes
    }

    fn work_out(&mut self, value: Value, bits: u32, depth: u32) -> Option<Vec<u64>> {
        let source = self.source;
        let inst = &source[value];
        let lanes = 0..source.lanes as usize;
        if let Op::Const(number) = inst.op {
            return Some(vec![number; lanes.len()]);
        } else if let Some(stride) = source.exact_stride(value).filter(|stride| stride.zeros >= bits) {
            return Some(lanes.map(|lane| (stride.step as u64).wrapping_mul(lane as u64)).collect());
        }
        if let (Op::ThreadIndex(axis), Some(width)) = (&inst.op, self.shape.width_of_whole_rows(source.lanes)) {
            // The gang's first row is a multiple of its count of rows.
            let is_known = *axis == 0 || *axis == 1 && bits <= (source.lanes / width).trailing_zeros();
            return self.shape.pattern_of_indices(source.lanes, *axis).filter(|_| is_known);
        }
        // How many low bits of each operand the result's depend on.
        let needs = match (&inst.op, source.second_constant(value)) {
            (Op::Binary(Binary::And), Some(mask)) => [bits.min(64 - mask.leading_zeros()); 3],
            (Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::And | Binary::Or | Binary::Xor), _) => {
                [bits; 3]
            }
            (Op::Binary(Binary::Shl), Some(count)) if count >= bits.into() => return Some(vec![0; lanes.len()]),
            (Op::Binary(Binary::Shl), count) => [bits - count.unwrap_or(0) as u32, 64, 64],
            (Op::Binary(Binary::LShr | Binary::AShr), Some(count)) => [bits + count as u32, 64, 64],
            (Op::Select | Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt), _) => [bits; 3],
            (Op::Binary(_) | Op::Compare(_), _) => [64; 3],
            _ => return None,
        };
        let operands = inst.args.iter().zip(needs).map(|(&arg, bits)| self.search(arg, bits, depth));
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        let in_lane = |lane: usize| operands.iter().map(|operand| operand[lane]).collect::<Vec<_>>();
        lanes.map(|lane| evaluate(&inst.op, source[inst.args[0]].ty, &in_lane(lane))).collect()
    }
}
