//! Decides whether every wait ends.
//!
//! A signal's value is known in advance, so the evaluator goes straight past a wait. It notes in which order each warp
//! posts, waits and meets barriers, and that is played through afterwards.

use super::Undefined;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// The block, for a signal in shared memory, and the index.
type Name = (Option<usize>, i128);

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Post(Name),
    /// With the statement's id.
    Await(Name, u32),
    Barrier,
}

type Warp = VecDeque<Event>;

#[derive(Default)]
pub struct Timeline {
    blocks: Vec<Vec<Warp>>,
}

impl Timeline {
    pub fn start_block(&mut self, warps: usize) {
        self.blocks.push(vec![Warp::new(); warps]);
    }

    pub fn add(&mut self, warp: usize, event: Event) {
        let events = &mut self.blocks.last_mut().expect("a block has started")[warp];
        if event == Event::Barrier || events.back() != Some(&event) {
            events.push_back(event);
        }
    }

    /// Whether the blocks cannot finish one at a time. Names a wait if they cannot finish at all.
    pub fn needs_resident_blocks(mut self) -> Result<bool, Undefined> {
        let mut posted = FxHashSet::default();
        let mut is_stuck = false;
        for block in &mut self.blocks {
            while advance(block, &mut posted) {}
            is_stuck |= block.iter().any(|warp| !warp.is_empty());
        }
        while self.blocks.iter_mut().any(|block| advance(block, &mut posted)) {}
        let endless = self.blocks.iter().flatten().find_map(|warp| match warp.front() {
            Some(&Event::Await(_, id)) => Some(id),
            _ => None,
        });
        endless.map_or(Ok(is_stuck), |id| Err(Undefined(id)))
    }
}

/// Says whether any warp got on.
fn advance(block: &mut [Warp], posted: &mut FxHashSet<Name>) -> bool {
    let opens = block.iter().all(|warp| matches!(warp.front(), None | Some(Event::Barrier)));
    let mut happens = |event: &mut Event| match *event {
        Event::Post(name) => {
            posted.insert(name);
            true
        }
        Event::Await(name, _) => posted.contains(&name),
        Event::Barrier => opens,
    };
    block.iter_mut().filter_map(|warp| warp.pop_front_if(&mut happens)).count() > 0
}
