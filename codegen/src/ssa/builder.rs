//! Appends instructions to a function, folding and sharing them as it goes.

use super::*;
use crate::routines::lanewise::WIDTH;
use rustc_hash::FxHashMap;

pub struct Builder {
    pub function: Function,
    /// Where in the source the next instructions come from.
    pub location: Option<Location>,
    block: BlockId,
    /// Constants, and what [`Self::at_entry`] made.
    everywhere: FxHashMap<Inst, Value>,
    in_block: FxHashMap<Inst, Value>,
}

macro_rules! binary {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(&mut self, left: Value, right: impl Operand) -> Value {
            self.binary(Binary::$op, left, right)
        }
    )*};
}

/// A second operand: a value, or a number that takes the type of the first.
pub trait Operand {
    fn like(self, builder: &mut Builder, first: Value) -> Value;
}

impl Operand for Value {
    fn like(self, _: &mut Builder, _: Value) -> Value {
        self
    }
}

impl Operand for u64 {
    fn like(self, builder: &mut Builder, first: Value) -> Value {
        builder.constant(builder.ty(first), self)
    }
}

impl Default for Builder {
    fn default() -> Self {
        let mut function = Function::default();
        function.add_block();
        Self::editing(function)
    }
}

impl Builder {
    pub fn editing(function: Function) -> Self {
        let (everywhere, in_block) = Default::default();
        Self { function, location: None, block: BlockId::ENTRY, everywhere, in_block }
    }

    pub fn block(&self) -> BlockId {
        self.block
    }

    pub fn add_block(&mut self) -> BlockId {
        self.function.add_block()
    }

    pub fn switch_to(&mut self, block: BlockId) {
        self.block = block;
        self.in_block = FxHashMap::default();
    }

    pub fn end(&mut self, end: End) {
        self.function[self.block].end = end;
    }

    /// Ends the block with a jump to a new one, and goes on there.
    pub fn go_on(&mut self) -> BlockId {
        let next = self.add_block();
        self.end(End::Jump(next));
        self.switch_to(next);
        next
    }

    /// Ends a loop, and goes on in a new block after it.
    pub fn go_back_if(&mut self, again: Value, header: BlockId) -> BlockId {
        let after = self.add_block();
        self.end(End::Branch(again, header, after));
        self.switch_to(after);
        after
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    pub fn known(&self, value: Value) -> Option<u64> {
        self.function.constant(value)
    }

    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let inst = Inst { op, ty, args: args.into() };
        if let Some(value) = self.fold(&inst).or_else(|| self.in_block.get(&inst).copied()) {
            return value;
        }
        let value = self.function.make(inst.op.clone(), ty, args);
        self.function[self.block].insts.push(value);
        self.function.locations.set(value, self.location);
        if inst.is_repeatable() {
            self.in_block.insert(inst, value);
        } else if inst.op.lets_others_run() {
            // Working a value out again is cheaper than spilling it.
            self.in_block = FxHashMap::default();
        }
        value
    }

    /// An operation with neither operands nor a result.
    pub fn effect(&mut self, op: Op) {
        self.emit(op, Type::VOID, &[]);
    }

    /// An operation with no operands, done once when the function starts.
    pub fn at_entry(&mut self, op: Op, ty: Type) -> Value {
        let function = &mut self.function;
        *self.everywhere.entry(Inst { op, ty, args: SmallVec::new() }).or_insert_with_key(|inst| {
            let value = function.make(inst.op.clone(), ty, &[]);
            if !function.is_constant(value) {
                function[BlockId::ENTRY].insts.push(value);
            }
            value
        })
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.at_entry(Op::Const(bits & ty.ones()), ty)
    }

    pub fn constant_lanes(&mut self, ty: Type, lanes: impl IntoIterator<Item = u64>) -> Value {
        let lanes: Box<[u64]> = lanes.into_iter().map(|bits| bits & ty.ones()).collect();
        if lanes.iter().all(|&bits| bits == lanes[0]) {
            return self.constant(ty, lanes[0]);
        }
        self.at_entry(Op::ConstLanes(lanes), ty)
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.constant(Type::BOOL, truth.into())
    }

    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let bits = if ty.scalar == Scalar::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
        self.constant(ty, bits)
    }

    /// A field of the launch's parameter.
    pub fn parameter(&mut self, offset: usize, ty: Type) -> Value {
        self.at_entry(Op::Parameter(offset as u32), ty)
    }

    pub fn add_parameter(&mut self, ty: Type) -> Value {
        self.function.signature.parameters.push(ty);
        self.at_entry(Op::Argument(self.function.signature.parameters.len() as u32 - 1), ty)
    }

    /// The address of a new private variable.
    pub fn private(&mut self, slot: Slot, ty: Type) -> Value {
        self.function.privates.push(slot);
        self.at_entry(Op::Private(self.function.privates.len() as u32 - 1), ty)
    }

    /// A phi with no edges yet, in a block that holds only phis so far.
    pub fn phi(&mut self, ty: Type) -> Value {
        self.emit(Op::Phi(Vec::new()), ty, &[])
    }

    pub fn add_incoming(&mut self, phi: Value, from: BlockId, value: Value) {
        self.function.add_incoming(phi, from, value);
    }

    /// An operand in its phi's type. It may point into a narrower space than the phi does.
    pub fn as_for(&mut self, phi: Value, operand: Value) -> Value {
        if self.ty(operand) == self.ty(phi) { operand } else { self.emit(Op::Copy, self.ty(phi), &[operand]) }
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: impl Operand) -> Value {
        let right = right.like(self, left);
        self.emit(Op::Binary(op), self.ty(left), &[left, right])
    }

    binary!(add Add, sub Sub, mul Mul, udiv UDiv, urem URem, shl Shl, lshr LShr, ashr AShr, and And, or Or, xor Xor);

    /// A float times a constant.
    pub fn scale(&mut self, number: Value, factor: f64) -> Value {
        let factor = self.float(self.ty(number), factor);
        self.binary(Binary::FMul, number, factor)
    }

    /// What is left of a dividend, with or without a sign, once its quotient is known.
    pub fn remainder(&mut self, [dividend, divisor]: [Value; 2], quotient: Value) -> Value {
        let whole = self.mul(quotient, divisor);
        self.sub(dividend, whole)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.xor(value, u64::MAX)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        let zero = self.constant(self.ty(value), 0);
        self.sub(zero, value)
    }

    pub fn compare(&mut self, op: Compare, left: Value, right: impl Operand) -> Value {
        let right = right.like(self, left);
        self.emit(Op::Compare(op), Type::BOOL.times(self.ty(left).lanes), &[left, right])
    }

    pub fn is_set(&mut self, value: Value) -> Value {
        self.compare(Compare::Ne, value, 0)
    }

    /// Whether a condition holds in one of the active lanes.
    pub fn in_any_lane(&mut self, condition: Value) -> Value {
        let votes = self.emit(Op::Ballot, Type::I64, &[condition]);
        self.is_set(votes)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: impl Operand) -> Value {
        let no = no.like(self, yes);
        self.emit(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    /// The operand that comes first by `order`, a less-than.
    pub fn least(&mut self, order: Compare, left: Value, right: impl Operand) -> Value {
        let right = right.like(self, left);
        let less = self.compare(order, left, right);
        self.select(less, left, right)
    }

    pub fn greatest(&mut self, order: Compare, left: Value, right: impl Operand) -> Value {
        let right = right.like(self, left);
        let less = self.compare(order, left, right);
        self.select(less, right, left)
    }

    /// Casts each lane to the element type of `to`.
    pub fn cast(&mut self, cast: Cast, value: Value, to: Type) -> Value {
        self.emit(Op::Cast(cast), to.times(self.ty(value).lanes), &[value])
    }

    /// Truncates an integer, or widens it by `extension`.
    pub fn resize(&mut self, extension: Cast, value: Value, to: Type) -> Value {
        let narrows = to.bits() < self.ty(value).bits();
        self.cast(if narrows { Cast::Trunc } else { extension }, value, to)
    }

    pub fn unsigned(&mut self, value: Value, to: Type) -> Value {
        self.resize(Cast::ZExt, value, to)
    }

    /// The low and the high word of 64 bits.
    pub fn words(&mut self, bits: Value) -> [Value; 2] {
        [bits, self.lshr(bits, 32)].map(|half| self.unsigned(half, Type::I32))
    }

    /// An address as 64 bits, whether it is held so or as a pointer.
    pub fn as_number(&mut self, address: Value) -> Value {
        if self.ty(address).space().is_some() { self.cast(Cast::PtrToInt, address, Type::I64) } else { address }
    }

    /// Calls a function that gives the type of its first operand.
    pub fn math(&mut self, function: Math, args: &[Value]) -> Value {
        self.emit(Op::Math(function), self.ty(args[0]), args)
    }

    /// An address, held as a pointer or an integer, plus a number of bytes.
    pub fn offset(&mut self, address: Value, bytes: impl Operand) -> Value {
        let ty = self.ty(address);
        let zero = self.constant(Type::I64, 0);
        let bytes = bytes.like(self, zero);
        self.emit(if ty.space().is_some() { Op::Offset } else { Op::Binary(Binary::Add) }, ty, &[address, bytes])
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.emit(Op::Load(access), ty, &[address])
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) {
        self.emit(Op::Store(access), Type::VOID, &[address, value]);
    }

    /// An atomic operation that orders nothing else, on a word of type `ty` that the whole device shares.
    pub fn relaxed(&mut self, update: Update, ty: Type, args: &[Value]) -> Value {
        let op = Op::Atomic(Atomic { update, order: Order::Relaxed, scope: Scope::Device });
        self.emit(op, if update == Update::Store { Type::VOID } else { ty }, args)
    }

    /// Ends a function, with these results.
    pub fn give(&mut self, results: &[Value]) {
        let tuple = (!results.is_empty()).then(|| self.emit(Op::Tuple, Type::TUPLE, results));
        self.end(End::Return(tuple));
    }

    /// Calls the module's function with this number, and gives its results.
    pub fn call(&mut self, callee: u32, args: &[Value], results: &[Type]) -> Vec<Value> {
        let tuple = self.emit(Op::Call(callee), Type::TUPLE, args);
        (0..).zip(results).map(|(at, &ty)| self.emit(Op::Field(at), ty, &[tuple])).collect()
    }

    pub fn on_mask(&mut self, op: Mask, mask: Value) -> Value {
        let ty = match op {
            Mask::Flags(_) => Type::BOOL.times(WIDTH),
            Mask::Has | Mask::Any(_) | Mask::Every(_) => Type::BOOL,
            _ => Type::I64,
        };
        self.emit(Op::Mask(op), ty, &[mask])
    }

    pub fn gang(&mut self, op: Gang, ty: Type, args: &[Value]) -> Value {
        self.emit(Op::Gang(op), ty, args)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), ty, args)
    }

    pub fn splat(&mut self, value: Value, lanes: u8) -> Value {
        self.emit(Op::Splat, self.ty(value).times(lanes), &[value])
    }

    /// A value in as many lanes as `other` has, unless it has them already.
    pub fn splat_like(&mut self, value: Value, other: Value) -> Value {
        let lanes = self.ty(other).lanes;
        if self.ty(value).lanes == lanes { value } else { self.splat(value, lanes) }
    }

    /// The scalar from which a vector was made, or else the vector.
    pub fn unsplat(&self, vector: Value) -> Value {
        if self.function[vector].op == Op::Splat { self.function[vector].args[0] } else { vector }
    }

    pub fn extract(&mut self, vector: Value, lane: impl Operand) -> Value {
        let zero = self.constant(Type::I32, 0);
        let lane = lane.like(self, zero);
        self.emit(Op::Extract, self.ty(vector).element(), &[vector, lane])
    }

    pub fn permute(&mut self, first: Value, second: Value, lanes: impl IntoIterator<Item = u32>) -> Value {
        let lanes: Box<[u32]> = lanes.into_iter().collect();
        let ty = self.ty(first).times(lanes.len() as u8);
        self.emit(Op::Permute(lanes), ty, &[first, second])
    }

    /// A vector in which some lanes take those of a `source` that `pick` gives. That may have any length, or be a scalar.
    pub fn blend(&mut self, vector: Value, source: Value, pick: impl Fn(u32) -> Option<u32>) -> Value {
        let ty = self.ty(vector);
        let lanes = 0..u32::from(ty.lanes);
        let is_alike = self.ty(source) == ty;
        let source = match self.ty(source).lanes {
            _ if is_alike => source,
            1 => self.splat(source, ty.lanes),
            _ => self.permute(source, source, lanes.clone().map(|lane| pick(lane).unwrap_or(0))),
        };
        let taken = |lane: u32| pick(lane).map_or(lane, |own| lanes.end + if is_alike { own } else { lane });
        self.permute(vector, source, lanes.clone().map(taken))
    }

    /// So many consecutive lanes of a vector. One alone is a scalar.
    pub fn slice(&mut self, vector: Value, first: u32, count: u32) -> Value {
        match count {
            1 => self.extract(vector, u64::from(first)),
            _ if count == self.ty(vector).lanes.into() => vector,
            _ => self.permute(vector, vector, first..first + count),
        }
    }

    /// One vector from scalars, or from shorter vectors.
    pub fn concatenate(&mut self, pieces: &[Value]) -> Value {
        let ty = self.ty(pieces[0]);
        match pieces {
            &[whole] => whole,
            _ if ty.lanes == 1 => self.emit(Op::Gather, ty.times(pieces.len() as u8), pieces),
            _ => {
                let (low, high) = pieces.split_at(pieces.len() / 2);
                let [low, high] = [low, high].map(|half| self.concatenate(half));
                self.permute(low, high, 0..2 * u32::from(self.ty(low).lanes))
            }
        }
    }
}
