/*
 * AMD's raw buffers: an address and a size, past which a load gives zero and a store does nothing. clang crashes on its
 * own type for them when it targets SPIR-V, so these take the built-in functions' names.
 */
#pragma once

struct __rosehip_buffer {
  char *__base;
  unsigned __bytes;

  /* The hardware checks each word by itself, and leaves the scalar offset out of the check. */
  template <class _Part>
  __attribute__((device)) volatile _Part *__find(unsigned __offset, unsigned __scalar, unsigned __index) const {
    unsigned long __at = __offset + __index * sizeof(_Part);
    return __at + sizeof(_Part) <= __bytes ? reinterpret_cast<_Part *>(__base + __at + __scalar) : nullptr;
  }
};

__attribute__((device)) inline __rosehip_buffer __rosehip_make_buffer(const volatile void *__base, short __stride,
                                                                      long __bytes, int) {
  if (__stride) {
    printf("rosehip: a buffer resource with a stride is not supported\n");
    __builtin_trap();
  }
  return {(char *)__base, unsigned(__bytes)};
}

#define __ROSEHIP_BUFFER_ACCESS(bits, Part, count)                                                                     \
  typedef Part __rosehip_b##bits __ROSEHIP_PARTS_##count;                                                              \
  __attribute__((device)) inline __rosehip_b##bits __rosehip_load_b##bits(__rosehip_buffer __buffer, int __offset,     \
                                                                          int __scalar, int) {                         \
    __rosehip_b##bits __value = 0;                                                                                     \
    for (unsigned __index = 0; __index < count; __index++)                                                             \
      if (volatile Part *__part = __buffer.__find<Part>(__offset, __scalar, __index))                                  \
        reinterpret_cast<Part *>(&__value)[__index] = *__part;                                                         \
    return __value;                                                                                                    \
  }                                                                                                                    \
  __attribute__((device)) inline void __rosehip_store_b##bits(__rosehip_b##bits __value, __rosehip_buffer __buffer,    \
                                                              int __offset, int __scalar, int) {                       \
    for (unsigned __index = 0; __index < count; __index++)                                                             \
      if (volatile Part *__part = __buffer.__find<Part>(__offset, __scalar, __index))                                  \
        *__part = reinterpret_cast<Part *>(&__value)[__index];                                                         \
  }
#define __ROSEHIP_PARTS_1
#define __ROSEHIP_PARTS_2 __attribute__((ext_vector_type(2)))
#define __ROSEHIP_PARTS_3 __attribute__((ext_vector_type(3)))
#define __ROSEHIP_PARTS_4 __attribute__((ext_vector_type(4)))
__ROSEHIP_BUFFER_ACCESS(8, unsigned char, 1)
__ROSEHIP_BUFFER_ACCESS(16, unsigned short, 1)
__ROSEHIP_BUFFER_ACCESS(32, unsigned, 1)
__ROSEHIP_BUFFER_ACCESS(64, unsigned, 2)
__ROSEHIP_BUFFER_ACCESS(96, unsigned, 3)
__ROSEHIP_BUFFER_ACCESS(128, unsigned, 4)

#define __amdgpu_buffer_rsrc_t __rosehip_buffer
#define __builtin_amdgcn_make_buffer_rsrc(...) __rosehip_make_buffer(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_load_b8(...) __rosehip_load_b8(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_load_b16(...) __rosehip_load_b16(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_load_b32(...) __rosehip_load_b32(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_load_b64(...) __rosehip_load_b64(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_load_b96(...) __rosehip_load_b96(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_load_b128(...) __rosehip_load_b128(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_store_b8(...) __rosehip_store_b8(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_store_b16(...) __rosehip_store_b16(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_store_b32(...) __rosehip_store_b32(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_store_b64(...) __rosehip_store_b64(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_store_b96(...) __rosehip_store_b96(__VA_ARGS__)
#define __builtin_amdgcn_raw_buffer_store_b128(...) __rosehip_store_b128(__VA_ARGS__)
