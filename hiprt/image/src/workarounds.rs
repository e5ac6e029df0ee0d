//! What a device offers, and the faults of its driver that lowering can work round. A backend says which it has.

/// The kind of SPIR-V that a driver takes.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Dialect {
    /// Level Zero takes it too.
    OpenCl,
    Vulkan,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
    pub struct Features: u32 {
        const DOUBLE = 1 << 0;
        const ATOMICS_64 = 1 << 1;
        /// Atomic addition of floats, in global and local memory.
        const FLOAT_ADD = 1 << 2;
        /// The same for doubles.
        const DOUBLE_ADD = 1 << 3;
        /// A clock that kernels can read, and that all of the device shares.
        const CLOCK = 1 << 4;
        /// Conversions between half and float that round to nearest and keep denormals.
        const HALF = 1 << 13;
        /// Dot products of four bytes.
        const DOT = 1 << 14;
        /// It makes a line table for debuggers from `OpenCL.DebugInfo.100`.
        const LINES = 1 << 15;

        // Only the block form uses these three, and the last two need the first.
        /// The driver calls those of LLVM's intrinsics that a module imports by name, and builds for AVX2 at least.
        const INTRINSICS = 1 << 16;
        const AVX_512 = 1 << 17;
        /// The CPU's gathers, and its scatters if it has any, are no slower than a loop over the lanes.
        const GATHERS = 1 << 18;

        // Only Vulkan has or lacks the rest.
        /// Loads and stores of 8 and 16 bits in global memory.
        const NARROW_ACCESSES = 1 << 5;
        /// Local memory can be seen as arrays of several types, those of 8 and 16 bits included.
        const ALIASED_SHARED = 1 << 6;
        const SHARED_ATOMICS_64 = 1 << 7;
        /// A shader can ask to keep the denormals of floats.
        const DENORMALS = 1 << 8;
        const DOUBLE_DENORMALS = 1 << 9;
        /// It can ask to round to nearest.
        const ROUNDING_MODE = 1 << 10;
        /// It can ask that a sub-group come together again after a branch.
        const RECONVERGENCE = 1 << 11;
        /// `OpFmaKHR`.
        const FMA_INSTRUCTION = 1 << 12;
        /// Registers can hold a small private array, if its loops are unrolled. OpenCL's drivers see to that themselves.
        const MANY_REGISTERS = 1 << 19;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
    pub struct Workarounds: u32 {
        /// Division and square roots of floats are not correctly rounded, nor in a shader those of doubles.
        const ROUGH_DIVISION = 1 << 0;
        /// A launch is cheaper with the address of its parameter, in the process's memory, than with the parameter.
        const SLOW_PARAMETERS = 1 << 1;
        /// A load is made again after a barrier, unless it is volatile.
        const REPEATED_LOADS = 1 << 2;
        /// Values in loops are taken to be the same in all work-items, though they are not.
        const FALSE_UNIFORMITY = 1 << 3;
        /// A sign extension is dropped just before a vector's conversion from unsigned numbers to floats.
        const LOST_EXTENSIONS = 1 << 4;
        /// The vectoriser makes wrong code.
        const FAULTY_VECTORISER = 1 << 5;
        /// All work-items share one copy of a negated float across a barrier.
        const SHARED_NEGATIONS = 1 << 6;
        /// A private array loses the byte with which all work-items fill it.
        const LOST_FILLS = 1 << 7;
        /// A barrier goes wrong if the work-group skips it in a round of a loop, by an exit, or on the way to another.
        const UNSKIPPABLE_BARRIERS = 1 << 8;
        /// There are no generic pointers, or they cannot point into private or local memory.
        const NO_GENERIC_POINTERS = 1 << 9;
        /// A function is inlined if only one place calls it, or if it or any function that it reaches takes or gives
        /// anything wider than a register.
        const EAGER_INLINING = 1 << 10;
        /// A sub-group may run until it comes to a barrier, while the others of its work-group do not run at all.
        const SERIAL_SUB_GROUPS = 1 << 11;
        /// A volatile access to global memory stops at a cache that other units do not see, unless it is nontemporal.
        const CACHED_VOLATILES = 1 << 12;
        /// It may stop at such a cache whatever hints it has.
        const STALE_VOLATILES = 1 << 13;
        /// An atomic operation cannot order other accesses.
        const RELAXED_ATOMICS = 1 << 14;
        /// A fence can acquire and release, and no more.
        const NO_SEQUENTIAL_FENCES = 1 << 15;
        /// No scope is wider than the device.
        const NO_SYSTEM_SCOPE = 1 << 16;
        /// A shader's `fma` of floats may round its product.
        const UNFUSED_FMA = 1 << 17;
        /// A shader loads from an address that a whole sub-group shares, even where none of its work-items comes.
        const UNMASKED_LOADS = 1 << 18;
        /// A shader takes a sub-group's barrier for the work-group's. Its sub-groups are always in step.
        const CONFUSED_BARRIERS = 1 << 19;
        /// A shader's compiler crashes where it does a 64-bit operation by halves, as it does for some constants.
        const FAULTY_HALVES = 1 << 20;
        /// A shader's rounding of a float to a whole number loses the sign of a zero, and takes ties away from zero.
        const ROUGH_ROUNDING = 1 << 21;
        /// A function gets only half of each vector register, unless it calls the driver's library on whole ones.
        const HALF_REGISTERS = 1 << 22;
        /// A shader takes any double above 2^24 to be whole.
        const UNROUNDED_DOUBLES = 1 << 23;
        /// A shader's `fma` of doubles may round its product.
        const UNFUSED_DOUBLE_FMA = 1 << 24;
        /// If only some lanes of a loaded vector are picked, those are loaded in pieces and put together again, which is slower.
        const SPLIT_LOADS = 1 << 25;
    }
}

impl Workarounds {
    /// Reads the flags' names, in lower case and parted by commas. Gives back the first that is unknown.
    pub fn from_list(list: &str) -> Result<Self, &str> {
        list.split_terminator(',').map(|name| Self::from_name(&name.to_ascii_uppercase()).ok_or(name)).collect()
    }
}
