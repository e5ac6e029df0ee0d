//! Says so when a launch has done nothing but wait for a long time. It cannot tell whether the wait will ever end, since
//! the host or another stream may yet end it, so the launch runs on.

use super::{Stream, on_any_device};
use crate::code::Function;
use crate::memory::Block;
use crate::{Error, Result, lazily, process};
use bytemuck::{cast_slice, cast_slice_mut};
use rosehip_backend::MemoryKind;
use rosehip_image::launch::{Header, Pulse, RESIDENT_BLOCKS};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(500);
const PATIENCE_SECONDS: u64 = 10;
const PATIENCE_TICKS: u64 = PATIENCE_SECONDS * 1000 / TICK.as_millis() as u64;

/// A [`Pulse`] for each of the workers of a stream's launch.
pub struct Pulses {
    memory: Block,
    launches: AtomicU64,
}

/// The last look at a stream.
#[derive(Default)]
struct Sample {
    pulses: Vec<Pulse>,
    /// For how many ticks its launch has only waited.
    idle_ticks: u64,
}

impl Stream {
    pub(super) fn watch(&self, function: &Arc<Function>, header: &mut Header) -> Result {
        static THREAD: OnceLock<()> = OnceLock::new();
        let start = || std::thread::Builder::new().name("rosehip-watch".into()).spawn(run).map(drop);
        lazily(&THREAD, || start().map_err(Error::no_thread))?;
        let pulses = lazily(&self.pulses, || {
            let stopped = vec![Pulse::default(); self.device.properties().compute_units as usize];
            let memory = Block::uncounted(self.device, MemoryKind::Host, size_of_val(&stopped[..]))?;
            memory.write(0, cast_slice(&stopped))?;
            Ok(Pulses { memory, launches: AtomicU64::new(0) })
        })?;
        header.pulses = pulses.memory.address as u64;
        // That lists it, so that it can be found by its name's address.
        function.handle();
        header.identity[1] = pulses.launches.fetch_add(1, Relaxed);
        Ok(())
    }
}

impl Pulses {
    fn read(&self) -> Option<Vec<Pulse>> {
        let mut pulses = vec![Pulse::default(); self.memory.size / size_of::<Pulse>()];
        self.memory.read(0, cast_slice_mut(&mut pulses)).ok().map(|()| pulses)
    }
}

fn run() {
    let mut samples: HashMap<usize, Sample> = HashMap::new();
    // A driver may free its memory at exit, under work that is still waiting.
    while !process::is_ending() {
        let mut earlier = std::mem::take(&mut samples);
        for stream in on_any_device(|stream| stream.is_ahead_of(0)) {
            let Some(pulses) = stream.pulses.get().and_then(Pulses::read) else { continue };
            let before = earlier.remove(&stream.handle).unwrap_or_default();
            let waiting = waiting_kernel(&before.pulses, &pulses);
            let idle_ticks = waiting.map_or(0, |_| before.idle_ticks + 1);
            waiting.filter(|_| idle_ticks == PATIENCE_TICKS).into_iter().for_each(complain);
            samples.insert(stream.handle, Sample { pulses, idle_ticks });
        }
        std::thread::sleep(TICK);
    }
}

/// The address of the kernel's name, if each of the workers that are running has taken turns since `before`, and only waited in them.
/// One that has taken none is in the middle of a long computation.
fn waiting_kernel(before: &[Pulse], now: &[Pulse]) -> Option<u64> {
    let running = || before.iter().zip(now).filter(|(_, now)| now.beats != 0);
    let only_waited = |(before, now): (&Pulse, &Pulse)| {
        before.identity == now.identity && (1..Pulse::PROGRESS).contains(&now.beats.wrapping_sub(before.beats))
    };
    running().next().filter(|_| running().all(only_waited)).map(|(_, now)| now.identity[0])
}

fn complain(kernel: u64) {
    let name = Function::with_name_at(kernel).map_or("a kernel".into(), |function| function.name());
    log::error!(
        "{name} has done nothing but wait for {PATIENCE_SECONDS} seconds. It may be waiting for a block that cannot \
         start (only {RESIDENT_BLOCKS} are sure to run at once), for another lane of its own warp, or for something \
         that never comes"
    );
}
