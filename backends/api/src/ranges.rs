//! Allocations by their addresses, and the search for pointers to them.

use std::collections::BTreeMap;

pub struct Ranges<T>(BTreeMap<usize, (usize, T)>);

impl<T> Default for Ranges<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Ranges<T> {
    pub fn insert(&mut self, start: usize, size: usize, value: T) {
        self.0.insert(start, (size, value));
    }

    /// Takes out the one that holds an address.
    pub fn remove(&mut self, address: usize) -> Option<T> {
        let (&start, _) = self.0.range(..=address).next_back().filter(|(start, (size, _))| address - *start < *size)?;
        self.0.remove(&start).map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values().map(|(_, value)| value)
    }

    pub fn holding(&self, address: usize) -> Option<&T> {
        let (start, (size, value)) = self.0.range(..=address).next_back()?;
        (address - start < *size).then_some(value)
    }

    /// Those that a pointer in `bytes` could point into, looking at every offset that is a multiple of `step`. A pointer
    /// just past the end of one counts, as a kernel may walk back from it.
    pub fn pointed_to<'a>(&'a self, bytes: &'a [u8], step: usize) -> impl Iterator<Item = &'a T> {
        let lowest = self.0.first_key_value().map_or(1, |(&start, _)| start);
        let highest = self.0.last_key_value().map_or(0, |(start, (size, _))| start + size);
        let words = if self.is_empty() { &[] } else { bytes }.array_windows().step_by(step);
        let addresses = words.map(|&word| usize::from_ne_bytes(word));
        let near = addresses.filter(move |address| (lowest..=highest).contains(address));
        near.filter_map(|address| self.holding(address).or_else(|| self.holding(address - 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_found_at_any_offset_that_is_searched() {
        let mut ranges = Ranges::default();
        ranges.insert(0x7000_1000, 16, "near");
        ranges.insert(0x7000_2000, 16, "far");
        let bytes = [
            &0x7000_1010usize.to_ne_bytes()[..],
            &[0xff],
            &0x7000_2000usize.to_ne_bytes(),
            &0x7000_1011usize.to_ne_bytes(),
        ]
        .concat();
        assert_eq!(Vec::from_iter(ranges.pointed_to(&bytes, 1)), [&"near", &"far"]);
        assert_eq!(Vec::from_iter(ranges.pointed_to(&bytes, 8)), [&"near"]);
    }
}
