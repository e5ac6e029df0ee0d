/*
 * Built-in functions that gfx906 and gfx1030 have, and that clang leaves out of its list for SPIR-V. No flag can add a
 * feature for the device alone, so each is called from a function that has it.
 */
#pragma once

#ifdef __HIP_DEVICE_COMPILE__
#define __ROSEHIP_WITH(feature, name)                                                                                  \
  template <class... _Arguments>                                                                                       \
  __attribute__((device, target(feature))) inline auto __rosehip_##name(_Arguments... __arguments)                     \
      -> decltype(__builtin_amdgcn_##name(__arguments...)) {                                                           \
    return __builtin_amdgcn_##name(__arguments...);                                                                    \
  }
__ROSEHIP_WITH("lerp-inst", lerp)
__ROSEHIP_WITH("cube-insts", cubeid)
__ROSEHIP_WITH("cube-insts", cubesc)
__ROSEHIP_WITH("cube-insts", cubetc)
__ROSEHIP_WITH("cube-insts", cubema)
__ROSEHIP_WITH("cvt-pknorm-vop2-insts", cvt_pknorm_i16)
__ROSEHIP_WITH("cvt-pknorm-vop2-insts", cvt_pknorm_u16)
__ROSEHIP_WITH("sad-insts", sad_u8)
__ROSEHIP_WITH("sad-insts", sad_hi_u8)
__ROSEHIP_WITH("sad-insts", sad_u16)
__ROSEHIP_WITH("qsad-insts", qsad_pk_u16_u8)
#undef __ROSEHIP_WITH

#define __builtin_amdgcn_lerp(...) __rosehip_lerp(__VA_ARGS__)
#define __builtin_amdgcn_cubeid(...) __rosehip_cubeid(__VA_ARGS__)
#define __builtin_amdgcn_cubesc(...) __rosehip_cubesc(__VA_ARGS__)
#define __builtin_amdgcn_cubetc(...) __rosehip_cubetc(__VA_ARGS__)
#define __builtin_amdgcn_cubema(...) __rosehip_cubema(__VA_ARGS__)
#define __builtin_amdgcn_cvt_pknorm_i16(...) __rosehip_cvt_pknorm_i16(__VA_ARGS__)
#define __builtin_amdgcn_cvt_pknorm_u16(...) __rosehip_cvt_pknorm_u16(__VA_ARGS__)
#define __builtin_amdgcn_sad_u8(...) __rosehip_sad_u8(__VA_ARGS__)
#define __builtin_amdgcn_sad_hi_u8(...) __rosehip_sad_hi_u8(__VA_ARGS__)
#define __builtin_amdgcn_sad_u16(...) __rosehip_sad_u16(__VA_ARGS__)
#define __builtin_amdgcn_qsad_pk_u16_u8(...) __rosehip_qsad_pk_u16_u8(__VA_ARGS__)
#endif
