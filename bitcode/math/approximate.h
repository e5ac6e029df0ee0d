// What __expf, __sinf and the other fast float intrinsics call. On AMD hardware each is one instruction.
#pragma once

float __rosehip_amdgcn_exp2_f32(float x) { return OCML(exp2)(x); }
float __rosehip_amdgcn_log_f32(float x) { return OCML(log2)(x); }
float __rosehip_amdgcn_rcp_f32(float x) { return 1 / x; }
float __rosehip_amdgcn_rsq_f32(float x) { return OCML(rsqrt)(x); }
float __rosehip_amdgcn_sqrt_f32(float x) { return SQRT(x); }

float OCML(native_exp)(float x) { return OCML(exp)(x); }
float OCML(native_log)(float x) { return OCML(log)(x); }
float OCML(native_sqrt)(float x) { return SQRT(x); }

// The error grows with the angle, as the hardware's does, but the result stays between -1 and 1.
HELPER float approximate_sine(float x, int more_quarters) {
  float turns = x * R(M_1_PI / 2), rest = turns - __builtin_elementwise_roundeven(turns);
  Nearest n = nearest_integer(rest, 4);
  return sine((Angle){single(FMA(n.value, -0.25f, rest) * (2 * PI.high)), n.integer}, more_quarters);
}

float OCML(native_sin)(float x) { return approximate_sine(x, 0); }
float OCML(native_cos)(float x) { return approximate_sine(x, 1); }
