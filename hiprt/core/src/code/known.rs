//! The first few sets of facts that launches bring to a kernel, each of which gets code of its own.

use std::sync::OnceLock;

/// A place in a [`Known`]. A launch that has none shares the code that assumes nothing.
pub type Place = Option<u8>;

pub struct Known<T, const SETS: usize>([OnceLock<Box<T>>; SETS]);

impl<T, const SETS: usize> Default for Known<T, SETS> {
    fn default() -> Self {
        Self([const { OnceLock::new() }; SETS])
    }
}

impl<T: Copy + Default + PartialEq, const SETS: usize> Known<T, SETS> {
    /// Adds the facts, if they are new and there is room.
    pub fn place_of(&self, facts: &T) -> Place {
        (*facts != T::default()).then_some(())?;
        self.0.iter().position(|set| **set.get_or_init(|| Box::new(*facts)) == *facts).map(|place| place as u8)
    }

    pub fn get(&self, place: Place) -> T {
        place.and_then(|place| self.0[usize::from(place)].get()).map_or_else(T::default, |facts| **facts)
    }
}
