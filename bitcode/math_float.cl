// HIP's math functions in float. None needs double, which many devices lack.

typedef float real;
typedef int word;
typedef uint unsigned_word;
#define FRACTION_BITS 23
#define BIAS 127
#define SUFFIXED(name) name##_f32
#define C_NAME(name) name##f

// Beyond this magnitude, exp is zero or infinite.
#define EXP_LIMIT 105
// From here on, erf rounds to 1.
#define ERF_LIMIT 4
// Up to here, three floats hold enough of pi to reduce an angle.
#define ANGLE_LIMIT 0x1p17f

#include "math/float_constants.h"
#include "math/families.h"
#include "math/approximate.h"
