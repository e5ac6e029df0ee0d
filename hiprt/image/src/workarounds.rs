//! The faults of drivers that lowering can work round. A backend says which its driver has.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
    pub struct Workarounds: u32 {
        /// Division and square roots of floats are not correctly rounded.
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
        /// A generic pointer cannot point into private or local memory.
        const NO_GENERIC_POINTERS = 1 << 9;
        /// A function is inlined if only one place calls it, or if it takes or gives anything wider than a register.
        const EAGER_INLINING = 1 << 10;
        /// A sub-group may run until it comes to a barrier, while the others of its work-group do not run at all.
        const SERIAL_SUB_GROUPS = 1 << 11;
    }
}

impl Workarounds {
    /// Reads the flags' names, in lower case and parted by commas. Gives back the first that is unknown.
    pub fn from_list(list: &str) -> Result<Self, &str> {
        list.split_terminator(',').map(|name| Self::from_name(&name.to_ascii_uppercase()).ok_or(name)).collect()
    }
}
