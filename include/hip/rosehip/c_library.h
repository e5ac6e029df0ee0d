// The parts of the C library that device code may call. They come before the standard headers, whose
// using-declarations then make std::printf, std::memcpy and the like callable too.
#pragma once

#ifdef __ROSEHIP_BUFFERED_PRINTF__
#define __ROSEHIP_PRINTF __asm__("__rosehip_buffered_printf")
#else
#define __ROSEHIP_PRINTF __asm__("printf")
#endif

// clang would turn the built-in function into calls of AMD's library.
#ifdef __HIP_DEVICE_COMPILE__
__attribute__((host, device, format(printf, 1, 2))) int __rosehip_builtin_printf(const char *, ...) __ROSEHIP_PRINTF;
#define __builtin_printf __rosehip_builtin_printf
#endif

extern "C" {
__attribute__((device, format(printf, 1, 2))) int printf(const char *, ...) __ROSEHIP_PRINTF;
__attribute__((device, format(printf, 1, 2))) int __rosehip_eprintf(const char *, ...);
__attribute__((device, noreturn)) void __rosehip_assert_failed(void);

// What glibc's assert macro calls.
__attribute__((device, noreturn)) inline void __assert_fail(const char *__assertion, const char *__file,
                                                            unsigned __line, const char *__function) {
  __rosehip_eprintf("%s:%u: %s: Device-side assertion `%s' failed.\n", __file, __line, __function, __assertion);
  __rosehip_assert_failed();
}
}

__attribute__((device, noreturn, always_inline)) inline void abort() { __builtin_trap(); }

__attribute__((device, always_inline)) inline void *memcpy(void *__to, const void *__from, __SIZE_TYPE__ __size) {
  return __builtin_memcpy(__to, __from, __size);
}

__attribute__((device, always_inline)) inline void *memset(void *__to, int __byte, __SIZE_TYPE__ __size) {
  return __builtin_memset(__to, __byte, __size);
}
