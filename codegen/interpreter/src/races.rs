//! Finds data races: two accesses to a byte by different work-items, of which one writes, one is plain, and neither
//! happens before the other. Atomic and volatile accesses are not plain.
//!
//! The order is overestimated, so a race may be missed but none is invented. An access happens before whatever follows a
//! later barrier of both work-items. It also happens before any other if its work-item has since released, and the other's
//! has since acquired, on whichever addresses. Barriers pass both of those on within their groups.

use crate::Problem;
use crate::memory::locate;

const PAGE: usize = 256;
const WORD: usize = 4;

/// Counts the barriers and fences of the whole launch. It starts at one.
type Time = u32;

#[derive(Clone, Copy, Default)]
struct Touch {
    item: u32,
    /// Zero if there has been none.
    time: Time,
    is_plain: bool,
}

/// The accesses to a word. Once a page has had a narrower one, it has one of these for each byte instead.
#[derive(Clone, Copy, Default)]
struct Cell {
    write: Touch,
    /// The latest, and the latest by another work-item.
    reads: [Touch; 2],
}

/// For each field, the accesses before that time are ordered so.
#[derive(Clone, Copy, Default)]
struct Clock {
    group: u32,
    sub_group: u32,
    group_barrier: Time,
    sub_group_barrier: Time,
    released: Time,
    acquired: Time,
}

#[derive(Default)]
pub struct Detector {
    earlier_times: Time,
    items: Vec<Clock>,
    /// By region, and then by page.
    shadows: Vec<Vec<Vec<Cell>>>,
}

impl Detector {
    /// Gives the number by which a new work-item is known.
    pub fn add_item(&mut self, group: u32, sub_group: u32) -> u32 {
        self.items.push(Clock { group, sub_group, ..Clock::default() });
        self.items.len() as u32 - 1
    }

    /// These regions have been freed, and their addresses will be used again.
    pub fn forget_from(&mut self, region: usize) {
        self.shadows.truncate(region);
    }

    fn tick(&mut self) -> Time {
        self.earlier_times += 1;
        self.earlier_times + 1
    }

    pub fn barrier(&mut self, items: impl Iterator<Item = u32> + Clone, is_whole_group: bool) {
        let now = self.tick();
        let acquired = items.clone().map(|item| self.items[item as usize].acquired).max().unwrap_or(0);
        for item in items {
            let clock = &mut self.items[item as usize];
            clock.acquired = acquired;
            clock.sub_group_barrier = now;
            clock.group_barrier = if is_whole_group { now } else { clock.group_barrier };
        }
    }

    /// A fence, or an atomic operation that is not relaxed. Each counts as both a release and an acquisition.
    pub fn fence(&mut self, item: u32) {
        let now = self.tick();
        let own = self.items[item as usize];
        for other in self.items.iter_mut().filter(|other| other.group == own.group) {
            other.released = other.released.max(own.met(other));
        }
        self.items[item as usize] = Clock { released: now, acquired: now, ..own };
    }

    pub fn access(
        &mut self,
        item: u32,
        address: u64,
        size: usize,
        writes: bool,
        is_plain: bool,
    ) -> Result<(), Problem> {
        let (region, start) = locate(address);
        let touch = Touch { item, time: self.earlier_times + 1, is_plain };
        let own = self.items[item as usize];
        let races = |earlier: &Touch| {
            let other = &self.items[earlier.item as usize];
            let ordered_up_to = own.met(other).max(other.released.min(own.acquired)).max(1);
            earlier.time >= ordered_up_to && earlier.item != item && (earlier.is_plain || is_plain)
        };
        self.shadows.resize_with(self.shadows.len().max(region + 1), Vec::new);
        let pages = &mut self.shadows[region];
        pages.resize_with(pages.len().max((start + size).div_ceil(PAGE)), Vec::new);
        let mut offset = start;
        while offset < start + size {
            let page = &mut pages[offset / PAGE];
            if page.is_empty() {
                page.resize(PAGE / WORD, Cell::default());
            }
            if page.len() < PAGE && !(start | size).is_multiple_of(WORD) {
                *page = page.iter().flat_map(|&cell| [cell; WORD]).collect();
            }
            let (unit, place) = if page.len() == PAGE { (1, offset % PAGE) } else { (WORD, offset % PAGE / WORD) };
            let cell = &mut page[place];
            offset += unit;
            if races(&cell.write) || writes && cell.reads.iter().any(races) {
                return Err(Problem::Race);
            }
            if writes {
                cell.write = touch;
            } else {
                cell.reads = [touch, cell.reads[usize::from(cell.reads[0].item == item)]];
            }
        }
        Ok(())
    }
}

impl Clock {
    /// The time of the last barrier that both work-items passed.
    fn met(&self, other: &Self) -> Time {
        match (self.group == other.group, self.sub_group == other.sub_group) {
            (true, true) => self.sub_group_barrier,
            (true, false) => self.group_barrier,
            (false, _) => 0,
        }
    }
}
