// What __expf, __sinf and the other fast float intrinsics call. On AMD hardware each is one instruction.
#pragma once

float __rosehip_amdgcn_exp2_f32(float x) { return OCML(exp2)(x); }
float __rosehip_amdgcn_log_f32(float x) { return OCML(log2)(x); }
float __rosehip_amdgcn_rcp_f32(float x) { return 1 / x; }
float __rosehip_amdgcn_rsq_f32(float x) { return OCML(rsqrt)(x); }
float __rosehip_amdgcn_sqrt_f32(float x) { return SQRT(x); }

float OCML(native_exp)(float x) { return OCML(exp)(x); }
float OCML(native_exp10)(float x) { return OCML(exp10)(x); }
float OCML(native_log2)(float x) { return OCML(log2)(x); }
float OCML(native_log10)(float x) { return OCML(log10)(x); }
float OCML(native_log)(float x) { return OCML(log)(x); }
float OCML(native_sqrt)(float x) { return SQRT(x); }

// For at most a quarter turn either way. Rounding must not carry the result past 1, or sqrt(1 - s * s) is NaN.
HELPER float sine_of_turns(float turns) { return clamp_magnitude(turns * POLYNOMIAL(turns * turns, TURN_TERMS), 1); }

// Within half a turn either way. The error grows with the angle, as the hardware's does.
HELPER float in_turns(float x) {
  float turns = x * R(M_1_PI / 2);
  return turns - __builtin_elementwise_roundeven(turns);
}

float OCML(native_sin)(float x) {
  float turns = in_turns(x);
  return sine_of_turns(pick(ABS(turns) > 0.25f, COPYSIGN(0.5f, turns) - turns, turns));
}

float OCML(native_cos)(float x) { return sine_of_turns(0.25f - ABS(in_turns(x))); }

// The hardware's own angles are in turns.
float __rosehip_amdgcn_sin_f32(float turns) { return OCML(sinpi)(2 * turns); }
float __rosehip_amdgcn_cos_f32(float turns) { return OCML(cospi)(2 * turns); }
