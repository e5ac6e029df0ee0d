//! The memory that kernels may use, and the latest that has been freed.
//!
//! A launch gets a snapshot of it when it is submitted. So it may use what a later `hipFreeAsync` frees.

use super::Callers;
use super::shadow::Shadow;
use crate::device::Device;
use crate::lock::{self, Mutex};
use crate::{Result, process};
use rosehip_image::checks::{Checks, Extent, SHADOW_UNIT, STRICT};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

/// So many freed allocations are remembered.
const FREED: usize = 1024;

static ALL: Mutex<All, { lock::TRACKED }> =
    Mutex::new(All { live: BTreeMap::new(), freed: VecDeque::new(), latest: None });

struct All {
    live: BTreeMap<usize, Entry>,
    freed: VecDeque<Arc<Tracked>>,
    latest: Option<Arc<Snapshot>>,
}

pub enum What {
    /// The program must free it. It is described so.
    Allocation(&'static str),
    /// A graph, another process or the runtime does.
    Other(&'static str),
    /// The offset, size and name of each of a module's variables.
    Variables(Vec<(usize, usize, Option<String>)>),
    /// The device's heap, whose blocks the kernels keep track of.
    Heap,
}

pub struct Tracked {
    pub start: usize,
    pub size: usize,
    pub what: What,
    pub made: Callers,
    pub freed: OnceLock<Callers>,
    /// If only that device's kernels can reach it.
    device: Option<&'static Device>,
}

type Entry = (Arc<Tracked>, Option<Arc<Shadow>>);

pub struct Snapshot {
    live: Vec<Entry>,
    freed: Vec<Arc<Tracked>>,
}

/// Starts to track memory. Unless it `is_unwritten`, the host or the runtime fills it unseen.
pub fn track(
    device: &'static Device,
    is_devices_own: bool,
    start: usize,
    size: usize,
    what: What,
    is_unwritten: bool,
) -> Result {
    let has_shadow = device.properties().in_process && !matches!(what, What::Heap);
    let covered = (origin(start) + size).next_multiple_of(SHADOW_UNIT as usize);
    let shadow = Shadow::new(if has_shadow { super::wanted() } else { Checks::empty() }, covered)?;
    if !is_unwritten && super::wanted().contains(Checks::INIT) {
        shadow.iter().for_each(|shadow| shadow.mark_written(0, covered));
    }
    let device = Some(device).filter(|_| is_devices_own);
    let tracked = Tracked { start, size, what, made: Callers::here(), freed: OnceLock::new(), device };
    let mut all = ALL.lock();
    all.live.insert(start, (Arc::new(tracked), shadow.map(Arc::new)));
    all.latest = None;
    Ok(())
}

pub fn untrack(start: usize) {
    let callers = if process::is_ending() { Callers::default() } else { Callers::here() };
    let mut all = ALL.lock();
    let Some((tracked, _)) = all.live.remove(&start) else { return };
    _ = tracked.freed.set(callers);
    all.freed.push_front(tracked);
    all.freed.truncate(FREED);
    all.latest = None;
}

/// A shadow is aligned as its memory is.
fn origin(start: usize) -> usize {
    start % SHADOW_UNIT as usize
}

/// Notes the ranges that a copy or a fill has been asked to write. Noting them before it does can only hide a fault.
pub fn note_written(runs: impl Iterator<Item = (usize, usize)>) {
    let all = ALL.lock();
    for (start, bytes) in runs {
        let before_end = all.live.range(..start + bytes).rev().map(|(_, entry)| entry);
        for (tracked, shadow) in before_end.take_while(|(tracked, _)| tracked.end() > start) {
            let (first, end) = (start.max(tracked.start), (start + bytes).min(tracked.end()));
            shadow
                .iter()
                .for_each(|shadow| shadow.mark_written(origin(tracked.start) + first - tracked.start, end - first));
        }
    }
}

pub fn snapshot() -> Arc<Snapshot> {
    let All { live, freed, latest } = &mut *ALL.lock();
    let take = || Arc::new(Snapshot { live: live.values().cloned().collect(), freed: freed.iter().cloned().collect() });
    latest.get_or_insert_with(take).clone()
}

impl Tracked {
    pub fn end(&self) -> usize {
        self.start + self.size
    }

    /// How far an address is from it.
    pub fn distance(&self, address: usize) -> usize {
        self.start.saturating_sub(address).max((address + 1).saturating_sub(self.end()))
    }
}

impl Snapshot {
    pub fn live(&self) -> impl Iterator<Item = &Tracked> {
        self.live.iter().map(|(tracked, _)| &**tracked)
    }

    /// Whether it was when the snapshot was taken.
    pub fn is_live(&self, tracked: &Tracked) -> bool {
        self.live().any(|live| std::ptr::eq(live, tracked))
    }

    /// The live first, and then the freed from the latest.
    pub fn all(&self) -> impl Iterator<Item = &Tracked> {
        self.live().chain(self.freed.iter().map(|tracked| &**tracked))
    }

    /// The one that holds an address, taken whole.
    pub fn extent(&self, address: usize) -> Extent {
        let place = self.live.partition_point(|(tracked, _)| tracked.end() <= address);
        self.live.get(place).filter(|(tracked, _)| tracked.start <= address).map(whole).unwrap_or_default()
    }

    /// What a device's kernels may use, in order of address.
    pub fn extents(&self, device: &Device) -> Vec<Extent> {
        let mut extents = Vec::new();
        for entry @ (tracked, _) in
            self.live.iter().filter(|(tracked, _)| tracked.device.is_none_or(|own| device.reaches(own)))
        {
            let whole = whole(entry);
            match &tracked.what {
                What::Allocation(_) => extents.push(Extent { flags: STRICT, ..whole }),
                What::Other(_) => extents.push(whole),
                What::Variables(variables) => extents.extend(variables.iter().map(|&(offset, size, _)| {
                    let (offset, size) = (offset as u64, size as u64);
                    Extent { start: whole.start + offset, size, origin: whole.origin + offset, ..whole }
                })),
                What::Heap => {}
            }
        }
        extents
    }
}

fn whole((tracked, shadow): &Entry) -> Extent {
    let (shadow, covered) = shadow.as_ref().map_or((0, 0), |shadow| (shadow.address as u64, shadow.covered as u64));
    let origin = origin(tracked.start) as u64;
    Extent { start: tracked.start as u64, size: tracked.size as u64, flags: 0, shadow, covered, origin }
}
