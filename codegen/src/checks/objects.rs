//! Gives each pointer an *object*: the extent that its root points into, and its own offset there.
//!
//! A variable's extent is known here. Any other root is looked up once, where it is made, so an access costs only a
//! comparison. Shared and private variables whose addresses escape are listed in a table of the thread's own, the *locals*.

use super::roots::{Origin, parents};
use super::{Carried, Checker, Source, field, for_each, from_ledger, ledger, number};
use crate::BlockShape;
use crate::indices::{block_size, thread_number, volume};
use crate::ssa::*;
use rosehip_image::checks::*;
use std::mem::offset_of;

/// An escaped variable gets so many more bytes and so much alignment, since it is found by its address.
const RED_ZONE: u32 = 16;
const FIELDS: usize = 7;

/// The fields of an [`Extent`], and an offset. All have 64 bits.
#[derive(Clone, Copy)]
pub struct Object {
    pub start: Value,
    pub size: Value,
    pub flags: Value,
    pub shadow: Value,
    pub covered: Value,
    pub origin: Value,
    pub offset: Value,
}

#[derive(Clone, Copy)]
pub struct Locals {
    pub table: Value,
    pub count: Value,
}

/// The shadow of static or of dynamic shared memory, and the bytes that it covers.
type Shadow = [Value; 2];

/// See [`Plan::locals`](super::Plan::locals).
pub fn most_locals(sources: &[Source]) -> u32 {
    let mut counts = vec![0; sources.len()];
    for (at, source) in sources.iter().enumerate().rev() {
        let deeper = source.function.callees().map(|callee| counts[callee]).max().unwrap_or(0);
        counts[at] = source.roots.escaped.len() as u32 + deeper;
    }
    counts[0]
}

impl Object {
    pub fn fields(self) -> [Value; FIELDS] {
        [self.start, self.size, self.flags, self.shadow, self.covered, self.origin, self.offset]
    }

    pub fn of(fields: &[Value]) -> Self {
        let &[start, size, flags, shadow, covered, origin, offset] = fields else { unreachable!("it has seven") };
        Self { start, size, flags, shadow, covered, origin, offset }
    }

    /// One of no size, at zero.
    pub fn nothing(b: &mut Builder) -> Self {
        Self::of(&[number(b, 0); FIELDS])
    }

    /// From the [`Extent`] at `entry`, for a pointer with this address.
    fn read(b: &mut Builder, entry: Value, address: Value) -> Self {
        let mut fields: Vec<_> = (0..FIELDS - 1).map(|at| field(b, Type::I64, entry, 8 * at)).collect();
        fields.push(b.sub(address, fields[0]));
        Self::of(&fields)
    }

    pub fn choose(b: &mut Builder, condition: Value, yes: Self, no: Self) -> Self {
        let pairs = yes.fields().into_iter().zip(no.fields());
        Self::of(&pairs.map(|(yes, no)| b.select(condition, yes, no)).collect::<Vec<_>>())
    }

    pub fn address(self, b: &mut Builder) -> Value {
        b.add(self.start, self.offset)
    }

    /// The offset among the bytes that the shadow covers.
    pub fn position(self, b: &mut Builder) -> Value {
        b.add(self.origin, self.offset)
    }

    pub fn holds(self, b: &mut Builder, bytes: Value) -> Value {
        let after = b.add(self.size, 1);
        let starts = b.sub(after, bytes);
        let starts = b.greatest(Compare::SLt, starts, 0);
        b.compare(Compare::ULt, self.offset, starts)
    }

    /// The local that holds an address or ends there. Otherwise the last extent of the launch's that starts at or before it.
    pub fn find(b: &mut Builder, address: Value, locals: Option<Locals>) -> Self {
        let Some(Locals { table, count }) = locals else { return Self::search(b, address) };
        let zero = number(b, 0);
        let bytes = b.mul(count, size_of::<Extent>() as u64);
        let any = b.is_set(count);
        // One more than the entry's offset.
        let found = b.if_then_or(any, |b| {
            let last = b.repeat(&[zero, zero], |b, state| {
                let entry = b.offset(table, state[0]);
                let local = Self::read(b, entry, address);
                let (is_here, next) = (b.compare(Compare::ULe, local.offset, local.size), b.add(state[0], 1));
                let (found, next) = (b.select(is_here, next, state[1]), b.add(state[0], size_of::<Extent>() as u64));
                (vec![next, found], b.compare(Compare::ULt, next, bytes))
            });
            vec![(last[1], zero)]
        })[0];
        let is_local = b.is_set(found);
        let local = |b: &mut Builder| {
            let offset = b.sub(found, 1);
            let entry = b.offset(table, offset);
            Self::read(b, entry, address).fields().into()
        };
        Self::of(&b.if_else(is_local, local, |b| Self::search(b, address).fields().into()))
    }

    /// A binary search whose rounds are the same for all threads.
    fn search(b: &mut Builder, address: Value) -> Self {
        let ledger = ledger(b);
        let (table, count) =
            (b.add(ledger, TABLE_OFFSET as u64), field(b, Type::I32, ledger, offset_of!(Ledger, extents)));
        let entry = b.repeat(&[table, count], |b, state| {
            let half = b.lshr(state[1], 1);
            let (left, wide) = (b.sub(state[1], half), b.unsigned(half, Type::I64));
            let distance = b.mul(wide, size_of::<Extent>() as u64);
            let middle = b.add(state[0], distance);
            let start = field(b, Type::I64, middle, offset_of!(Extent, start));
            let is_after = b.compare(Compare::ULe, start, address);
            let is_last = b.compare(Compare::ULe, left, 1);
            (vec![b.select(is_after, middle, state[0]), left], b.not(is_last))
        })[0];
        let found = Self::read(b, entry, address);
        // A pointer that is not to the start may have been moved there from another allocation, to be indexed back.
        let (is_moved, lenient) = (b.is_set(found.offset), b.and(found.flags, !STRICT));
        Self { flags: b.select(is_moved, lenient, found.flags), ..found }
    }
}

impl Checker<'_> {
    /// Makes the objects of the function's variables, with the shadows of the shared ones, and lists those that escape.
    pub(super) fn describe_variables(&mut self) {
        let Source { function, roots, is_kernel, .. } = self.source;
        let (origins, shared_bytes) = lay_out(0, function.shared.iter().map(|slot| Slot { align: RED_ZONE, ..*slot }));
        let [of_static, of_dynamic] = self.shadow_shared_memory(shared_bytes);
        self.locals = (self.plan.locals > 0).then(|| match is_kernel {
            true => {
                let slot = Slot { bytes: self.plan.locals * size_of::<Extent>() as u32, align: 8 };
                Locals { table: self.b.private(slot, Type::PTR), count: number(&mut self.b, 0) }
            }
            false => Locals { table: self.b.add_parameter(Type::PTR), count: self.b.add_parameter(Type::I64) },
        });
        let mut unlisted = roots.escaped.clone();
        for value in function.values() {
            let b = &mut self.b;
            let nothing = Object::nothing(b);
            let shared = |b: &mut Builder, size, [shadow, covered]: Shadow, origin: u32| Object {
                size,
                flags: number(b, SHARED),
                shadow,
                covered,
                origin: number(b, origin.into()),
                ..nothing
            };
            let private = |b: &mut Builder, bytes: u32| Object {
                size: number(b, bytes.into()),
                flags: number(b, PRIVATE),
                ..nothing
            };
            let op = &function[value].op;
            let object = match *op {
                Op::Private(slot) => private(b, function.privates[slot as usize].bytes),
                Op::ParameterAddress => private(b, self.plan.parameter_bytes),
                Op::Shared(slot) => {
                    let size = number(b, function.shared[slot as usize].bytes.into());
                    shared(b, size, of_static, origins[slot as usize])
                }
                Op::DynamicShared => {
                    let size = from_ledger(b, offset_of!(Ledger, dynamic_shared_bytes));
                    shared(b, size, of_dynamic, 0)
                }
                _ => continue,
            };
            let flags = b.or(object.flags, STRICT);
            self.objects.insert(value, Object { flags, ..object });
            if let Some(at) = unlisted.iter().position(|other| other == op) {
                self.list(unlisted.swap_remove(at), object);
            }
        }
    }

    fn list(&mut self, variable: Op, object: Object) {
        let b = &mut self.b;
        let slot = match variable {
            Op::Private(slot) => Some(&mut b.function.privates[slot as usize]),
            Op::Shared(slot) => Some(&mut b.function.shared[slot as usize]),
            _ => None,
        };
        slot.into_iter()
            .for_each(|slot| *slot = Slot { bytes: slot.bytes + RED_ZONE, align: slot.align.max(RED_ZONE) });
        let Locals { table, count } = self.locals.as_mut().expect("a variable has escaped");
        let (pointer, offset) = (b.at_entry(variable, Type::PTR), b.mul(*count, size_of::<Extent>() as u64));
        let (start, entry) = (b.cast(Cast::PtrToInt, pointer, Type::I64), b.offset(*table, offset));
        for (at, &value) in (0..).zip(&Object { start, ..object }.fields()[..FIELDS - 1]) {
            let address = b.offset(entry, 8 * at);
            b.store(address, value, Access::aligned(8));
        }
        *count = b.add(*count, 1);
    }

    /// The static shadow is one more variable. The dynamic one follows the program's dynamic shared memory.
    fn shadow_shared_memory(&mut self, static_bytes: u32) -> [Shadow; 2] {
        let b = &mut self.b;
        let mut shadows = [[number(b, 0); 2]; 2];
        if !self.plan.has(Checks::RACE | Checks::INIT) || !self.source.function.uses_shared_memory() {
            return shadows;
        }
        let address = |b: &mut Builder, op| {
            let pointer = b.at_entry(op, Type::PTR);
            b.cast(Cast::PtrToInt, pointer, Type::I64)
        };
        if static_bytes > 0 {
            let covered = u64::from(static_bytes).next_multiple_of(SHADOW_UNIT);
            b.function.shared.push(Slot { bytes: shadow_bytes(self.plan.checks, covered) as u32, align: LINE });
            shadows[0] = [address(b, Op::Shared(b.function.shared.len() as u32 - 1)), number(b, covered)];
        }
        if self.source.function.any(|inst| inst.op == Op::DynamicShared) {
            let (start, size) =
                (address(b, Op::DynamicShared), from_ledger(b, offset_of!(Ledger, dynamic_shared_bytes)));
            let raised = b.add(size, SHADOW_UNIT - 1);
            let covered = b.and(raised, !(SHADOW_UNIT - 1));
            shadows[1] = [b.add(start, covered), covered];
        }
        self.reset(shadows);
        shadows
    }

    /// Other blocks and kernels have used the same memory, and what they left may look like a cell.
    fn reset(&mut self, shadows: [Shadow; 2]) {
        let b = &mut self.b;
        let (thread, size) = (thread_number(b, BlockShape::ANY), block_size(b));
        let [first, step] = [thread, volume(b, size)].map(|count| {
            let count = b.unsigned(count, Type::I64);
            b.mul(count, 8)
        });
        let parts = [(Checks::INIT, 0..SHADOW_CELLS.start, UNDEFINED), (Checks::RACE, SHADOW_CELLS, 0)];
        for (_, part, byte) in parts.into_iter().filter(|&(check, ..)| self.plan.has(check)) {
            for [shadow, covered] in shadows {
                let [start, end] = [part.start, part.end].map(|multiple| b.mul(covered, multiple));
                let first = b.add(start, first);
                for_each(b, [first, end, step], |b, offset| {
                    let (address, bytes) = (b.add(shadow, offset), number(b, u64::from_ne_bytes([byte; 8])));
                    b.store(address, bytes, Access::aligned(8));
                });
            }
        }
        b.effect(Op::Barrier);
    }

    /// Gives a value that has just been copied its object, if it leads to an access.
    pub(super) fn describe(&mut self, value: Value) {
        let Source { function, roots, .. } = self.source;
        if !roots.is_needed(value) || !self.plan.has(!Checks::SYNC) || self.objects.contains_key(&value) {
            return;
        }
        let inst = &function[value];
        let object = match (&inst.op, parents(function, value)) {
            (_, []) => match roots.origin(function, value) {
                // Most such addresses are just read, and only the rest are worth a search.
                Origin::Arena if !roots.is_indexed_or_written(value) => {
                    let (ledger, address) = (ledger(&mut self.b), self.address(value));
                    let entry = self.b.add(ledger, offset_of!(Ledger, arena) as u64);
                    Object::read(&mut self.b, entry, address)
                }
                Origin::Runtime => {
                    let offset = self.address(value);
                    Object { offset, ..Object::nothing(&mut self.b) }
                }
                origin => {
                    let address = self.address(value);
                    Object::find(&mut self.b, address, self.locals.filter(|_| origin == Origin::Unknown))
                }
            },
            (Op::Phi(_), _) => {
                let all = Object::of(
                    &(0..FIELDS).map(|at| self.receive(value, Carried::Field(at), Type::I64)).collect::<Vec<_>>(),
                );
                if roots.of(value) == value {
                    all
                } else {
                    Object { offset: all.offset, ..self.object(roots.of(value)) }
                }
            }
            (Op::Select, &[yes, no]) => {
                let (condition, yes, no) = (self.value(inst.args[0]), self.object(yes), self.object(no));
                Object::choose(&mut self.b, condition, yes, no)
            }
            (Op::Offset, &[parent]) => {
                let (object, bytes) = (self.object(parent), self.value(inst.args[1]));
                Object { offset: self.b.add(object.offset, bytes), ..object }
            }
            (_, parents) => self.object(parents[0]),
        };
        self.objects.insert(value, object);
    }

    fn address(&mut self, pointer: Value) -> Value {
        let pointer = self.value(pointer);
        if self.b.known(pointer).is_some() {
            number(&mut self.b, 0)
        } else {
            self.b.cast(Cast::PtrToInt, pointer, Type::I64)
        }
    }

    /// Only null has none.
    pub(super) fn object(&mut self, pointer: Value) -> Object {
        self.objects.get(&pointer).copied().unwrap_or_else(|| Object::nothing(&mut self.b))
    }

    pub(super) fn carry_object(&mut self, phi: Value, operand: Value) {
        if self.source.roots.is_needed(phi) && self.plan.has(!Checks::SYNC) {
            let fields = self.object(operand).fields().into_iter().enumerate();
            let first = if self.source.roots.of(phi) == phi { 0 } else { FIELDS - 1 };
            fields.skip(first).for_each(|(at, value)| self.carry(phi, Carried::Field(at), value));
        }
    }
}
