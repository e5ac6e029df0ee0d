//! Saves the values that a gang needs after it has let others run.
//!
//! Once resuming is an edge of its own, those are the values that no longer dominate a use, and any that a form knows
//! another gang to have replaced.

use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// What a form knows about where its values are saved.
pub trait Saver {
    /// The address of the gang's memory in a block.
    fn memory(&self, at: BlockId) -> Value;

    /// If the code is that of one lane: its 64-bit number, and how many lanes' copies of a value lie side by side.
    fn lane(&self) -> Option<(Value, u32)> {
        None
    }

    /// Whether a value that `home` made is another gang's by the time that control is `at` a block.
    fn is_replaced(&self, _value: Value, _home: BlockId, _at: BlockId) -> bool {
        false
    }
}

/// Where a function's values are not at hand.
pub struct Losses<'a, S> {
    pub cfg: Cfg,
    pub saver: &'a S,
    homes: Vec<Option<BlockId>>,
}

/// The address of memory that is the same everywhere.
impl Saver for Value {
    fn memory(&self, _: BlockId) -> Value {
        *self
    }
}

impl<'a, S: Saver> Losses<'a, S> {
    pub fn new(function: &Function, saver: &'a S) -> Self {
        Self { cfg: Cfg::new(function), homes: function.homes(), saver }
    }

    pub fn home(&self, value: Value) -> Option<BlockId> {
        self.homes.get(value.index()).copied().flatten()
    }

    pub fn is_lost(&self, value: Value, at: BlockId) -> bool {
        self.home(value).is_some_and(|home| !self.cfg.dominates(home, at) || self.saver.is_replaced(value, home, at))
    }
}

/// Keeps the lost values in the gang's memory, from offset `start`. Gives the offset of their end.
///
/// The function should have no dead code, or that would be saved too.
pub fn across_suspensions(function: &mut Function, saver: &impl Saver, start: u32) -> u32 {
    let losses = Losses::new(function, saver);
    let lost_in = |&block: &BlockId| {
        let losses = &losses;
        function.uses_in(block).into_iter().filter(move |&value| losses.is_lost(value, block))
    };
    let (slots, end) = Slots::new(function, losses.cfg.order.iter().flat_map(lost_in).collect(), saver, start);
    function.rewrite(&losses.cfg.order, &mut Spill { losses: &losses, slots });
    function.remove_dead_code();
    end
}

struct Spill<'a, S> {
    losses: &'a Losses<'a, S>,
    slots: Slots<'a, S>,
}

impl<S: Saver> Rewrite for Spill<'_, S> {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        if self.losses.is_lost(value, b.block()) { self.slots.restore(b, value) } else { value }
    }

    fn defined(&mut self, b: &mut Builder, value: Value) {
        if self.slots.holds(value) {
            self.slots.save(b, value, value);
        }
    }
}

/// A place in the gang's memory for each of some values.
pub struct Slots<'a, S> {
    saver: &'a S,
    offsets: FxHashMap<Value, u32>,
    restored: FxHashMap<(Value, BlockId), Value>,
}

impl<'a, S: Saver> Slots<'a, S> {
    /// Lays them out from offset `start`, and also gives the offset of their end.
    pub fn new(function: &Function, values: BTreeSet<Value>, saver: &'a S, start: u32) -> (Self, u32) {
        let bytes = |value: Value| function[value].ty.bytes() * saver.lane().map_or(1, |(_, lanes)| lanes);
        // Scalars go first, so that they share cache lines.
        let mut values = Vec::from_iter(values);
        values.sort_by_key(|&value| bytes(value));
        let slots = values.iter().map(|&value| Slot { bytes: bytes(value), align: bytes(value).min(LINE) });
        let (offsets, end) = lay_out(start, slots);
        (Self { saver, offsets: values.into_iter().zip(offsets).collect(), restored: FxHashMap::default() }, end)
    }

    pub fn holds(&self, value: Value) -> bool {
        self.offsets.contains_key(&value)
    }

    /// Puts `contents` in the slot of `value`.
    pub fn save(&self, b: &mut Builder, value: Value, contents: Value) {
        let address = self.address(b, value);
        b.spill(address, contents);
    }

    /// Reads a slot, once in each block.
    pub fn restore(&mut self, b: &mut Builder, value: Value) -> Value {
        if let Some(&restored) = self.restored.get(&(value, b.block())) {
            return restored;
        }
        let address = self.address(b, value);
        let restored = b.reload(b.ty(value), address);
        self.restored.insert((value, b.block()), restored);
        restored
    }

    fn address(&self, b: &mut Builder, value: Value) -> Value {
        let first = b.offset(self.saver.memory(b.block()), u64::from(self.offsets[&value]));
        let Some((lane, _)) = self.saver.lane() else { return first };
        let own = b.mul(lane, u64::from(b.ty(value).bytes()));
        b.add(first, own)
    }
}
