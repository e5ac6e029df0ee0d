//! The evaluator's memory. It refuses any access that is out of bounds, reads an unset value or races.

use crate::scalar::Binary;
use crate::syntax::{Array, INPUT_ORIGIN, INPUTS, OUTPUT_BYTES, OUTPUT_ORIGIN, OUTPUTS, Space, WARP};
use std::collections::HashMap;

/// The first contents of every buffer, as `host.h` also computes them.
fn initial_byte(offset: usize) -> u8 {
    let mixed = (offset as u32).wrapping_mul(0x9e37_79b1);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b) >> 24) as u8
}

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

/// The accesses to a cell that nothing has ordered yet: for each kind, the one party that made them, if only one did.
#[derive(Default)]
struct Unordered(HashMap<Cell, Vec<(Access, Option<usize>)>>);

impl Unordered {
    fn races(&self, cell: Cell, access: Access, party: usize) -> bool {
        let mut earlier = self.0.get(&cell).into_iter().flatten();
        earlier.any(|&(kind, by)| by != Some(party) && (kind != access || kind == Access::Write))
    }

    fn add(&mut self, cell: Cell, access: Access, party: usize) {
        let earlier = self.0.entry(cell).or_default();
        match earlier.iter_mut().find(|(kind, _)| *kind == access) {
            Some((_, by)) => *by = by.filter(|&by| by == party),
            None => earlier.push((access, Some(party))),
        }
    }
}

pub struct Memory<'a> {
    arrays: &'a [Array],
    values: HashMap<Cell, i128>,
    /// Accesses since the last barrier, as a summary and as a list with their threads.
    recent: Unordered,
    log: Vec<(Cell, Access, usize)>,
    /// Accesses that no later barrier orders: those of returned threads.
    abandoned: Unordered,
    /// Accesses to the outputs, with blocks as the parties.
    across_blocks: Unordered,
    block: usize,
}

impl<'a> Memory<'a> {
    pub fn new(arrays: &'a [Array]) -> Self {
        let (recent, abandoned, across_blocks) = Default::default();
        Memory { arrays, values: HashMap::new(), recent, log: vec![], abandoned, across_blocks, block: 0 }
    }

    pub fn start_block(&mut self, block: usize) {
        self.block = block;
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
        self.values.insert(cell, value);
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
        self.values.insert(cell, change(old));
        Some(old)
    }

    /// The bytes of all the output buffers, one after another.
    pub fn outputs(&self) -> Vec<u8> {
        let mut bytes = (0..OUTPUT_BYTES).map(initial_byte).collect::<Vec<_>>().repeat(OUTPUTS);
        for (&(array, index, _), value) in &self.values {
            let Array { space, ty, .. } = self.arrays[array];
            if space == Space::Output {
                let start = (array - INPUTS) * OUTPUT_BYTES + self.offset(array, index);
                bytes[start..start + ty.bytes()].copy_from_slice(&value.to_le_bytes()[..ty.bytes()]);
            }
        }
        bytes
    }

    /// The lanes of a warp run in step, so for lockstep memory they count as one party.
    fn party(&self, array: usize, thread: usize) -> usize {
        if self.arrays[array].space == Space::Lockstep { thread / WARP } else { thread }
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
                let bytes = (start..start + ty.bytes()).rev().map(initial_byte);
                Some(ty.wrap(bytes.fold(0, |value, byte| value << 8 | i128::from(byte))))
            }
            Space::Private => Some(0),
            Space::Shared | Space::DynamicShared | Space::Lockstep => None,
        })
    }
}
