//! Copies that the host makes, or helps with, since Vulkan copies only between its own buffers.

use crate::buffer::{Buffer, Use};
use crate::commands::Run;
use crate::gpu::Gpu;
use crate::line::Line;
use crate::memory::{Memory, Site};
use parking_lot::Mutex;
use rosehip_backend::{Copy, Result};

const HALF_BYTES: usize = 2 << 20;

/// A buffer that the host sees, and through which one copy at a time passes.
struct Stage {
    _buffer: Buffer,
    site: Site,
}

pub struct Staging {
    gpu: &'static Gpu,
    idle: Mutex<Vec<Stage>>,
}

impl Staging {
    pub fn new(gpu: &'static Gpu) -> Self {
        Self { gpu, idle: Mutex::default() }
    }

    fn stage(&self) -> Result<Stage> {
        let idle = self.idle.lock().pop();
        idle.map(Ok).unwrap_or_else(|| {
            let buffer = Buffer::new(self.gpu, 2 * HALF_BYTES, Use::Both)?;
            Ok(Stage { site: Site { buffer: buffer.handle, origin: buffer.map()?, is_mapped: true }, _buffer: buffer })
        })
    }

    /// Makes a copy after the line's earlier work, and waits for it.
    ///
    /// # Safety
    /// Both sides are valid for the whole extent.
    pub unsafe fn copy(&self, memory: &Memory, line: &Line, copy: &Copy) -> Result<()> {
        let sites = [copy.dst, copy.src].map(|side| memory.find(side.address));
        // SAFETY: the caller vouches for both sides, and each is used only by one that can reach it.
        unsafe {
            match (sites, sites.map(|site| site.filter(|site| !site.is_mapped))) {
                (_, [None, None]) => line.finish().map(|()| copy.run_here()),
                ([Some(dst), Some(src)], _) => line.copy(dst, src, copy.runs()).and(line.finish()),
                (_, [dst, src]) => {
                    // A wait costs a GPU more than a small copy does, so there is only one where that serves.
                    if src.is_none() && !copy.is_from_pageable {
                        line.finish()?;
                    }
                    let stage = self.stage()?;
                    let outcome = stage.pass(line, [dst, src], copy).inspect_err(|_| _ = line.finish());
                    self.idle.lock().push(stage);
                    outcome
                }
            }
        }
    }
}

impl Stage {
    /// The device works on one half of the stage while the host works on the other.
    ///
    /// # Safety
    /// Both sides are valid for the whole extent. One has a site, and the host can touch the other.
    unsafe fn pass(&self, line: &Line, [dst, src]: [Option<Site>; 2], copy: &Copy) -> Result<()> {
        let pieces = copy.runs().flat_map(|(to, from, size)| {
            (0..size).step_by(HALF_BYTES).map(move |done| (to + done, from + done, HALF_BYTES.min(size - done)))
        });
        let mut pieces = pieces.peekable();
        // SAFETY: each run lies in the stage and in a side that the caller vouches for.
        let on_host = |(to, from, size): Run| unsafe { Copy::linear(to, from, size).run_here() };
        let complete = |(number, parts): (u64, Vec<Part>)| {
            line.reach(number)?;
            parts.iter().filter(|_| dst.is_none()).map(Part::outwards).for_each(on_host);
            Ok(())
        };
        let (mut half, mut running) = (0, None);
        while pieces.peek().is_some() {
            let (mut parts, mut used) = (Vec::new(), 0);
            while let Some(run) = pieces.next_if(|&(.., size)| used + size <= HALF_BYTES) {
                parts.push(Part { run, place: self.site.origin + half + used });
                used += run.2;
            }
            parts.iter().filter(|_| src.is_none()).map(Part::inwards).for_each(on_host);
            let on_device = parts.iter().map(if src.is_some() { Part::inwards } else { Part::outwards });
            // SAFETY: as above.
            unsafe { line.copy(dst.unwrap_or(self.site), src.unwrap_or(self.site), on_device) }?;
            running.replace((line.last()?, parts)).map_or(Ok(()), complete)?;
            half ^= HALF_BYTES;
        }
        running.map_or(Ok(()), complete)
    }
}

/// A run of a copy, and its place in the stage.
struct Part {
    run: Run,
    place: usize,
}

impl Part {
    fn inwards(&self) -> Run {
        (self.place, self.run.1, self.run.2)
    }

    fn outwards(&self) -> Run {
        (self.run.0, self.place, self.run.2)
    }
}
