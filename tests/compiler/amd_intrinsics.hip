// AMD's cross-lane intrinsics, as its instruction set manuals define them, on a warp with one lane idle; those
// that tell which memory a pointer is in; and the arithmetic that has no name in C.
#include "../device/parts/expect.h"
#include <hip/amd_detail/amd_hip_unsafe_atomics.h>

constexpr int IDLE = 21, OLD = -1, ROWS = 13;

__global__ void run(int *out) {
  int lane = threadIdx.x, value = 100 + lane;
  if (lane == IDLE)
    return;
  int results[ROWS] = {
      __builtin_amdgcn_update_dpp(OLD, value, 0x1b, 0xf, 0xf, false),
      __builtin_amdgcn_update_dpp(OLD, value, 0x112, 0xf, 0xf, false),
      __builtin_amdgcn_update_dpp(OLD, value, 0x101, 0xf, 0x5, true),
      __builtin_amdgcn_update_dpp(OLD, value, 0x142, 0xa, 0xf, false),
      __builtin_amdgcn_ds_swizzle(value, 0x1f | 5 << 10),
      __builtin_amdgcn_ds_bpermute(4 * (lane * lane), value),
      __builtin_amdgcn_ds_permute(4 * (lane / 2), value),
      int(__builtin_amdgcn_readlane(value, 9)),
      lane > 4 ? int(__builtin_amdgcn_readfirstlane(value)) : 0,
      int(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(0x55555555, 7))),
      int(__builtin_amdgcn_sicmp(lane - 8, 2, 41)),
      int(__builtin_amdgcn_permlane16(OLD, value, 0x89abcdef, 0x01234567, false, true)),
      int(__builtin_amdgcn_permlanex16(OLD, value, 0x76543210, 0xfedcba98, false, false)),
  };
  for (int row = 0; row < ROWS; row++)
    out[row * 32 + lane] = results[row];
}

__global__ void spaces(int *out) {
  __shared__ int shared[4];
  extern __shared__ int dynamic[];
  int local[4], t = threadIdx.x, *places[] = {out + t, shared + t % 4, local + t % 4, dynamic + t};
  auto space = [](const int *place) {
    return __builtin_amdgcn_is_shared(place) + 2 * __builtin_amdgcn_is_private(place);
  };
  out[t] = 1000 * space(places[t % 4]) + 100 * space(out) + 10 * space(shared) + space(local);
}

__global__ void arithmetic() {
  int lane = threadIdx.x;
  EXPECT(__builtin_amdgcn_sdot4(hidden(0x80ff0201), 0x7ffe0304, 5, false) == 17 - 128 * 127);
  EXPECT(__builtin_amdgcn_udot8(hidden(0xf0000002), 0x30000007, ~0u - 3, true) == ~0u);
  EXPECT(__builtin_amdgcn_lerp(hidden(0x0101ff00), 0x0202ff01, 0x00010000) == 0x0102ff00);
  EXPECT(__builtin_amdgcn_fmed3f(hidden(3.f), -1, 2) == 2 && __builtin_amdgcn_fractf(hidden(-2.25f)) == .75f);
  EXPECT(__builtin_amdgcn_frexp_mantf(hidden(-6.f)) == -.75f && __builtin_amdgcn_frexp_expf(hidden(-6.f)) == 3);
  EXPECT(__builtin_amdgcn_classf(hidden(-INFINITY), 4) && !__builtin_amdgcn_classf(hidden(-0.f), 64));
  EXPECT(__builtin_amdgcn_cubeid(hidden(1.f), -3, 2) == 3 && __builtin_amdgcn_cubema(hidden(1.f), -3, 2) == -6);
  EXPECT(__builtin_amdgcn_workgroup_size_x() == 32 && __builtin_amdgcn_grid_size_y() == 3);
  EXPECT(__builtin_amdgcn_inverse_ballot_w32(6) == (lane == 1 || lane == 2));
  if (lane % 2)
    EXPECT(__builtin_amdgcn_wave_reduce_add_u32(lane, 0) == 256 && __ockl_activelane_u32() == lane / 2);
}

__global__ void buffers_and_counters(unsigned *words) {
  unsigned lane = threadIdx.x;
  __amdgpu_buffer_rsrc_t five = __builtin_amdgcn_make_buffer_rsrc(words, 0, 20, 0x31014000);
  __builtin_amdgcn_raw_buffer_store_b32(lane + 1, five, 4 * lane, 0, 0);
  auto three = __builtin_amdgcn_raw_buffer_load_b96(five, 12, 0, 0);
  EXPECT(three.x == 4 && three.y == 5 && three.z == 0 && words[5] == 0xA5A5A5A5);
  EXPECT(__builtin_amdgcn_raw_buffer_load_b8(five, 4, 4, 0) == 3 &&
         !__builtin_amdgcn_raw_buffer_load_b16(five, -2, 0, 0));

  __shared__ int count;
  count = 10;
  if (lane % 4 == 1)
    EXPECT(__builtin_amdgcn_ds_append((__attribute__((address_space(3))) int *)&count) == 10 && count == 18);
}

int main() {
  buffers_and_counters<<<1, 32>>>(poisoned<unsigned>(32));
  arithmetic<<<dim3(1, 3), 32>>>();
  want_expectations_met();

  int *out = poisoned<int>(ROWS * 32);
  spaces<<<1, 32, 32 * sizeof(int)>>>(out);
  want_each(out, 32, [](int t) { return 1000 * (t % 4 == 3 ? 1 : t % 4) + 12; });

  out = poisoned<int>(ROWS * 32);
  run<<<1, 32>>>(out);
  want_each(out, ROWS * 32, [](int i) {
    int lane = i % 32, column = lane % 16;
    auto from = [](int source, int otherwise) { return source == IDLE ? otherwise : 100 + source; };
    int results[ROWS] = {
        from(lane ^ 3, OLD),
        column < 2 ? OLD : from(lane - 2, OLD),
        lane / 4 % 2 ? OLD : from(lane + 1, 0),
        lane < 16 ? OLD : 115,
        from(lane ^ 5, 0),
        from(lane * lane % 32, 0),
        lane < 16 ? from(2 * lane + 1, 100 + 2 * lane) : 0,
        109,
        lane > 4 ? 105 : 0,
        7 + (lane + 1) / 2,
        0x7ff,
        from(lane ^ 15, 0),
        from(lane ^ 16, OLD),
    };
    return lane == IDLE ? int(0xA5A5A5A5) : results[i / 32];
  });
}
