//! Constant folding and simple identities. The block form relies on them to turn lane arithmetic into permutes.

use super::*;

fn binary(op: Binary, ty: Type, left: u64, right: u64) -> Option<u64> {
    Some(match op {
        Binary::Add => left.wrapping_add(right),
        Binary::Sub => left.wrapping_sub(right),
        Binary::Mul => left.wrapping_mul(right),
        Binary::UDiv => left.checked_div(right)?,
        Binary::URem => left.checked_rem(right)?,
        Binary::SDiv => ty.signed(left).checked_div(ty.signed(right))? as u64,
        Binary::SRem => ty.signed(left).checked_rem(ty.signed(right))? as u64,
        Binary::Shl => left.wrapping_shl(right as u32),
        Binary::LShr => left.wrapping_shr(right as u32),
        Binary::AShr => ty.signed(left).wrapping_shr(right as u32) as u64,
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv => return None,
    })
}

fn compare(op: Compare, ty: Type, left: u64, right: u64) -> Option<bool> {
    Some(match op {
        Compare::Eq => left == right,
        Compare::Ne => left != right,
        Compare::ULt => left < right,
        Compare::ULe => left <= right,
        Compare::SLt => ty.signed(left) < ty.signed(right),
        Compare::SLe => ty.signed(left) <= ty.signed(right),
        Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe => return None,
    })
}

/// One lane of an operation whose first operand has type `ty`.
pub fn evaluate(op: &Op, ty: Type, args: &[u64]) -> Option<u64> {
    match (op, args) {
        (Op::Binary(op), &[left, right]) => binary(*op, ty, left, right),
        (Op::Compare(op), &[left, right]) => compare(*op, ty, left, right).map(u64::from),
        (Op::Select, &[condition, yes, no]) => Some(if condition != 0 { yes } else { no }),
        (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::Bits), &[bits]) => Some(bits),
        (Op::Cast(Cast::SExt), &[bits]) => Some(ty.signed(bits) as u64),
        (Op::Math(Math::popcount), &[bits]) => Some(bits.count_ones().into()),
        // An empty mask, in code that no gang reaches, would give a lane that does not exist.
        (Op::Math(Math::clz), &[bits]) if bits != 0 => Some((bits.leading_zeros() - (u64::BITS - ty.bits())).into()),
        (Op::Math(Math::ctz), &[bits]) if bits != 0 => Some(bits.trailing_zeros().into()),
        _ => None,
    }
}

impl Builder {
    /// What an instruction comes to, if that is a constant or a simpler value.
    pub fn fold(&mut self, inst: &Inst) -> Option<Value> {
        let first = *inst.args.first()?;
        self.fold_constants(inst, first).or_else(|| self.fold_identity(inst, first))
    }

    fn fold_constants(&mut self, inst: &Inst, first: Value) -> Option<Value> {
        let args: Vec<_> = inst.args.iter().map(|&arg| self.function.constant_lanes(arg)).collect::<Option<_>>()?;
        let lanes = match &inst.op {
            Op::Splat | Op::Mask(Mask::Bits | Mask::Again) => vec![args[0][0]],
            Op::Mask(Mask::Any(lanes)) => vec![(args[0][0] & lanes != 0).into()],
            Op::Mask(Mask::Every(lanes)) => vec![(args[0][0] & lanes == *lanes).into()],
            Op::Mask(Mask::Flags(part)) => {
                (0..inst.ty.lanes).map(|n| args[0][0] >> (part * inst.ty.lanes + n)).collect()
            }
            Op::Mask(Mask::Pack) => vec![args.concat().iter().rev().fold(0, |bits, bit| bits << 1 | bit)],
            Op::Extract => vec![*args[0].get(args[1][0] as usize)?],
            Op::Permute(picks) => {
                let both = args.concat();
                picks.iter().map(|&pick| both[pick as usize]).collect()
            }
            op if args.iter().all(|arg| arg.len() == usize::from(inst.ty.lanes)) => (0..args[0].len())
                .map(|lane| evaluate(op, self.ty(first), &args.iter().map(|arg| arg[lane]).collect::<Vec<_>>()))
                .collect::<Option<_>>()?,
            _ => return None,
        };
        Some(self.constant_lanes(inst.ty, lanes))
    }

    fn fold_identity(&mut self, inst: &Inst, first: Value) -> Option<Value> {
        let inner = &self.function[first];
        match (&inst.op, &inst.args[..]) {
            (Op::Binary(op), &[left, right]) => self.fold_binary(*op, left, right),
            (Op::Select, &[_, yes, no]) if yes == no => Some(yes),
            (Op::Select, &[condition, yes, no]) => self.known(condition).map(|bit| if bit != 0 { yes } else { no }),
            (Op::Cast(_), _) if inner.ty == inst.ty => Some(first),
            (Op::Cast(Cast::Bits), _) if inner.op == inst.op => {
                let source = inner.args[0];
                Some(self.emit(inst.op.clone(), inst.ty, &[source]))
            }
            (Op::Cast(Cast::ToHalf), _) if inner.op == Op::Cast(Cast::FromHalf) => Some(inner.args[0]),
            (Op::Cast(Cast::Trunc), _) if matches!(inner.op, Op::Cast(Cast::ZExt | Cast::SExt)) => {
                Some(inner.args[0]).filter(|&source| self.ty(source) == inst.ty)
            }
            (Op::Compare(Compare::Ne), &[_, right]) if inner.op == Op::Cast(Cast::ZExt) => {
                Some(inner.args[0]).filter(|&source| self.ty(source).is_bool() && self.known(right) == Some(0))
            }
            (Op::Offset, &[_, bytes]) => match (self.known(bytes)?, self.function.constant_offset(first)) {
                (0, _) => Some(first),
                (bytes, (base, earlier)) if base != first => Some(self.offset(base, earlier.wrapping_add(bytes))),
                _ => None,
            },
            (Op::Load(access), _) if !access.volatile => {
                let (base, offset) = self.function.constant_offset(first);
                let is_field = offset < 1024 && offset.is_multiple_of(inst.ty.bytes().into());
                (self.function[base].op == Op::ParameterAddress && is_field)
                    .then(|| self.parameter(offset as usize, inst.ty))
            }
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: Binary, left: Value, right: Value) -> Option<Value> {
        use Binary::*;
        if let Some(whole) =
            matches!(op, Add | Or).then(|| self.rejoined(left, right).or(self.rejoined(right, left))).flatten()
        {
            return Some(whole);
        }
        if op == Sub {
            let [(base, more), (other, less)] = [left, right].map(|number| self.function.constant_term(number));
            if base == other {
                return Some(self.constant(self.ty(left), more.wrapping_sub(less)));
            }
        }
        let commutes = matches!(op, Add | Mul | And | Or | Xor);
        let (other, constant) = if commutes && self.known(left).is_some() { (right, left) } else { (left, right) };
        let ones = self.ty(left).ones();
        match (op, self.known(constant)) {
            (And | Or, _) if left == right => Some(left),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0)) | (Mul | UDiv | SDiv, Some(1)) => Some(other),
            (AShr, Some(count)) if self.ty(left) == Type::I64 => self.extended(left, count),
            (Mul | And, Some(0)) => Some(constant),
            (And, Some(bits)) if bits == ones => Some(other),
            (Or, Some(bits)) if bits == ones => Some(constant),
            _ => None,
        }
    }

    /// LLVM cuts 64 bits to an `int`, adds to that and extends it again by shifting it up and down. Analyses of indices
    /// look for the casts.
    fn extended(&mut self, high: Value, count: u64) -> Option<Value> {
        let with_constant = |value: Value, op: Binary| {
            let inst = &self.function[value];
            (inst.op == Op::Binary(op)).then(|| Some((inst.args[0], self.known(inst.args[1])?)))?
        };
        let (shifted, added) = with_constant(high, Binary::Add).unwrap_or((high, 0));
        let (whole, 32) = with_constant(shifted, Binary::Shl)? else { return None };
        (count <= 32 && added.trailing_zeros() >= 32).then_some(())?;
        let word = self.unsigned(whole, Type::I32);
        let word = self.add(word, added >> 32);
        let extended = self.cast(Cast::SExt, word, Type::I64);
        Some(self.shl(extended, 32 - count))
    }

    /// The 64 bits that have been cut into two words, which are now back in their places.
    fn rejoined(&self, high: Value, low: Value) -> Option<Value> {
        let under = |value: Value, op: Op| {
            let inst = &self.function[value];
            (inst.op == op && inst.args.get(1).is_none_or(|&count| self.known(count) == Some(32))).then(|| inst.args[0])
        };
        let cut = |value| {
            let word = under(value, Op::Cast(Cast::ZExt)).filter(|&word| self.ty(word).bits() == 32)?;
            under(word, Op::Cast(Cast::Trunc))
        };
        let whole = under(cut(under(high, Op::Binary(Binary::Shl))?)?, Op::Binary(Binary::LShr))?;
        (cut(low)? == whole).then_some(whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_at(b: &Builder, value: Value, argument: u64) -> u64 {
        let Inst { op, ty, args } = &b.function[value];
        let operands = Vec::from_iter(args.iter().map(|&arg| value_at(b, arg, argument)));
        match op {
            Op::Argument(_) => argument,
            Op::Const(bits) => *bits,
            _ => evaluate(op, b.ty(args[0]), &operands).unwrap() & ty.ones(),
        }
    }

    #[test]
    fn shifts_that_extend_a_word_become_a_cast() {
        for (added, count, is_cast) in
            [(0, 32, true), (-3i64 << 32, 32, true), (5 << 32, 30, true), (0, 33, false), (1 << 31, 31, false)]
        {
            let mut b = Builder::default();
            let whole = b.add_parameter(Type::I64);
            let high = b.shl(whole, 32);
            let sum = b.add(high, added as u64);
            let result = b.ashr(sum, count);
            assert_eq!(b.function.any(|inst| inst.op == Op::Cast(Cast::SExt)), is_cast);
            for argument in [0, 2, -1, 0x7fff_fffe, 0x8000_0001, 0x1234_5678_9abc_def0i64] {
                assert_eq!(value_at(&b, result, argument as u64) as i64, (argument << 32).wrapping_add(added) >> count);
            }
        }
    }
}
