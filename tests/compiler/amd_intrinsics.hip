// AMD's cross-lane intrinsics, as its instruction set manuals define them, on a warp with one lane idle; and those
// that tell which memory a pointer is in.
#include "../cases/check.h"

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

int main() {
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
