//! The functions of OpenCL's extended instruction set that code may use, and their types.

use crate::ssa::Math::{self, *};
use crate::ssa::Type;

pub fn are_right(function: Math, args: &[Type], ty: Type) -> bool {
    let int = Type::I32.times(ty.lanes);
    let floats = |count| ty.is_float() && args == vec![ty; count];
    let integers = |count| ty.is_integer() && args == vec![ty; count];
    match function {
        acos | asin | atan | cos | cosh | sin | sinh | tan | tanh | exp | exp2 | exp10 | log | log2 | log10 => {
            floats(1)
        }
        ceil | floor | rint | round | trunc | fabs | sqrt => floats(1),
        atan2 | fmax | fmin | fmod | pow => floats(2),
        fma | mad => floats(3),
        ldexp | pown => ty.is_float() && args == [ty, int],
        ilogb => matches!(args, [number] if number.is_float() && number.lanes == ty.lanes) && ty == int,
        s_abs | clz | ctz | popcount => integers(1),
        s_max | s_min | u_max | u_min | s_mul_hi | u_mul_hi => integers(2),
        s_clamp | u_clamp => integers(3),
        u_upsample => args == [int; 2] && ty == Type::I64.times(ty.lanes),
        _ => false,
    }
}
