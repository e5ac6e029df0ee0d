//! Copies that the host makes, or helps with, since Vulkan copies only between its own buffers.

use crate::buffer::{Buffer, Use};
use crate::commands::Run;
use crate::gpu::Gpu;
use crate::line::Line;
use crate::memory::{Memory, Site};
use parking_lot::Mutex;
use rosehip_backend::{Copy, Result};

const STAGE_BYTES: usize = 4 << 20;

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
            let buffer = Buffer::new(self.gpu, STAGE_BYTES, Use::Both)?;
            Ok(Stage { site: Site { buffer: buffer.handle, origin: buffer.map()?, is_mapped: true }, _buffer: buffer })
        })
    }

    /// Makes a copy now, and waits for it. Only the device's part of it follows the line's earlier work.
    ///
    /// # Safety
    /// Both sides are valid for the whole extent.
    pub unsafe fn copy(&self, memory: &Memory, line: &Line, copy: &Copy) -> Result<()> {
        let sites = [copy.dst, copy.src].map(|side| memory.find(side.address));
        // SAFETY: the caller vouches for both sides, and each is used only by one that can reach it.
        unsafe {
            match (sites, sites.map(|site| site.filter(|site| !site.is_mapped))) {
                (_, [None, None]) => self.gpu.check().map(|()| copy.run_here()),
                ([Some(dst), Some(src)], _) => line.copy(dst, src, copy.runs()).and(line.finish()),
                (_, [dst, src]) => {
                    let stage = self.stage()?;
                    let outcome = stage.pass(line, [dst, src], copy);
                    self.idle.lock().push(stage);
                    outcome
                }
            }
        }
    }
}

impl Stage {
    /// # Safety
    /// Both sides are valid for the whole extent. One has a site, and the host can touch the other.
    unsafe fn pass(&self, line: &Line, [dst, src]: [Option<Site>; 2], copy: &Copy) -> Result<()> {
        let pieces = copy.runs().flat_map(|(to, from, size)| {
            (0..size).step_by(STAGE_BYTES).map(move |done| (to + done, from + done, STAGE_BYTES.min(size - done)))
        });
        let mut pieces = pieces.peekable();
        while pieces.peek().is_some() {
            let (mut inwards, mut outwards) = (Vec::new(), Vec::new());
            let mut used = 0;
            while let Some((to, from, size)) = pieces.next_if(|&(.., size)| used + size <= STAGE_BYTES) {
                inwards.push((self.site.origin + used, from, size));
                outwards.push((to, self.site.origin + used, size));
                used += size;
            }
            // SAFETY: each run lies in the stage and in a side that the caller vouches for.
            unsafe {
                carry(line, src.map(|src| [self.site, src]), inwards)?;
                carry(line, dst.map(|dst| [dst, self.site]), outwards)?;
            }
        }
        Ok(())
    }
}

/// Copies on the device if both sides have sites, and else on the host.
///
/// # Safety
/// The runs are valid for whichever copies them.
unsafe fn carry(line: &Line, sites: Option<[Site; 2]>, runs: Vec<Run>) -> Result<()> {
    // SAFETY: the caller vouches for the runs.
    unsafe {
        let Some([dst, src]) = sites else {
            runs.into_iter().for_each(|(to, from, size)| Copy::linear(to, from, size).run_here());
            return Ok(());
        };
        line.copy(dst, src, runs.into_iter()).and(line.finish())
    }
}
