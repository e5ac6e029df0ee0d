//! The words for operations and types, listed once for both the printer and the parser.

use crate::routines::Routine;
use crate::routines::double::{Direction, Double};
use crate::routines::lanewise::{Action, Index, Lanewise};
use crate::routines::rounded::Rounded;
use crate::ssa::*;

pub trait Spelt: Sized {
    fn write(&self, words: &mut Vec<String>);

    /// Takes its words from the front. After a failure, any number may have been taken.
    fn read(words: &mut &[&str]) -> Option<Self>;

    fn spell(&self) -> String {
        let mut words = Vec::new();
        self.write(&mut words);
        words.join(".")
    }

    fn from_spelling(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split('.').collect();
        let mut rest = &words[..];
        Self::read(&mut rest).filter(|_| rest.is_empty())
    }
}

/// Takes `word` if it is next.
fn take(words: &mut &[&str], word: &str) -> bool {
    words.first() == Some(&word) && words.split_off_first().is_some()
}

/// Spells each variant of an enum as its word and then its fields. One with no word is known by its first field's.
macro_rules! spelling {
    ($name:ident { $($variant:ident $(($($field:ident),*))? $({$($named:ident),*})? $word:literal,)* }
        $(unspelt $others:pat)?) => {
        impl Spelt for $name {
            fn write(&self, words: &mut Vec<String>) {
                match self {
                    $(Self::$variant $(($($field),*))? $({$($named),*})? => {
                        words.extend(Some(String::from($word)).filter(|word| !word.is_empty()));
                        $($($field.write(words);)*)?
                        $($($named.write(words);)*)?
                    })*
                    $($others => unreachable!("the printer writes this itself"),)?
                }
            }

            fn read(words: &mut &[&str]) -> Option<Self> {
                let start = *words;
                $(
                    let mut variant = || {
                        ($word.is_empty() || take(words, $word)).then_some(())?;
                        $($(let $field = Spelt::read(words)?;)*)?
                        $($(let $named = Spelt::read(words)?;)*)?
                        Some(Self::$variant $(($($field),*))? $({$($named),*})?)
                    };
                    if let Some(found) = variant() {
                        return Some(found);
                    }
                    *words = start;
                )*
                None
            }
        }
    };
}

spelling!(Op {
    Argument(at) "argument", Copy "copy", Get(variable) "get", Set(variable) "set",
    Binary(op) "", Negate "negate", Compare(op) "", Select "select", Cast(cast) "", Math(function) "math",
    Dot(signs) "dot", Offset "offset", Load(access) "load", Store(access) "store", Atomic(atomic) "atomic",
    Fence(order, scope) "fence", Clobber "clobber", Prefetch(bytes) "prefetch",
    Parameter(offset) "parameter", ParameterAddress "parameter_address",
    Private(slot) "private", Shared(slot) "shared", DynamicShared "dynamic_shared",
    IsShared "is_shared", IsPrivate "is_private", ThreadIndex(axis) "thread_index", BlockIndex(axis) "block_index",
    Barrier "barrier", Trap "trap", Yield "yield", Unlikely "unlikely",
    Lane "lane", Ballot "ballot", Shuffle "shuffle", WarpBarrier "warp_barrier", SyncMask "sync_mask",
    BriefLock "brief_lock", Fetch(part) "fetch", Sample { image, channel } "sample",
    Call(callee) "call", Field(at) "field", Tuple "tuple",
    ReadClock "read_clock", SubGroup "sub_group", SubGroupReduce(update) "sub_group_reduce", SubGroupAny "sub_group_any",
    SubGroupBroadcast "sub_group_broadcast",
    Splat "splat", Gather "gather", Extract "extract", Permute(picks) "permute",
    Routine(routine) "routine", Mask(op) "mask", Masked(action) "masked", Gang(op) "gang", Rows(rows) "rows",
    Intrinsic(intrinsic) "intrinsic",
} unspelt Op::Const(_) | Op::ConstLanes(_) | Op::Phi(_));

spelling!(Intrinsic {
    MaskedLoad "masked_load", MaskedStore "masked_store", Gather(scale) "gather", Scatter(scale) "scatter",
    AtomicGather(scale) "atomic_gather",
    StreamingStore "streaming_store", Pick "pick", SignBits "sign_bits", Opaque "opaque",
});

spelling!(Gang {
    Undefined "undefined", StartRegion "start_region", ChangeOver(rounds) "change_over", Broadcast(access) "broadcast",
    Scratch "scratch", Base "base", InLane(lane) "in_lane", Leader(lanes) "leader", Guard "guard",
    LastActive "last_active", Reduce(update) "reduce",
    Prefix "prefix", Flatten "flatten", Unflatten "unflatten", Column(at) "column",
    Contiguous { step, access, skew } "contiguous", Scattered(scattered) "scattered",
});

spelling!(Mask {
    Initial "initial", Where "where", Has "has", Again "again",
    Pack "pack", Below(order) "below", Flags(part) "flags", Bits "bits", Any(lanes) "any", Every(lanes) "every",
});

spelling!(Binary {
    Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem",
    Shl "shl", LShr "lshr", AShr "ashr", And "and", Or "or", Xor "xor",
    FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv",
});

spelling!(Compare {
    Eq "eq", Ne "ne", ULt "ult", ULe "ule", SLt "slt", SLe "sle", FEq "feq", FNe "fne", FLt "flt", FLe "fle",
});

spelling!(Cast {
    Trunc "trunc", ZExt "zext", SExt "sext", FloatToFloat "fconvert",
    FloatToUnsigned "fptoui", FloatToSigned "fptosi", UnsignedToFloat "uitofp", SignedToFloat "sitofp",
    Bits "bitcast", PtrToInt "ptrtoint", IntToPtr "inttoptr", FromHalf "from_half", ToHalf "to_half",
});

spelling!(Signs { Neither "uu", First "su", Both "ss", });

spelling!(Update {
    Load "load", Store "store", Exchange "exchange", CompareExchange "compare_exchange",
    Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor",
    SMin "smin", SMax "smax", UMin "umin", UMax "umax", Increment "increment", Decrement "decrement",
    FAdd "fadd", FSub "fsub", FMin "fmin", FMax "fmax", Clock "clock",
});

spelling!(Order {
    Relaxed "relaxed", Acquire "acquire", Release "release", AcquireRelease "acq_rel", Sequential "seq_cst",
});

spelling!(Scope { Block "block", Device "device", System "system", });

spelling!(Space { Private "private", Shared "shared", Global "global", Generic "", });

spelling!(Scalar {
    Void "void", Bool "bool", I8 "i8", I16 "i16", I32 "i32", I64 "i64", F32 "f32", F64 "f64", Ptr(space) "ptr",
    Tuple "tuple",
});

spelling!(Routine {
    Lanewise(lanewise) "lanewise", Atomic { atomic, address, ty } "atomic", Rounded(rounded) "rounded",
    Refined { what, ty } "refined", Double(double) "double", WideQuotient(op) "wide",
    Negate(ty) "negate",
});

spelling!(Action { Load(access) "load", Store(access) "store", Atomic(atomic) "atomic", Unshared(update) "unshared", });

spelling!(Manner {
    Unrolled "unrolled", Consecutive "consecutive", ByHalves "by_halves",
    Gathered "gathered", Windowed "windowed", InLoop "in_loop",
    InBatches "in_batches",
});

spelling!(Way { Prefetching "prefetch", Masked "masked", Streaming "streaming", Plain "", });

spelling!(Index { Signed32 "signed", Unsigned32 "unsigned", Wide "wide", });

spelling!(Double {
    Add "add", Multiply "multiply", MultiplyAdd "multiply_add", MultiplyAddToOdd "multiply_add_to_odd",
    Divide "divide", Root "root", Remainder "remainder",
    Scale "scale", Power "power", Exponent "exponent", Round(direction) "round", Narrow "narrow", Widen "widen",
    FromSigned "from_signed", FromUnsigned "from_unsigned", ToInteger "to_integer",
});

spelling!(Direction {
    Inwards "inwards", Down "down", Up "up", TiesOutwards "ties_outwards", TiesToEven "ties_to_even",
});

spelling!(Rounded { Quotient "quotient", Root "root", });

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Spelt for $ty {
            fn write(&self, words: &mut Vec<String>) {
                words.push(self.to_string());
            }

            fn read(words: &mut &[&str]) -> Option<Self> {
                words.split_off_first()?.parse().ok()
            }
        }
    )*};
}

numbers!(i8, u8, u32, u64);

impl Spelt for Box<[u32]> {
    fn write(&self, words: &mut Vec<String>) {
        self.iter().for_each(|number| number.write(words));
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        (0..words.len()).map(|_| u32::read(words)).collect()
    }
}

impl Spelt for Variable {
    fn write(&self, words: &mut Vec<String>) {
        self.0.write(words);
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        u32::read(words).map(Self)
    }
}

impl Spelt for Math {
    fn write(&self, words: &mut Vec<String>) {
        words.push(format!("{self:?}"));
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        math_named(words.split_off_first()?)
    }
}

/// A vector's lanes follow its element, as in `f32.x16`.
impl Spelt for Type {
    fn write(&self, words: &mut Vec<String>) {
        self.scalar.write(words);
        words.extend((self.lanes > 1).then(|| format!("x{}", self.lanes)));
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        let element = Self::of(Scalar::read(words)?);
        let Some(lanes) = words.first().and_then(|word| word.strip_prefix('x')) else { return Some(element) };
        words.split_off_first();
        Some(element.times(lanes.parse().ok()?))
    }
}

impl Spelt for Access {
    fn write(&self, words: &mut Vec<String>) {
        self.align.write(words);
        words.extend(self.volatile.then(|| "volatile".into()));
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        Some(Self { align: u32::read(words)?, volatile: take(words, "volatile") })
    }
}

impl Spelt for Atomic {
    fn write(&self, words: &mut Vec<String>) {
        self.update.write(words);
        self.order.write(words);
        self.scope.write(words);
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        Some(Self { update: Update::read(words)?, order: Order::read(words)?, scope: Scope::read(words)? })
    }
}

impl Spelt for Rows {
    fn write(&self, words: &mut Vec<String>) {
        self.align.write(words);
        self.words.write(words);
        self.way.write(words);
        words.extend(self.is_flat.then(|| "flat".into()));
        self.offsets.write(words);
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        Some(Self {
            align: u32::read(words)?,
            words: u8::read(words)?,
            way: Way::read(words)?,
            is_flat: take(words, "flat"),
            offsets: Spelt::read(words)?,
        })
    }
}

impl Spelt for Scattered {
    fn write(&self, words: &mut Vec<String>) {
        self.action.write(words);
        self.index.write(words);
        self.manner.write(words);
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        Some(Self { action: Action::read(words)?, index: Index::read(words)?, manner: Manner::read(words)? })
    }
}

impl Spelt for Lanewise {
    fn write(&self, words: &mut Vec<String>) {
        self.action.write(words);
        self.ty.write(words);
        self.index.write(words);
        words.extend(self.is_ramp.then(|| "ramp".into()));
        words.extend(self.has_batches.then(|| "batches".into()));
        words.extend(self.is_unused.then(|| "unused".into()));
    }

    fn read(words: &mut &[&str]) -> Option<Self> {
        Some(Self {
            action: Action::read(words)?,
            ty: Type::read(words)?,
            index: Index::read(words)?,
            is_ramp: take(words, "ramp"),
            has_batches: take(words, "batches"),
            is_unused: take(words, "unused"),
        })
    }
}
