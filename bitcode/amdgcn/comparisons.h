// Comparisons, each of which sets this lane's bit of a mask.
#pragma once

#define COMPARISON(name, suffix, T, holds)                                                                             \
  bool INSTRUCTION(v_cmp_##name##_##suffix)(T a, T b) { return holds; }

#define COMPARISONS(suffix, T)                                                                                         \
  COMPARISON(lt, suffix, T, a < b)                                                                                     \
  COMPARISON(le, suffix, T, a <= b)                                                                                    \
  COMPARISON(eq, suffix, T, a == b)                                                                                    \
  COMPARISON(ge, suffix, T, a >= b)                                                                                    \
  COMPARISON(gt, suffix, T, a > b)

#define OF_INTEGERS(suffix, T) COMPARISONS(suffix, T) COMPARISON(ne, suffix, T, a != b)
OF_INTEGERS(i16, short)
OF_INTEGERS(u16, ushort)
OF_INTEGERS(i32, int)
OF_INTEGERS(u32, uint)
OF_INTEGERS(i64, long)
OF_INTEGERS(u64, ulong)

// The mask has a bit for each class, in the order of __builtin_isfpclass.
#define IN_CLASS(bit) (classes & bit && __builtin_isfpclass(x, bit))

#define OF_REALS(suffix, T)                                                                                            \
  COMPARISONS(suffix, T)                                                                                               \
  COMPARISON(lg, suffix, T, a<b || a> b)                                                                               \
  COMPARISON(o, suffix, T, a == a && b == b)                                                                           \
  COMPARISON(u, suffix, T, a != a || b != b)                                                                           \
  COMPARISON(nlt, suffix, T, !(a < b))                                                                                 \
  COMPARISON(nle, suffix, T, !(a <= b))                                                                                \
  COMPARISON(neq, suffix, T, a != b)                                                                                   \
  COMPARISON(nge, suffix, T, !(a >= b))                                                                                \
  COMPARISON(ngt, suffix, T, !(a > b))                                                                                 \
  COMPARISON(nlg, suffix, T, !(a < b || a > b))                                                                        \
  int BUILTIN(class_##suffix)(T x, uint classes) {                                                                     \
    return IN_CLASS(1) | IN_CLASS(2) | IN_CLASS(4) | IN_CLASS(8) | IN_CLASS(16) | IN_CLASS(32) | IN_CLASS(64) |        \
           IN_CLASS(128) | IN_CLASS(256) | IN_CLASS(512);                                                              \
  }                                                                                                                    \
  SAME_2(INSTRUCTION(v_cmp_class_##suffix), bool, T, uint, BUILTIN(class_##suffix))
OF_REALS(f16, half)
OF_REALS(f32, float)
OF_REALS(f64, double)
