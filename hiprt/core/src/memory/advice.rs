//! Advice about managed memory. It is checked and remembered by page, and the driver alone decides where pages lie.

use super::{Allocation, Kind};
use crate::runtime::Runtime;
use crate::{Error, Result, ensure};
use rosehip_abi::casts::{CPU_DEVICE, INVALID_DEVICE};
use rosehip_abi::*;
use rosehip_backend::PAGE;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// Each entry holds from its page up to the next entry's.
#[derive(Default)]
pub struct Advice(BTreeMap<usize, Hints>);

#[derive(Clone, Default)]
struct Hints {
    read_mostly: bool,
    coarse: bool,
    preferred: Option<c_int>,
    prefetched: Option<c_int>,
    accessed_by: BTreeSet<c_int>,
}

impl Advice {
    fn range(&mut self, pages: Range<usize>) -> impl Iterator<Item = &mut Hints> {
        for edge in [pages.start, pages.end] {
            let hints = self.0.range(..=edge).next_back().map(|(_, hints)| hints.clone()).unwrap_or_default();
            self.0.insert(edge, hints);
        }
        self.0.range_mut(pages).map(|(_, hints)| hints)
    }
}

/// The allocation that holds a range, and the range's pages within it.
fn pages(address: usize, size: usize) -> Result<(Arc<Allocation>, Range<usize>)> {
    let found = Allocation::get(address)?;
    ensure!(size > 0 && size <= found.end() - address, "the range is empty or runs past its allocation");
    let offset = address - found.base;
    Ok((found, offset / PAGE..(offset + size).div_ceil(PAGE)))
}

fn update(address: usize, size: usize, change: impl FnMut(&mut Hints)) -> Result {
    let (found, pages) = pages(address, size)?;
    found.advice.lock().get_or_insert_default().range(pages).for_each(change);
    Ok(())
}

fn location(device: c_int) -> Result<c_int> {
    if device == CPU_DEVICE { Ok(device) } else { Runtime::get().device(device).map(|_| device) }
}

pub fn advise(address: usize, size: usize, advice: hipMemoryAdvise, device: c_int) -> Result {
    ensure!(Allocation::get(address)?.kind != Kind::Device, "device memory takes no advice");
    let apply = |change: &dyn Fn(&mut Hints)| update(address, size, change);
    match advice {
        hipMemAdviseSetReadMostly => apply(&|hints| hints.read_mostly = true),
        hipMemAdviseUnsetReadMostly => apply(&|hints| hints.read_mostly = false),
        hipMemAdviseSetCoarseGrain => apply(&|hints| hints.coarse = true),
        hipMemAdviseUnsetCoarseGrain => apply(&|hints| hints.coarse = false),
        hipMemAdviseUnsetPreferredLocation => apply(&|hints| hints.preferred = None),
        hipMemAdviseSetPreferredLocation => {
            location(device).and_then(|_| apply(&|hints| hints.preferred = Some(device)))
        }
        hipMemAdviseSetAccessedBy => {
            location(device).and_then(|_| apply(&|hints| _ = hints.accessed_by.insert(device)))
        }
        hipMemAdviseUnsetAccessedBy => {
            location(device).and_then(|_| apply(&|hints| _ = hints.accessed_by.remove(&device)))
        }
        _ => Err(Error::invalid("there is no such advice")),
    }
}

pub fn prefetch(address: usize, size: usize, device: c_int) -> Result {
    pages(address, size)?;
    let device = location(device)?;
    update(address, size, |hints| hints.prefetched = Some(device))
}

/// Managed memory is always visible to every stream, which satisfies any attachment.
pub fn attach(address: usize, size: usize, flags: c_uint, is_null_stream: bool) -> Result {
    ensure!([hipMemAttachGlobal, hipMemAttachHost, hipMemAttachSingle].contains(&flags), "the flags are not valid");
    ensure!(flags != hipMemAttachSingle || !is_null_stream, "memory cannot belong to the null stream alone");
    let found = Allocation::get(address)?;
    ensure!(found.kind == Kind::Managed && (size == 0 || size == found.size), "that is not a whole managed allocation");
    Ok(())
}

pub fn range_attribute(
    out: Out<c_void>,
    bytes: usize,
    attribute: hipMemRangeAttribute,
    address: usize,
    size: usize,
) -> Result {
    let (found, pages) = pages(address, size)?;
    let is_list = attribute == hipMemRangeAttributeAccessedBy;
    ensure!(bytes == 4 || (is_list && bytes > 0 && bytes.is_multiple_of(4)), "the result has the wrong size");
    let all: Vec<_> = found.advice.lock().get_or_insert_default().range(pages).map(|hints| hints.clone()).collect();
    let common = |of: fn(&Hints) -> Option<c_int>| {
        of(&all[0]).filter(|&first| all.iter().all(|hints| of(hints) == Some(first))).unwrap_or(INVALID_DEVICE)
    };
    let values = match attribute {
        hipMemRangeAttributeCoherencyMode => {
            let fixed = found.kind == Kind::Device || found.flags & hipHostMallocNonCoherent != 0;
            let mode = match all.iter().filter(|hints| hints.coarse || fixed).count() {
                0 => hipMemRangeCoherencyModeFineGrain,
                coarse if coarse == all.len() => hipMemRangeCoherencyModeCoarseGrain,
                _ => hipMemRangeCoherencyModeIndeterminate,
            };
            vec![mode.0 as c_int]
        }
        _ if found.kind != Kind::Managed => return Err(Error::invalid("the memory is not managed")),
        hipMemRangeAttributeReadMostly => vec![all.iter().all(|hints| hints.read_mostly).into()],
        hipMemRangeAttributePreferredLocation => vec![common(|hints| hints.preferred)],
        hipMemRangeAttributeLastPrefetchLocation => vec![common(|hints| hints.prefetched)],
        hipMemRangeAttributeAccessedBy => {
            let everywhere = |device: &c_int| all.iter().all(|hints| hints.accessed_by.contains(device));
            let mut devices: Vec<_> = all[0].accessed_by.iter().copied().filter(everywhere).collect();
            // The host comes last.
            devices.sort_by_key(|device| device.cast_unsigned());
            devices
        }
        _ => return Err(Error::invalid("there is no such attribute")),
    };
    Ok(out.cast().set_all(values.into_iter().chain(std::iter::repeat(INVALID_DEVICE)).take(bytes / 4))?)
}
