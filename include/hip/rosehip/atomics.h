// Atomic functions. Each is relaxed and returns the old value. The plain form is atomic across the device, _block
// within the block, and _system with the host and other devices too.
//
// They are templates so that a program's own function, written for a release of HIP that lacked one, is chosen instead.
#pragma once

#include <hip/rosehip/traits.h>

#define __ROSEHIP_ATOMIC template <int = 0> __ROSEHIP_DEVICE__

#define __ROSEHIP_SCOPES(define, ...)                                                                                  \
  define(, __HIP_MEMORY_SCOPE_AGENT, __VA_ARGS__) define(_block, __HIP_MEMORY_SCOPE_WORKGROUP, __VA_ARGS__)            \
      define(_system, __HIP_MEMORY_SCOPE_SYSTEM, __VA_ARGS__)

#define __ROSEHIP_UPDATE(suffix, scope, name, operation, T)                                                            \
  __ROSEHIP_ATOMIC T name##suffix(T *address, T value) {                                                               \
    return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, scope);                                          \
  }

#define __ROSEHIP_SWAP(suffix, scope, T)                                                                               \
  __ROSEHIP_ATOMIC T atomicCAS##suffix(T *address, T expected, T value) {                                              \
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope);        \
    return expected;                                                                                                   \
  }

#define __ROSEHIP_NUMBER(T)                                                                                            \
  __ROSEHIP_SCOPES(__ROSEHIP_SWAP, T)                                                                                  \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicExch, exchange, T)                                                          \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicAdd, fetch_add, T)                                                          \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicSub, fetch_sub, T)                                                          \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicMin, fetch_min, T)                                                          \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicMax, fetch_max, T)

#define __ROSEHIP_INTEGER(T)                                                                                           \
  __ROSEHIP_NUMBER(T)                                                                                                  \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicAnd, fetch_and, T)                                                          \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicOr, fetch_or, T)                                                            \
  __ROSEHIP_SCOPES(__ROSEHIP_UPDATE, atomicXor, fetch_xor, T)

// AMD's safe and unsafe forms choose between a loop and an instruction that fails on some memory. Here both are right.
#define __ROSEHIP_FLOAT(T)                                                                                             \
  __ROSEHIP_NUMBER(T)                                                                                                  \
  __ROSEHIP_UPDATE(, __HIP_MEMORY_SCOPE_AGENT, safeAtomicAdd, fetch_add, T)                                            \
  __ROSEHIP_UPDATE(, __HIP_MEMORY_SCOPE_AGENT, safeAtomicMin, fetch_min, T)                                            \
  __ROSEHIP_UPDATE(, __HIP_MEMORY_SCOPE_AGENT, safeAtomicMax, fetch_max, T)                                            \
  __ROSEHIP_UPDATE(, __HIP_MEMORY_SCOPE_AGENT, unsafeAtomicAdd, fetch_add, T)                                          \
  __ROSEHIP_UPDATE(, __HIP_MEMORY_SCOPE_AGENT, unsafeAtomicMin, fetch_min, T)                                          \
  __ROSEHIP_UPDATE(, __HIP_MEMORY_SCOPE_AGENT, unsafeAtomicMax, fetch_max, T)

__ROSEHIP_INTEGER(int)
__ROSEHIP_INTEGER(unsigned)
__ROSEHIP_INTEGER(long)
__ROSEHIP_INTEGER(unsigned long)
__ROSEHIP_INTEGER(long long)
__ROSEHIP_INTEGER(unsigned long long)
__ROSEHIP_FLOAT(float)
__ROSEHIP_FLOAT(double)
__ROSEHIP_SCOPES(__ROSEHIP_SWAP, unsigned short)

__ROSEHIP_ATOMIC void atomicAddNoRet(float *address, float value) { atomicAdd(address, value); }

// These count round the range from zero to `limit`.
#define __ROSEHIP_WRAPPING(suffix, scope)                                                                              \
  __ROSEHIP_ATOMIC unsigned atomicInc##suffix(unsigned *address, unsigned limit) {                                     \
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, scope);                                     \
  }                                                                                                                    \
  __ROSEHIP_ATOMIC unsigned atomicDec##suffix(unsigned *address, unsigned limit) {                                     \
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, scope);                                     \
  }
__ROSEHIP_WRAPPING(, "agent")
__ROSEHIP_WRAPPING(_block, "workgroup")
__ROSEHIP_WRAPPING(_system, "")

#undef __ROSEHIP_WRAPPING
#undef __ROSEHIP_FLOAT
#undef __ROSEHIP_INTEGER
#undef __ROSEHIP_NUMBER
#undef __ROSEHIP_SWAP
#undef __ROSEHIP_UPDATE
#undef __ROSEHIP_SCOPES
#undef __ROSEHIP_ATOMIC
