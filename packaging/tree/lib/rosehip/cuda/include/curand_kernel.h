/* cuRAND's device API, as other names for hipRAND's, which must be on the include path. The sequences are hipRAND's. */
#pragma once

#include <hiprand/hiprand_kernel.h>

#define curand hiprand
#define curand4 hiprand4
#define curandState hiprandState
#define curandState_t hiprandState_t
#define curandStateXORWOW hiprandStateXORWOW
#define curandStateXORWOW_t hiprandStateXORWOW_t
#define curandStateMRG32k3a hiprandStateMRG32k3a
#define curandStateMRG32k3a_t hiprandStateMRG32k3a_t
#define curandStatePhilox4_32_10 hiprandStatePhilox4_32_10
#define curandStatePhilox4_32_10_t hiprandStatePhilox4_32_10_t
#define curand_init hiprand_init
#define curand_uniform hiprand_uniform
#define curand_uniform4 hiprand_uniform4
#define curand_uniform_double hiprand_uniform_double
#define curand_uniform2_double hiprand_uniform2_double
#define curand_normal hiprand_normal
#define curand_normal2 hiprand_normal2
#define curand_normal4 hiprand_normal4
#define curand_normal_double hiprand_normal_double
#define curand_normal2_double hiprand_normal2_double
#define curand_log_normal hiprand_log_normal
#define curand_log_normal_double hiprand_log_normal_double
#define curand_poisson hiprand_poisson
