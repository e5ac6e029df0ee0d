//! Makes a kernel from a seed.
//!
//! The generator aims at defined kernels without having to prove anything: a statement that the evaluator finds
//! undefined in any launch is dropped. That leaves room for what a proof would rule out, such as signed arithmetic on
//! indices, or a barrier under a condition that only happens to be uniform.

mod expression;
mod irreducible;
mod launch;
mod meetings;
mod statement;
mod steps;
mod sums;
mod waits;

use crate::evaluate::{Undefined, evaluate};
use crate::scalar::*;
use crate::syntax::*;
use fastrand::Rng;

/// Among which threads a value, or the path taken, is the same.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Level {
    Block,
    Warp,
    Thread,
}

/// What a kernel may contain. The first two keep within what the native form takes.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Threads never meet.
    Independent,
    /// Barriers that every thread reaches.
    Barriers,
    Warps,
    /// Barriers, signals and locks, with nothing that shows the width of a warp.
    Waits,
    Everything,
}

/// Where in an array each thread keeps its element.
#[derive(Clone, Copy)]
enum Layout {
    Contiguous,
    Strided(i128),
    Reversed,
    Rotated,
    /// Contiguous, and moved along by the argument `small`.
    Shifted,
    /// A few elements that all threads change with one atomic operation, or with tickets.
    Counters(Option<Binary>),
    /// Zeros, of which each signal and each lock takes two.
    Signals,
}

impl Layout {
    /// Whether each thread has an element of its own.
    fn has_owners(self) -> bool {
        !matches!(self, Layout::Counters(_) | Layout::Signals)
    }
}

const TYPES: [Type; 14] = [U8, I8, U16, I16, U32, U32, U32, U32, I32, I32, I32, U64, U64, I64];
const COUNTERS: i128 = 16;
const SHARED_SIGNALS: usize = 96;
/// The output that receives a digest of each thread's variables. Its [`ZEROS`] hold the grid's signals and locks.
const DIGEST: usize = INPUTS;

struct Generator {
    rng: Rng,
    style: Style,
    kernel: Kernel,
    /// For each variable.
    levels: Vec<Level>,
    /// The variables that statements assign to. The others count loops.
    assignable: usize,
    /// For each array.
    layouts: Vec<Layout>,
    next_id: u32,
    /// How many more statements the kernel should have.
    budget: i32,
    /// Whether the outermost loop round the current statement has a point where lanes meet.
    loop_has_met: bool,
    may_trap: bool,
    /// For each array, the first element that no signal or lock has.
    unused_signals: Vec<i128>,
}

pub fn generate(seed: u64, lanes: usize) -> Kernel {
    let mut generator = Generator::new(seed, lanes);
    generator.declare_variables();
    generator.declare_arrays();
    let body = generator.kernel_body();
    let mut kernel = Kernel { body, ..generator.kernel };
    // Dropping a statement for one launch may leave another undefined.
    let mut sound = 0;
    for launch in kernel.launches.clone().iter().cycle() {
        while let Err(Undefined(id)) = evaluate(&kernel, launch) {
            kernel.retain(|statement| statement.id != id);
            sound = 0;
        }
        sound += 1;
        if sound == kernel.launches.len() {
            break;
        }
    }
    kernel
}

impl Generator {
    fn new(seed: u64, lanes: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        // Any six seeds in a row cover every style.
        let styles =
            [Style::Independent, Style::Everything, Style::Barriers, Style::Warps, Style::Waits, Style::Everything];
        let style = styles[seed as usize % styles.len()];
        let flat = rng.u8(..3) > 0;
        let launches = launch::choose(&mut rng, flat);
        let most_threads = launches.iter().map(|launch| launch.threads() as u32).max();
        let kernel = Kernel {
            seed,
            lanes,
            flat,
            restrict: rng.bool(),
            volatile_lockstep: rng.u8(..3) == 0,
            launch_bounds: most_threads.filter(|_| rng.u8(..4) == 0),
            variables: vec![],
            arrays: vec![],
            body: vec![],
            launches,
        };
        Generator {
            style,
            may_trap: style != Style::Barriers && rng.u8(..5) == 0,
            unused_signals: vec![],
            budget: rng.i32(8..28),
            rng,
            kernel,
            levels: vec![],
            assignable: 0,
            layouts: vec![],
            next_id: 0,
            loop_has_met: false,
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn has_barriers(&self) -> bool {
        matches!(self.style, Style::Barriers | Style::Waits | Style::Everything)
    }

    fn has_waits(&self) -> bool {
        self.style == Style::Waits || self.layouts.iter().any(|layout| matches!(layout, Layout::Signals))
    }

    fn lanes(&self) -> i128 {
        self.kernel.lanes as i128
    }

    /// The number of a thread's warp.
    fn warp(&self) -> Expression {
        Expression::given(Given::Thread).with(Binary::Div, self.lanes())
    }

    fn has_warps(&self) -> bool {
        matches!(self.style, Style::Warps | Style::Everything)
    }

    fn declare(&mut self, ty: Type, level: Level) -> usize {
        self.kernel.variables.push(ty);
        self.levels.push(level);
        self.levels.len() - 1
    }

    fn declare_variables(&mut self) {
        let mut levels = vec![Level::Block, Level::Warp, Level::Thread, Level::Thread];
        levels.extend((0..self.rng.u8(..4)).map(|_| self.pick(&[Level::Block, Level::Thread, Level::Thread])));
        for level in levels {
            let ty = self.pick(&TYPES);
            self.declare(ty, level);
        }
        self.assignable = self.levels.len();
    }

    fn declare_arrays(&mut self) {
        use Layout::*;
        for _ in 0..INPUTS {
            self.declare_array(Space::Input, Contiguous);
        }
        self.declare_array(Space::Output, Contiguous);
        self.kernel.arrays[DIGEST] =
            Array { space: Space::Output, ty: U64, length: (OUTPUT_BYTES - OUTPUT_ORIGIN) / 8 };
        for _ in 2..OUTPUTS {
            let layout = self.pick(&[Contiguous, Contiguous, Strided(2), Strided(3), Reversed, Rotated, Shifted]);
            self.declare_array(Space::Output, layout);
        }
        let counters = self.counters();
        self.declare_array(Space::Output, counters);
        if self.chance(50) {
            self.declare_array(Space::Private, Contiguous);
        }
        if self.has_barriers() {
            let space = self.pick(&[Space::Shared, Space::Shared, Space::DynamicShared]);
            let layout = self.pick(&[Contiguous, Contiguous, Strided(2), Reversed, Rotated]);
            self.declare_array(space, layout);
            if self.chance(50) {
                let counters = self.counters();
                self.declare_array(Space::Shared, counters);
            }
        }
        if self.has_warps() && self.chance(50) {
            self.declare_array(Space::Lockstep, Contiguous);
        }
        if self.style == Style::Waits && self.chance(70) || self.style == Style::Everything && self.chance(35) {
            self.declare_array(Space::Shared, Signals);
        }
        self.unused_signals = vec![0; self.layouts.len()];
        self.unused_signals[DIGEST] = (ZEROS.start / 8) as i128;
    }

    fn counters(&mut self) -> Layout {
        use Binary::*;
        let operator = self.pick(&[Add, Add, Add, Sub, Min, Max, And, Or, Xor]);
        Layout::Counters(self.chance(80).then_some(operator))
    }

    fn declare_array(&mut self, space: Space, layout: Layout) {
        let ty = if matches!(layout, Layout::Counters(None) | Layout::Signals) {
            self.pick(&[U32, U64])
        } else {
            self.pick(&TYPES)
        };
        // Arrays of one type can be copied to each other, and chosen between by address.
        let copies_type = layout.has_owners() && self.chance(50);
        let ty = self.kernel.arrays.first().filter(|_| copies_type).map_or(ty, |first| first.ty);
        let threads = self.kernel.launches.iter().map(Launch::threads).max().unwrap_or(1);
        let length = match (space, layout) {
            (Space::Input, _) => (INPUT_BYTES - INPUT_ORIGIN) / ty.bytes(),
            (Space::Output, _) => (OUTPUT_BYTES - OUTPUT_ORIGIN) / ty.bytes(),
            (Space::Private, _) => self.pick(&[2, 3, 4, 7, 16, 33]),
            (_, Layout::Counters(_)) => COUNTERS as usize,
            (_, Layout::Signals) => SHARED_SIGNALS,
            (_, Layout::Strided(stride)) => threads * stride as usize,
            _ => threads,
        };
        self.kernel.arrays.push(Array { space, ty, length });
        self.layouts.push(layout);
    }

    /// Another array of the same type as `array`, whose elements a thread can read.
    fn twin(&mut self, array: usize) -> Option<usize> {
        let twin = self.array(|space, layout| space != Space::Lockstep && layout.has_owners());
        [twin?, 0]
            .into_iter()
            .find(|&twin| twin != array && self.kernel.arrays[twin].ty == self.kernel.arrays[array].ty)
    }

    /// One of the arrays, other than the digest, for which `wanted` holds.
    fn array(&mut self, wanted: impl Fn(Space, Layout) -> bool) -> Option<usize> {
        let suits = |&array: &usize| array != DIGEST && wanted(self.kernel.arrays[array].space, self.layouts[array]);
        let arrays: Vec<_> = (0..self.layouts.len()).filter(suits).collect();
        self.rng.choice(arrays)
    }
}
