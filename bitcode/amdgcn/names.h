// The names by which the device linker finds AMD's built-in functions and instructions.
#pragma once

#include "../primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// The intrinsic llvm.amdgcn.a.b is BUILTIN(a_b). A one-bit argument or result is an int.
#define BUILTIN(name) __rosehip_amdgcn_##name

// These functions are the table of instructions for inline assembly. One's result is the destination, and its
// parameters are the sources; their types say how registers are read. A `bool` is this lane's bit of a mask. An
// instruction that accumulates has its destination as one more parameter.
//
// NAME_carry gives an instruction's second destination, and NAME_clamp an integer result that saturates.
#define INSTRUCTION(name) __rosehip_instruction_##name

// Another mnemonic for an instruction, or the built-in function that is the same.
#define SAME_1(name, Result, A, other)                                                                                 \
  Result name(A a) { return other(a); }
#define SAME_2(name, Result, A, B, other)                                                                              \
  Result name(A a, B b) { return other(a, b); }
#define SAME_3(name, Result, A, B, C, other)                                                                           \
  Result name(A a, B b, C c) { return other(a, b, c); }

#define UNARY(name, Result, A, value)                                                                                  \
  Result INSTRUCTION(name)(A a) { return value; }
#define BINARY(name, T, value)                                                                                         \
  T INSTRUCTION(name)(T a, T b) { return value; }
#define TERNARY(name, T, value)                                                                                        \
  T INSTRUCTION(name)(T a, T b, T c) { return value; }

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define CLAMP(x, low, high) MIN(MAX(x, low), high)
#define UNROLLED _Pragma("unroll")
