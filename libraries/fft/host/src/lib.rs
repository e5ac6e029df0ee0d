//! A batch of dense complex transforms, an axis at a time, by RustFFT. `../src/host.hip` declares these functions.

use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftNum, FftPlanner};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Arc, LazyLock};
use std::{slice, thread};

/// A thread pays for its start with this many elements.
const LEAST_SHARE: usize = 1 << 15;
/// Lines that are not contiguous are gathered this many at a time, so that each cache line is read once.
const GROUP: usize = 16;

/// For each axis, slowest first, its forward and its inverse transform.
pub struct Axes<R>(Vec<[Arc<dyn Fft<R>>; 2]>);

pub enum Plan {
    Single(Axes<f32>),
    Double(Axes<f64>),
}

/// Divides `count` items among the cores.
fn in_parallel(count: usize, elements: usize, work: impl Fn(Range<usize>) + Sync) {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let share = count.div_ceil((elements / LEAST_SHARE).clamp(1, *CORES));
    let work = &work;
    thread::scope(|scope| {
        for start in (share..count).step_by(share) {
            scope.spawn(move || work(start..count.min(start + share)));
        }
        work(0..share);
    });
}

/// Elements that several threads use, no two the same ones.
#[derive(Clone, Copy)]
struct Shared<R>(*mut Complex<R>);

// SAFETY: `part` makes its callers keep apart.
unsafe impl<R> Sync for Shared<R> {}

impl<R> Shared<R> {
    /// # Safety
    /// The range lies in the array, and nothing else uses it while the result lives.
    unsafe fn part<'a>(self, start: usize, length: usize) -> &'a mut [Complex<R>] {
        // SAFETY: as the caller promises.
        unsafe { slice::from_raw_parts_mut(self.0.add(start), length) }
    }
}

impl<R: FftNum> Axes<R> {
    fn new(lengths: &[usize]) -> Self {
        let mut planner = FftPlanner::new();
        Self(lengths.iter().map(|&n| [planner.plan_fft_forward(n), planner.plan_fft_inverse(n)]).collect())
    }

    /// # Safety
    /// Each array has `elements`, and they are the same or do not overlap.
    unsafe fn run(&self, from: Shared<R>, to: Shared<R>, elements: usize, is_inverse: bool) {
        let mut axes = self.0.iter().rev().map(|both| &both[usize::from(is_inverse)]);
        let fft = axes.next().expect("there is an axis");
        let (mut step, is_in_place) = (fft.len(), from.0 == to.0);
        in_parallel(elements / step, elements, |rows| {
            let mut scratch = vec![Complex::zero(); fft.get_inplace_scratch_len()];
            for start in rows.map(|row| row * step) {
                // SAFETY: each thread has its own rows.
                let row = unsafe { to.part(start, step) };
                if !is_in_place {
                    // SAFETY: as above, and the arrays differ.
                    row.copy_from_slice(unsafe { from.part(start, step) });
                }
                fft.process_with_scratch(row, &mut scratch);
            }
        });
        for fft in axes {
            let (length, groups) = (fft.len(), step.div_ceil(GROUP));
            in_parallel(elements / (length * step) * groups, elements, |own| {
                let mut scratch = vec![Complex::zero(); fft.get_inplace_scratch_len()];
                let mut lines = vec![Complex::zero(); GROUP.min(step) * length];
                for (outer, first) in own.map(|group| (group / groups, group % groups * GROUP)) {
                    let width = GROUP.min(step - first);
                    // SAFETY: each group has its own lines, and one part is used at a time.
                    let across = |at| unsafe { to.part((outer * length + at) * step + first, width) };
                    for at in 0..length {
                        across(at).iter().enumerate().for_each(|(line, &value)| lines[line * length + at] = value);
                    }
                    fft.process_with_scratch(&mut lines[..width * length], &mut scratch);
                    for at in 0..length {
                        across(at).iter_mut().enumerate().for_each(|(line, value)| *value = lines[line * length + at]);
                    }
                }
            });
            step *= length;
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn rosehip_fft_create(lengths: &[usize; 3], rank: usize, is_double: bool) -> Box<Plan> {
    let lengths = &lengths[..rank];
    Box::new(if is_double { Plan::Double(Axes::new(lengths)) } else { Plan::Single(Axes::new(lengths)) })
}

#[unsafe(no_mangle)]
extern "C" fn rosehip_fft_destroy(_plan: Box<Plan>) {}

/// # Safety
/// As for [`Axes::run`].
#[unsafe(no_mangle)]
unsafe extern "C" fn rosehip_fft_run(plan: &Plan, from: *mut c_void, to: *mut c_void, elements: usize, inverse: bool) {
    match plan {
        // SAFETY: as the caller promises.
        Plan::Single(axes) => unsafe { axes.run(Shared(from.cast()), Shared(to.cast()), elements, inverse) },
        // SAFETY: as above.
        Plan::Double(axes) => unsafe { axes.run(Shared(from.cast()), Shared(to.cast()), elements, inverse) },
    }
}
