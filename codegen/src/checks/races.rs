//! Compares each access with earlier ones to the same address.
//!
//! A byte's shadow has two [cells](CELL_THREAD_SHIFT): one for its last plain write, and one for its first read or update
//! since the thread's block passed a barrier. Beside each is that thread's *time*: the count of its barriers, and below that
//! the count of its warp's. An access uses the cells of its first byte alone. Those of every fourth byte lie together, so
//! that neighbouring words have neighbouring cells.
//!
//! Threads of all launches have different numbers, so the shadow of global memory is never cleared. Workers share its cells
//! without atomics. A lost cell can hide a race, but no cell shows one that did not happen.
//!
//! Libraries avoid a branch by sending unwanted values to a spare word of shared memory. So two writes there only leave
//! the cell *contested*, and are an error once a thread reads what they left.

use super::objects::Object;
use super::ordering::{Class, Surroundings};
use super::report::{key, report};
use super::{Checker, bits_of, from_ledger, has_flag, number, when};
use crate::BlockShape;
use crate::indices::{block_size, grid_size, thread_number, volume};
use crate::ssa::*;
use rosehip_image::checks::*;
use std::mem::offset_of;

/// A cell's flags.
const RELEASES: u64 = 1;
const UPDATES: u64 = 2;
/// Only a write's cell has this, and only the other has [`UPDATES`].
const CONTESTED: u64 = 2;
/// The bits of a time that count a warp's barriers.
const WARP_TIME: u64 = 63;
const SHIFT: u64 = CELL_THREAD_SHIFT as u64;

/// Threads' numbers, shifted as in a cell. A range is a first number and a count.
#[derive(Clone, Copy)]
pub struct Thread {
    own: Value,
    block: [Value; 2],
    launch: [Value; 2],
}

/// The address of a cell, and that of its time.
#[derive(Clone, Copy)]
struct Place {
    cell: Value,
    time: Value,
}

/// One access, as the check sees it.
#[derive(Clone, Copy)]
struct Subject {
    access: Value,
    object: Object,
    class: Class,
    surroundings: Surroundings,
    thread: Thread,
}

impl Thread {
    pub fn new(b: &mut Builder) -> Self {
        let grid = grid_size(b);
        let block = (0..3).rev().fold(number(b, 0), |outer, axis| {
            let index = b.at_entry(Op::BlockIndex(axis as u8), Type::I32);
            let [size, index] = [grid[axis], index].map(|count| b.unsigned(count, Type::I64));
            let before = b.mul(outer, size);
            b.add(before, index)
        });
        let size = block_size(b);
        let threads = volume(b, size);
        let raised = b.add(threads, block_span(1) - 1);
        let [span, thread] = [b.and(raised, !(block_span(1) - 1)), thread_number(b, BlockShape::ANY)]
            .map(|count| b.unsigned(count, Type::I64));
        let launch = [offset_of!(Ledger, first_thread), offset_of!(Ledger, threads)].map(|field| from_ledger(b, field));
        let before = b.mul(block, span);
        let first = b.add(launch[0], before);
        let own = b.add(first, thread);
        let mut shift = |count| b.shl(count, SHIFT);
        Self { own: shift(own), block: [first, span].map(&mut shift), launch: launch.map(&mut shift) }
    }
}

fn is_among(b: &mut Builder, cell: Value, [first, count]: [Value; 2]) -> Value {
    let offset = b.sub(cell, first);
    b.compare(Compare::ULt, offset, count)
}

/// Whether a cell is that of a thread whose number differs from `own` only below `limit`.
fn is_near(b: &mut Builder, cell: Value, own: Value, limit: u32) -> Value {
    let difference = b.xor(cell, own);
    b.compare(Compare::ULt, difference, u64::from(limit) << SHIFT)
}

fn and_not(b: &mut Builder, holds: Value, unless: Value) -> Value {
    let allowed = b.not(unless);
    b.and(holds, allowed)
}

impl Checker<'_> {
    pub(super) fn pass_barrier(&mut self, barrier: &Op) {
        let b = &mut self.b;
        let time = b.get(self.time);
        let later = if *barrier == Op::Barrier {
            let last = b.or(time, WARP_TIME);
            b.add(last, 1)
        } else {
            let next = b.add(time, 1);
            let (high, low) = (b.and(time, !WARP_TIME), b.and(next, WARP_TIME));
            b.or(high, low)
        };
        b.set(self.time, later);
    }

    fn subject(&self, access: Value, object: Object) -> Option<Subject> {
        let (class, surroundings) = (self.ordering.classes[&access], self.ordering.surroundings[&access]);
        Some(Subject { access, object, class, surroundings, thread: self.thread.filter(|_| class != Class::Peek)? })
    }

    /// The places of the last write, and of the other access.
    fn places(&mut self, Subject { access, object, .. }: Subject) -> [Place; 2] {
        let is_aligned = match self.source.function[access].op {
            Op::Load(Access { align, .. }) | Op::Store(Access { align, .. }) => align >= 4,
            _ => self.source.function.accessed_type(&self.source.function[access]).bytes() >= 4,
        };
        let b = &mut self.b;
        let mut index = object.position(b);
        if !is_aligned {
            let (plane, word) = (b.and(index, 3), b.and(index, !3));
            let before = b.mul(plane, object.covered);
            index = b.add(before, word);
        }
        let wide = b.mul(index, 2);
        let mut after = |multiple: u64, index| {
            let offset = b.mul(object.covered, multiple);
            let array = b.add(object.shadow, offset);
            b.add(array, index)
        };
        [0, 1].map(|at| Place {
            cell: after(SHADOW_CELLS.start + 8 * at, wide),
            time: after(SHADOW_TIMES.start + 4 * at, index),
        })
    }

    /// Reads a cell, and says whether it is another thread's with no barrier in between.
    fn concurrent(&mut self, Subject { thread, .. }: Subject, place: Place) -> (Value, Value) {
        let b = &mut self.b;
        let cell = b.load(Type::I64, place.cell, Access::aligned(8));
        let (is_current, is_own) = (is_among(b, cell, thread.launch), is_near(b, cell, thread.own, 1));
        let is_other = and_not(b, is_current, is_own);
        if !self.plan.has_barriers {
            return (cell, is_other);
        }
        let (then, now) = (b.load(Type::I32, place.time, Access::aligned(4)), b.get(self.time));
        let (difference, same_warp) = (b.xor(then, now), is_near(b, cell, thread.own, self.plan.warp_size));
        let (none, some) = (b.constant(Type::I32, 0), b.constant(Type::I32, WARP_TIME));
        let ignored = b.select(same_warp, none, some);
        let (has_passed, same_block) = (b.compare(Compare::ULt, ignored, difference), is_among(b, cell, thread.block));
        let is_ordered = b.and(same_block, has_passed);
        (cell, and_not(b, is_other, is_ordered))
    }

    /// Takes from a conflict the pairs that `ordering` lets off.
    fn unexcused(&mut self, subject: Subject, cell: Value, conflicts: Value) -> Value {
        let (b, Surroundings { acquires, has_just_acquired, .. }) = (&mut self.b, subject.surroundings);
        let same_block = is_among(b, cell, subject.thread.block);
        let [nearby, afar] = [has_just_acquired, acquires].map(|truth| b.boolean(truth));
        let (has_acquired, has_released) = (b.select(same_block, nearby, afar), has_flag(b, cell, RELEASES));
        let is_excused = b.and(has_acquired, has_released);
        and_not(b, conflicts, is_excused)
    }

    fn record(&mut self, subject: Subject, place: Place, is_contested: Value) {
        let site = self.site(subject.access);
        let b = &mut self.b;
        let flags =
            u64::from(subject.surroundings.releases) * RELEASES + u64::from(subject.class == Class::Update) * UPDATES;
        let site = b.unsigned(site, Type::I64);
        let site = b.shl(site, u64::from(CELL_SITE_SHIFT));
        let [plain, contested] = [flags, flags | CONTESTED].map(|flags| b.or(site, flags));
        let low = b.select(is_contested, contested, plain);
        let cell = b.add(subject.thread.own, low);
        b.store(place.cell, cell, Access::aligned(8));
        if self.plan.has_barriers {
            let now = b.get(self.time);
            b.store(place.time, now, Access::aligned(4));
        }
    }

    /// Whether the memory holds what a store writes.
    fn is_unchanged(&mut self, store: Value) -> Value {
        let operands = self.operands(store);
        let b = &mut self.b;
        let (address, new) = (b.cast(Cast::PtrToInt, operands[0], Type::I64), bits_of(b, operands[1]));
        let old = b.load(b.ty(new), address, Access::aligned(1));
        b.compare(Compare::Eq, old, new)
    }

    /// Reports a conflict, and says whether it leaves the cell contested.
    ///
    /// `are_writes` says that both wrote, and `is_harmless` that they wrote one value. `is_ordered` says that lockstep
    /// would order them.
    fn conflict(
        &mut self,
        subject: Subject,
        cell: Value,
        [are_writes, is_harmless]: [Value; 2],
        is_ordered: bool,
    ) -> Value {
        let site = self.site(subject.access);
        let b = &mut self.b;
        let [same, lockstep, overwrite, race] =
            [Fault::SameValue, Fault::Lockstep, Fault::Overwrite, Fault::Race].map(|fault| key(b, site, fault));
        let is_shared = has_flag(b, subject.object.flags, SHARED);
        let may_be_unread = b.and(is_shared, are_writes);
        let key = b.select(may_be_unread, overwrite, race);
        let same_warp = is_near(b, cell, subject.thread.own, self.plan.warp_size);
        let key = if is_ordered { b.select(same_warp, lockstep, key) } else { key };
        let key = b.select(is_harmless, same, key);
        report(b, self.plan, key, subject.object, cell);
        b.compare(Compare::Eq, key, overwrite)
    }

    /// Reports the worse of the conflicts with the last write and with the other access, as [`Self::conflict`] does.
    fn worse_conflict(
        &mut self,
        subject: Subject,
        [write, other]: [Value; 2],
        [with_write, with_other]: [Value; 2],
    ) -> Value {
        let writes = subject.class == Class::Write;
        let is_unchanged = if writes { self.is_unchanged(subject.access) } else { self.b.boolean(false) };
        let b = &mut self.b;
        let is_harmless = b.and(with_write, is_unchanged);
        // Another thread's read is worse news than a write that may pass as a note.
        let (same_warp, is_shared) =
            (is_near(b, write, subject.thread.own, self.plan.warp_size), has_flag(b, subject.object.flags, SHARED));
        let may_pass = if writes { b.or(same_warp, is_shared) } else { same_warp };
        let is_outdone = b.and(may_pass, with_other);
        let is_outdone = and_not(b, is_outdone, is_harmless);
        let is_write = and_not(b, with_write, is_outdone);
        let (cell, are_writes) = (b.select(is_write, write, other), b.and(is_write, u64::from(writes)));
        self.conflict(subject, cell, [are_writes, is_harmless], true)
    }

    /// A write that follows a contested one is no safer, unless the block has passed a barrier since.
    fn stays_contested(&mut self, write: Value, place: Place) -> Value {
        let b = &mut self.b;
        let was_contested = has_flag(b, write, CONTESTED);
        if !self.plan.has_barriers {
            return was_contested;
        }
        let (then, now) = (b.load(Type::I32, place.time, Access::aligned(4)), b.get(self.time));
        let difference = b.xor(then, now);
        let is_same_region = b.compare(Compare::ULe, difference, WARP_TIME);
        b.and(was_contested, is_same_region)
    }

    fn check_uncontested(&mut self, subject: Subject, write: Value) {
        let b = &mut self.b;
        let (is_shared, is_contested) = (has_flag(b, subject.object.flags, SHARED), has_flag(b, write, CONTESTED));
        let is_faulty = b.and(is_shared, is_contested);
        when(self, is_faulty, |this| {
            let b = &mut this.b;
            let low = b.unsigned(write, Type::I32);
            let site = b.lshr(low, u64::from(CELL_SITE_SHIFT));
            let site = b.and(site, u64::from(MOST_SITES) - 1);
            let key = key(b, site, Fault::ContestedRead);
            report(b, this.plan, key, subject.object, write);
        });
    }

    /// Comes before the access.
    pub(super) fn check_race(&mut self, access: Value, object: Object, is_shadowed: Value) {
        let Some(subject) = self.subject(access, object) else { return };
        when(self, is_shadowed, |this| {
            let [of_write, of_other] = this.places(subject);
            let ((write, after_write), (other, after_other)) =
                (this.concurrent(subject, of_write), this.concurrent(subject, of_other));
            let b = &mut this.b;
            let (never, was_update) = (b.boolean(false), has_flag(b, other, UPDATES));
            let clashes = match subject.class {
                Class::Read => b.and(after_other, was_update),
                Class::Update => and_not(b, after_other, was_update),
                _ => after_other,
            };
            let with = [this.unexcused(subject, write, after_write), this.unexcused(subject, other, clashes)];
            let with_either = this.b.or(with[0], with[1]);
            let contests = this
                .if_then_or(with_either, |this| vec![(this.worse_conflict(subject, [write, other], with), never)])[0];
            if subject.class == Class::Write {
                let stays = this.stays_contested(write, of_write);
                let is_contested = this.b.or(contests, stays);
                this.record(subject, of_write, is_contested);
            } else {
                this.check_uncontested(subject, write);
                // Gangs run in turn, so the first reader is the one that a later writer cannot be.
                let is_first = this.b.not(after_other);
                this.if_then(is_first, |this| this.record(subject, of_other, never));
            }
        });
    }

    /// Comes after a write. Lanes that have made it together each saw the cell as it was before any of them.
    pub(super) fn check_simultaneous_writes(&mut self, access: Value, object: Object, is_shadowed: Value) {
        let Some(subject) = self.subject(access, object).filter(|subject| subject.class == Class::Write) else {
            return;
        };
        when(self, is_shadowed, |this| {
            let [place, _] = this.places(subject);
            let b = &mut this.b;
            let cell = b.load(Type::I64, place.cell, Access::aligned(8));
            let (same_block, is_own) =
                (is_among(b, cell, subject.thread.block), is_near(b, cell, subject.thread.own, 1));
            let is_overwritten = and_not(b, same_block, is_own);
            this.if_then(is_overwritten, |this| {
                let kind = [this.b.boolean(true), this.is_unchanged(access)];
                let contests = this.conflict(subject, cell, kind, false);
                this.b.if_then(contests, |b| {
                    let contested = b.or(cell, CONTESTED);
                    b.store(place.cell, contested, Access::aligned(8));
                });
            });
        });
    }
}
