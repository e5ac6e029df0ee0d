/* The headers that a host compiler may see, as C and as C++. The vector types must lie as they do on the device. */
#include <hip/hip_runtime.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>
#ifdef __cplusplus
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp8.h>
#endif

static_assert(sizeof(float3) == 12 && __alignof__(float3) == 4, "a vector of three is packed");
static_assert(__alignof__(char2) == 2 && __alignof__(int4) == 16 && __alignof__(double4) == 32, "others are aligned");

__host__ __device__ float imaginary_part_of_square(hipComplex z) { return hipCimagf(hipCmulf(z, z)); }
