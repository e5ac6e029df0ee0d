//! The evaluator's memory. It refuses any access that is out of bounds, reads an unset value or races.

use crate::scalar::Binary;
use crate::syntax::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::LazyLock;

/// The first contents of every buffer, as `host.h` also computes them.
pub static INITIAL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let byte = |offset| {
        let mixed = (offset as u32).wrapping_mul(0x9e37_79b1);
        if ZEROS.contains(&offset) { 0 } else { ((mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b) >> 24) as u8 }
    };
    (0..INPUT_BYTES).map(byte).collect()
});

/// Accesses of one kind commute with each other, except for writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Atomic(Binary),
    Ticket,
}

/// An array, an index and, for a private array, the thread.
type Cell = (usize, i64, usize);

/// For each kind of access, the one party that made them, if only one did.
type Parties = SmallVec<[(Access, Option<u32>); 2]>;

/// The accesses to each cell that nothing has ordered yet.
#[derive(Default)]
struct Unordered(FxHashMap<Cell, Parties>);

impl Unordered {
    fn races(&self, cell: Cell, access: Access, party: u32) -> bool {
        let mut earlier = self.0.get(&cell).into_iter().flatten();
        earlier.any(|&(kind, by)| by != Some(party) && (kind != access || kind == Access::Write))
    }

    fn add(&mut self, cell: Cell, access: Access, party: u32) {
        let earlier = self.0.entry(cell).or_default();
        match earlier.iter_mut().find(|(kind, _)| *kind == access) {
            Some((_, by)) => *by = by.filter(|&by| by == party),
            None => earlier.push((access, Some(party))),
        }
    }
}

#[derive(Default)]
pub struct Memory<'a> {
    arrays: &'a [Array],
    lanes: usize,
    values: FxHashMap<Cell, i128>,
    /// Accesses since the last barrier, as a summary and as a list with their threads.
    recent: Unordered,
    log: Vec<(Cell, Access, usize)>,
    /// Accesses that no later barrier orders: those of returned threads.
    abandoned: Unordered,
    /// Accesses to the outputs, with blocks as the parties.
    across_blocks: Unordered,
    block: u32,
    /// The signals that have been raised in the outputs. Accesses to those are neither ordered nor checked.
    signals: Vec<(Cell, i128)>,
    /// A thread of the block has trapped, and then the block has come to a barrier.
    pub is_beyond_trap: bool,
    /// The outputs that have been written only while that was so.
    forbidden: FxHashSet<Cell>,
}

impl<'a> Memory<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Memory { arrays: &kernel.arrays, lanes: kernel.lanes, ..Self::default() }
    }

    pub fn start_block(&mut self, block: usize) {
        self.block = block as u32;
        self.is_beyond_trap = false;
        self.values.retain(|&(array, ..), _| self.arrays[array].space == Space::Output);
        (self.recent, self.abandoned, self.log) = Default::default();
    }

    pub fn barrier(&mut self, has_returned: impl Fn(usize) -> bool) {
        self.recent = Unordered::default();
        for (cell, access, thread) in std::mem::take(&mut self.log) {
            if has_returned(thread) {
                self.abandoned.add(cell, access, self.party(cell.0, thread));
            }
        }
    }

    pub fn load(&mut self, array: usize, index: i128, thread: usize) -> Option<i128> {
        let cell = self.touch(array, index, thread, Access::Read)?;
        self.value(cell)
    }

    pub fn store(&mut self, array: usize, index: i128, thread: usize, value: i128) -> Option<()> {
        let cell = self.touch(array, index, thread, Access::Write)?;
        self.set(cell, value);
        Some(())
    }

    /// Applies `change` to an element, and returns its old value.
    pub fn update(
        &mut self,
        (array, index): (usize, i128),
        thread: usize,
        access: Access,
        change: impl Fn(i128) -> i128,
    ) -> Option<i128> {
        let cell = self.touch(array, index, thread, access)?;
        let old = self.value(cell)?;
        self.set(cell, change(old));
        Some(old)
    }

    /// Notes an element that a signal sets.
    pub fn raise(&mut self, array: usize, index: i128, value: i128) {
        self.signals.push(((array, index as i64, 0), value));
    }

    fn set(&mut self, cell: Cell, value: i128) {
        let is_new = self.values.insert(cell, value).is_none();
        if !self.is_beyond_trap {
            self.forbidden.remove(&cell);
        } else if is_new && self.arrays[cell.0].space == Space::Output {
            self.forbidden.insert(cell);
        }
    }

    /// The bytes of all the output buffers, one after another.
    pub fn outputs(&self) -> Vec<u8> {
        let mut bytes = INITIAL[..OUTPUT_BYTES].repeat(OUTPUTS);
        let all = self.values.iter().map(|(&cell, &value)| (cell, value)).chain(self.signals.iter().copied());
        for (cell, value) in all.filter(|(cell, _)| self.arrays[cell.0].space == Space::Output) {
            let place = self.place(cell);
            bytes[place.clone()].copy_from_slice(&value.to_le_bytes()[..place.len()]);
        }
        bytes
    }

    /// The parts of the outputs that only a thread which got past a barrier after a trap could change.
    pub fn forbidden(&self) -> Vec<Range<usize>> {
        self.forbidden.iter().map(|&cell| self.place(cell)).collect()
    }

    fn place(&self, (array, index, _): Cell) -> Range<usize> {
        let start = (array - INPUTS) * OUTPUT_BYTES + self.offset(array, index);
        start..start + self.arrays[array].ty.bytes()
    }

    /// The lanes of a warp run in step, so for lockstep memory they count as one party.
    fn party(&self, array: usize, thread: usize) -> u32 {
        (if self.arrays[array].space == Space::Lockstep { thread / self.lanes } else { thread }) as u32
    }

    fn origin(&self, array: usize) -> usize {
        match self.arrays[array].space {
            Space::Input => INPUT_ORIGIN,
            Space::Output => OUTPUT_ORIGIN,
            _ => 0,
        }
    }

    fn offset(&self, array: usize, index: i64) -> usize {
        self.origin(array).wrapping_add_signed(index as isize * self.arrays[array].ty.bytes() as isize)
    }

    fn touch(&mut self, array: usize, index: i128, thread: usize, access: Access) -> Option<Cell> {
        let Array { space, ty, length } = self.arrays[array];
        let lowest = -((self.origin(array) / ty.bytes()) as i128);
        if !(lowest..length as i128).contains(&index) {
            return None;
        }
        let cell = (array, index as i64, if space == Space::Private { thread } else { 0 });
        if matches!(space, Space::Input | Space::Private) {
            return Some(cell);
        }
        let party = self.party(array, thread);
        if self.recent.races(cell, access, party)
            || self.abandoned.races(cell, access, party)
            || self.across_blocks.races(cell, access, self.block)
        {
            return None;
        }
        self.recent.add(cell, access, party);
        self.log.push((cell, access, thread));
        if space == Space::Output {
            self.across_blocks.add(cell, access, self.block);
        }
        Some(cell)
    }

    fn value(&self, cell: Cell) -> Option<i128> {
        let Array { space, ty, .. } = self.arrays[cell.0];
        self.values.get(&cell).copied().or_else(|| match space {
            Space::Input | Space::Output => {
                let start = self.offset(cell.0, cell.1);
                let bytes = INITIAL[start..start + ty.bytes()].iter().copied().rev();
                Some(ty.wrap(bytes.fold(0, |value, byte| value << 8 | i128::from(byte))))
            }
            Space::Private => Some(0),
            Space::Shared | Space::DynamicShared | Space::Lockstep => None,
        })
    }
}
