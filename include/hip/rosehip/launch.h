// The macros that launch kernels and name their symbols.
#pragma once

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(name) name
#endif
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

// The outer macro lets an argument that is itself a macro expand to several.
#define hipLaunchKernelGGL(kernel, ...) hipLaunchKernelGGLInternal((kernel), __VA_ARGS__)
#define hipLaunchKernelGGLInternal(kernel, blocks, threads, shared_bytes, stream, ...)                                 \
  do {                                                                                                                 \
    kernel<<<(blocks), (threads), (shared_bytes), (stream)>>>(__VA_ARGS__);                                            \
  } while (0)
