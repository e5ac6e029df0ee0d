//! LLVM's intrinsics.

use super::floats::{self, Format};
use super::integers::Int;
use super::{Importer, Lowered, Parts, small_floats};
use crate::ir;
use rosehip_codegen::ssa::{Binary, Builder, Cast, Compare, Math, Type, Value, math_named};

/// Those that only inform the optimiser.
const HINTS: [&str; 12] = [
    "lifetime",
    "assume",
    "dbg",
    "experimental.noalias",
    "invariant",
    "donothing",
    "sideeffect",
    "prefetch",
    "stacksave",
    "stackrestore",
    "var.annotation",
    "fake.use",
];

impl<'c> Importer<'_, 'c> {
    /// `name` is without its `llvm.`.
    pub fn intrinsic(&mut self, call: ir::Value<'c>, name: &str) -> Lowered<Parts> {
        let args = call.arguments();
        let base = name.split('.').next().unwrap_or(name);
        let refusal = || match name.strip_prefix("amdgcn.") {
            Some(builtin) => format!("the AMD intrinsic llvm.amdgcn.{builtin} is not supported"),
            None if base.starts_with("va_") => {
                "a pointer to a function with variable arguments is not supported".into()
            }
            None => format!("the intrinsic llvm.{name} is not supported"),
        };
        match base {
            _ if HINTS.iter().any(|hint| name.starts_with(hint)) => self.zeros(call.ty()),
            "trap" | "debugtrap" | "ubsantrap" => {
                self.trap();
                Ok(Vec::new())
            }
            "memcpy" | "memmove" | "memset" => self.block_of_memory(call, base).map(|()| Vec::new()),
            "expect" | "launder" | "strip" | "arithmetic" | "canonicalize" | "annotation" => self.parts(args[0]),
            "ptrmask" => {
                let (pointer, mask, b) = (self.scalar(args[0])?, self.index(args[1])?, &mut self.b);
                let (address, cleared) = (b.cast(Cast::PtrToInt, pointer, Type::I64), b.not(mask));
                let dropped = b.and(address, cleared);
                let back = b.negate(dropped);
                Ok(vec![b.offset(pointer, back)])
            }
            _ if base == "amdgcn"
                || args.is_empty()
                || (call.ty().members().is_some() && !call.ty().is_vector() && args[0].ty().is_vector()) =>
            {
                Err(refusal())
            }
            _ => {
                let (ty, result) = (args[0].ty().scalar(), call.ty().scalar());
                self.each_lane(&args, |this, lanes| {
                    let parts = match (Format::of(ty), ty.integer_bits()) {
                        (Some(format), _) => {
                            float(&mut this.b, name, base, format, result.integer_bits(), &lanes.concat())
                        }
                        (_, Some(_)) => {
                            let ints: Vec<_> =
                                args.iter().zip(lanes).map(|(arg, parts)| this.int(arg.ty(), parts)).collect();
                            integer(&mut this.b, name, base, result.integer_bits(), &ints)
                        }
                        _ => None,
                    };
                    parts.ok_or_else(refusal)
                })
            }
        }
    }
}

fn float(
    b: &mut Builder,
    name: &str,
    base: &str,
    format: Format,
    result_bits: Option<u32>,
    args: &[Value],
) -> Option<Parts> {
    match base {
        "fabs" | "copysign" => return Some(vec![floats::copy_sign(b, args[0], args.get(1).copied())]),
        "is" => return Some(vec![format.is_in_classes(b, args[0], b.known(args[1])?)]),
        _ => {}
    }
    let takes_exponent = matches!(base, "ldexp" | "powi");
    let widen = |(at, &arg): (usize, &Value)| match at {
        1 if takes_exponent => b.resize(Cast::SExt, arg, Type::I32),
        _ => format.widen(b, arg),
    };
    let x: Vec<_> = args.iter().enumerate().map(widen).collect();
    let results = match base {
        "fptosi" | "fptoui" | "lrint" | "llrint" | "lround" | "llround" => {
            let whole = if base.starts_with('f') {
                x[0]
            } else {
                b.math(if base.ends_with("rint") { Math::rint } else { Math::round }, &x)
            };
            return Some(
                floats::to_integer(b, whole, result_bits.filter(|&bits| bits <= 64)?, base != "fptoui").parts(b),
            );
        }
        "frexp" if name.ends_with("i32") => {
            let [fraction, exponent] = floats::frexp(b, x[0]);
            return Some(vec![format.round(b, fraction), exponent]);
        }
        "modf" => floats::modf(b, x[0]).to_vec(),
        "sincos" => vec![b.math(Math::sin, &x), b.math(Math::cos, &x)],
        "minimum" | "maximum" => vec![floats::extreme(b, base == "minimum", x[0], x[1])],
        "minnum" | "minimumnum" => vec![b.math(Math::fmin, &x)],
        "maxnum" | "maximumnum" => vec![b.math(Math::fmax, &x)],
        "nearbyint" | "roundeven" => vec![b.math(Math::rint, &x)],
        "fma" | "fmuladd" => vec![match format {
            Format::Small(small) => small_floats::fused(b, small, [x[0], x[1], x[2]]),
            _ => b.math(if base == "fma" { Math::fma } else { Math::mad }, &x),
        }],
        "powi" => vec![b.math(Math::pown, &x)],
        "frexp" => return None,
        _ => vec![b.math(math_named(base)?, &x)],
    };
    Some(results.into_iter().map(|result| format.round(b, result)).collect())
}

fn integer(b: &mut Builder, name: &str, base: &str, result_bits: Option<u32>, args: &[Int]) -> Option<Parts> {
    let (x, signed) = (&args[0], base.starts_with('s'));
    let less = if signed { Compare::SLt } else { Compare::ULt };
    let result = match base {
        "abs" => {
            let negative = x.is_negative(b);
            x.negate(b).select(b, negative, x)
        }
        "smin" | "umin" | "smax" | "umax" => {
            let (first, second) = if base.ends_with("min") { (x, &args[1]) } else { (&args[1], x) };
            let keeps_x = first.compare(b, less, second);
            x.select(b, keeps_x, &args[1])
        }
        "scmp" | "ucmp" => {
            let [above, below] = [(&args[1], x), (x, &args[1])].map(|(first, second)| {
                let holds = first.compare(b, less, second);
                Int::new(b, 1, &[holds])
            });
            let below = below.resize(b, result_bits?, false);
            above.resize(b, result_bits?, false).binary(b, Binary::Sub, &below)
        }
        "ctpop" => x.count(b, Math::popcount),
        "ctlz" => x.count(b, Math::clz),
        "cttz" => x.count(b, Math::ctz),
        "bswap" => reverse(b, x, 8),
        "bitreverse" => reverse(b, x, 1),
        "fshl" | "fshr" => funnel(b, base == "fshl", args),
        "sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul" => {
            let (wrapped, overflows, limit) = checked(b, &base[1..], signed, x, &args[1]);
            if name.contains("with.overflow") {
                return Some([wrapped.parts(b), vec![overflows]].concat());
            }
            name.contains(".sat").then(|| limit.select(b, overflows, &wrapped)).filter(|_| !name.contains(".fix"))?
        }
        _ => return None,
    };
    Some(result.parts(b))
}

/// The wrapped result, whether it overflowed, and the end of the range that it passed.
fn checked(b: &mut Builder, operation: &str, signed: bool, x: &Int, y: &Int) -> (Int, Value, Int) {
    let (op, room) = match operation {
        "add" => (Binary::Add, x.bits + 2),
        "sub" => (Binary::Sub, x.bits + 2),
        _ => (Binary::Mul, x.bits * 2),
    };
    let wrapped = x.binary(b, op, y);
    if !signed && op != Binary::Mul {
        let overflows =
            if op == Binary::Add { wrapped.compare(b, Compare::ULt, x) } else { x.compare(b, Compare::ULt, y) };
        return (wrapped, overflows, x.constant(b, if op == Binary::Add { -1 } else { 0 }));
    }
    let wide_y = y.resize(b, room, signed);
    let exact = x.resize(b, room, signed).binary(b, op, &wide_y);
    let overflows = wrapped.resize(b, room, signed).compare(b, Compare::Ne, &exact);
    let (highest, negative) = (x.constant(b, -1).with(b, Binary::LShr, 1), exact.is_negative(b));
    (wrapped, overflows, highest.with(b, Binary::Xor, -1).select(b, negative, &highest))
}

/// Reverses the order of groups of `unit` bits, by swapping ever larger neighbours.
fn reverse(b: &mut Builder, x: &Int, unit: u32) -> Int {
    let ty = Type::integer(x.bits);
    let reverse_limb = |&limb: &Value| {
        (unit.ilog2()..ty.bits().ilog2()).map(|power| 1u64 << power).fold(limb, |limb, size| {
            let lower = u64::MAX / ((1 << size) + 1);
            let (low, high) = (b.and(limb, lower), b.lshr(limb, size));
            let (low, high) = (b.shl(low, size), b.and(high, lower));
            b.or(low, high)
        })
    };
    let whole = Int { bits: ty.bits() * x.limbs.len() as u32, limbs: x.limbs.iter().rev().map(reverse_limb).collect() };
    whole.with(b, Binary::LShr, (whole.bits - x.bits).into()).resize(b, x.bits, false)
}

/// Shifts the first two operands as one number, and gives its high half if to the left, else its low half.
fn funnel(b: &mut Builder, is_left: bool, args: &[Int]) -> Int {
    let bits = i64::from(args[0].bits);
    let count = if args[0].bits.is_power_of_two() {
        args[2].with(b, Binary::And, bits - 1)
    } else {
        args[2].resize(b, 64, false).with(b, Binary::URem, bits).resize(b, args[0].bits, false)
    };
    let rest = count.constant(b, bits - 1).binary(b, Binary::Sub, &count);
    // The other half moves by one and then by the rest, since a count of the whole width is not a shift.
    let (near, far) = if is_left {
        ((&args[0], Binary::Shl), (&args[1], Binary::LShr))
    } else {
        ((&args[1], Binary::LShr), (&args[0], Binary::Shl))
    };
    let entering = far.0.with(b, far.1, 1).binary(b, far.1, &rest);
    near.0.binary(b, near.1, &count).binary(b, Binary::Or, &entering)
}
