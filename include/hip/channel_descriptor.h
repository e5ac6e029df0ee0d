/* Describes the texels of an array or texture. */
#pragma once

#include <hip/driver_types.h>
#include <hip/hip_common.h>
#include <hip/hip_vector_types.h>

#ifdef __cplusplus
extern "C"
#endif
    HIP_PUBLIC_API hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind);

#ifdef __cplusplus

namespace __rosehip {

template <class T> struct texel {
  using channel = T;
  static constexpr int channels = 1;
};
template <class T, unsigned _Rank> struct texel<HIP_vector_type<T, _Rank>> {
  using channel = T;
  static constexpr int channels = _Rank;
};

template <class T> constexpr hipChannelFormatKind channel_kind(const T *) { return hipChannelFormatKindNone; }
constexpr hipChannelFormatKind channel_kind(const char *) { return hipChannelFormatKindSigned; }
constexpr hipChannelFormatKind channel_kind(const signed char *) { return hipChannelFormatKindSigned; }
constexpr hipChannelFormatKind channel_kind(const short *) { return hipChannelFormatKindSigned; }
constexpr hipChannelFormatKind channel_kind(const int *) { return hipChannelFormatKindSigned; }
constexpr hipChannelFormatKind channel_kind(const unsigned char *) { return hipChannelFormatKindUnsigned; }
constexpr hipChannelFormatKind channel_kind(const unsigned short *) { return hipChannelFormatKindUnsigned; }
constexpr hipChannelFormatKind channel_kind(const unsigned *) { return hipChannelFormatKindUnsigned; }
constexpr hipChannelFormatKind channel_kind(const float *) { return hipChannelFormatKindFloat; }

inline hipChannelFormatDesc channel_format(int channels, int bits, hipChannelFormatKind kind) {
  return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0, kind};
}

} // namespace __rosehip

template <class T> inline hipChannelFormatDesc hipCreateChannelDesc() {
  using Channel = typename __rosehip::texel<T>::channel;
  hipChannelFormatKind kind = __rosehip::channel_kind(static_cast<const Channel *>(nullptr));
  int bits = kind == hipChannelFormatKindNone ? 0 : 8 * sizeof(Channel);
  return __rosehip::channel_format(__rosehip::texel<T>::channels, bits, kind);
}

inline hipChannelFormatDesc hipCreateChannelDescHalf() {
  return __rosehip::channel_format(1, 16, hipChannelFormatKindFloat);
}
inline hipChannelFormatDesc hipCreateChannelDescHalf1() { return hipCreateChannelDescHalf(); }
inline hipChannelFormatDesc hipCreateChannelDescHalf2() {
  return __rosehip::channel_format(2, 16, hipChannelFormatKindFloat);
}
inline hipChannelFormatDesc hipCreateChannelDescHalf4() {
  return __rosehip::channel_format(4, 16, hipChannelFormatKindFloat);
}

#endif
