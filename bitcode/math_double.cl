// HIP's math functions in double.

typedef double real;
typedef long word;
typedef ulong unsigned_word;
#define FRACTION_BITS 52
#define BIAS 1023
#define SUFFIXED(name) name##_f64
#define C_NAME(name) name

// Beyond this magnitude, exp is zero or infinite.
#define EXP_LIMIT 746
// From here on, erf rounds to 1.
#define ERF_LIMIT 6
// Up to here, three doubles hold enough of pi to reduce an angle.
#define ANGLE_LIMIT 0x1p40

#include "math/double_constants.h"
#include "math/families.h"
