//! The functions that the device linker implements itself. HIP's headers and the device library are built on them, and
//! on OpenCL C's math and integer functions.

/// Comes before each one's name.
pub const PREFIX: &str = "__rosehip_";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Its result follows from its arguments, the thread and the launch.
    Pure,
    /// The same, but only a kernel's own function may use it, and no function that it really calls.
    KernelOnly,
    /// It depends on which threads call it together.
    Convergent,
    /// It only tells lowering something about a kernel's own function.
    Marker,
}

/// A primitive as C declares it. `__ROSEHIP_GLOBAL` marks a pointer to global memory.
pub struct Declaration {
    pub comment: &'static str,
    pub kind: Kind,
    pub result: &'static str,
    pub name: &'static str,
    pub parameters: &'static str,
}

macro_rules! primitives {
    ($($(#[doc = $comment:literal])? $variant:ident: $kind:ident $result:literal $name:ident($parameters:literal),)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Primitive {
            $($(#[doc = $comment])? $variant,)*
        }

        impl Primitive {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn declaration(self) -> Declaration {
                match self {
                    $(Self::$variant => Declaration {
                        comment: concat!($($comment)?),
                        kind: Kind::$kind,
                        result: $result,
                        name: stringify!($name),
                        parameters: $parameters,
                    },)*
                }
            }
        }
    };
}

primitives! {
    /// `axis` is 0, 1 or 2, and must be a constant once calls are inlined.
    ThreadIndex: Pure "unsigned" thread_index("unsigned axis"),
    BlockIndex: Pure "unsigned" block_index("unsigned axis"),
    BlockSize: Pure "unsigned" block_size("unsigned axis"),
    GridSize: Pure "unsigned" grid_size("unsigned axis"),
    WarpSize: Pure "unsigned" warp_size("void"),
    Lane: Pure "unsigned" lane("void"),

    /// Waits for every thread of the block that has not returned, and orders shared and global memory.
    Barrier: Convergent "void" barrier("void"),
    /// Orders memory among the lanes of a warp.
    WarpBarrier: Convergent "void" warp_barrier("void"),
    /// A bit for each active lane whose `vote` is not zero.
    Ballot: Convergent "unsigned long" ballot("int vote"),
    /// The `value` of lane `source` modulo the warp size, or zero if that lane is not active.
    Shuffle: Convergent "unsigned" shuffle("unsigned value, unsigned source"),
    /// Marks a `_sync` function, for checks.
    SyncMask: Convergent "void" sync_mask("unsigned long mask"),
    /// Says that an atomic operation has read this from a lock whose holders never wait or meet others.
    BriefLock: Marker "void" brief_lock("unsigned seen"),

    /// The sum of the products of four bytes. The first so many operands have signed ones, which must be a constant.
    Dot: Pure "unsigned" dot("unsigned first, unsigned second, unsigned signed_operands"),

    /// The `modes` of a texture's descriptor.
    TextureModes: Pure "unsigned" texture_modes("const void *handle"),
    /// Four channels from the driver's sampler, and then zero if it has no answer. The three numbers are constants.
    Fetch: Pure "unsigned __attribute__((vector_size(32)))"
        fetch("const void *handle, int channels, int floats, int axes, float x, float y, float z, int layer"),

    IsShared: KernelOnly "int" is_shared("const void *pointer"),
    IsPrivate: KernelOnly "int" is_private("const void *pointer"),
    /// A thread's stack for recursive functions. A cycle of calls that leads into another is a level above it.
    Stack: KernelOnly "void *" stack("unsigned level"),
    StackBytes: KernelOnly "unsigned" stack_bytes("void"),
    /// Two words that the launch's blocks share, and that are zero when it starts. Only a kernel that may wait has them.
    GridBarrierWords: KernelOnly "__ROSEHIP_GLOBAL unsigned *" grid_barrier_words("void"),

    /// These four come from the launch's header.
    ReportBuffer: Pure "__ROSEHIP_GLOBAL void *" report_buffer("void"),
    Verdict: Pure "__ROSEHIP_GLOBAL void *" verdict("void"),
    Heap: Pure "__ROSEHIP_GLOBAL void *" heap("void"),
    IsCooperative: Pure "int" is_cooperative("void"),
}

impl Primitive {
    pub fn named(symbol: &str) -> Option<Self> {
        let name = symbol.strip_prefix(PREFIX)?;
        Self::ALL.iter().copied().find(|primitive| primitive.declaration().name == name)
    }

    pub fn symbol(self) -> String {
        format!("{PREFIX}{}", self.declaration().name)
    }

    pub fn kind(self) -> Kind {
        self.declaration().kind
    }
}
