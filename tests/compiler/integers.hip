// Integers of odd widths and of 128 bits, and LLVM's integer intrinsics, give on the device what they give on the host.
// FORMS: native portable
#include "../cases/check.h"

using u64 = unsigned long long;
using u128 = unsigned __int128;

struct Results {
  u64 values[160];
  int count = 0;
  __host__ __device__ void add(u64 value) { values[count++] = value; }
  __host__ __device__ void add_wide(u128 value) { add(value), add(value >> 64); }
};

template <int N> __host__ __device__ void of_width(Results &out, u128 a, u128 b) {
  using U = unsigned _BitInt(N);
  using S = _BitInt(N);
  U x = a, y = b;
  S p = x, q = y;
  unsigned count = unsigned(b) % N;
  u128 mixed = U(x + y) ^ u128(U(x - y)) * 3 ^ u128(U(x * y)) * 5;
  out.add_wide(mixed);
  out.add_wide(u128(U(x << count)) ^ u128(x >> count) * 3 ^ u128(__int128(p >> count)) * 5);
  out.add_wide(y ? u128(x / y) ^ u128(x % y) * 3 : 0);
  out.add_wide(q != 0 && q != -1 ? u128(__int128(p / q)) ^ u128(__int128(p % q)) * 3 : 0);
  out.add_wide(u128(__int128(p / S(4))) ^ u128(__int128(p % S(-8))) * 3);
  out.add((x < y) | (p < q) << 1 | (x == y) << 2 | (p >= q) << 3 | __builtin_popcountg(x) << 8 |
          __builtin_clzg(x, N) << 16 | __builtin_ctzg(x, N) << 24);
}

template <class T> __host__ __device__ u64 checked(T x, T y) {
  T sum, difference, product;
  u64 flags = __builtin_add_overflow(x, y, &sum) | __builtin_sub_overflow(x, y, &difference) << 1 |
              __builtin_mul_overflow(x, y, &product) << 2;
  u64 saturated = u64(__builtin_elementwise_add_sat(x, y)) * 7 + u64(__builtin_elementwise_sub_sat(x, y)) * 11;
  return flags ^ (u64(sum) + u64(difference) * 3 + u64(product) * 5 + saturated) << 3;
}

struct Packed {
  u64 a : 24, b : 33;
  long long c : 7;
  unsigned char bytes[3];
} __attribute__((packed));

__host__ __device__ void compute(Results &out, u128 a, u128 b) {
  out.count = 0;
  of_width<5>(out, a, b), of_width<24>(out, a, b), of_width<33>(out, a, b), of_width<56>(out, a, b);
  of_width<65>(out, a, b), of_width<128>(out, a, b);
  out.add(checked<int>(a, b)), out.add(checked<unsigned>(a, b));
  out.add(checked<long long>(a, b)), out.add(checked<u64>(a, b));
  out.add(__builtin_bswap16(a)), out.add(__builtin_bswap32(a)), out.add(__builtin_bswap64(a));
  out.add(__builtin_bitreverse8(a)), out.add(__builtin_bitreverse32(a)), out.add(__builtin_bitreverse64(a));
  out.add(__builtin_rotateleft32(a, b)), out.add(__builtin_rotateright64(a, b));
  out.add_wide(__int128(float(__int128(a) >> 2)));
  Packed packed{u64(a), u64(b), (long long)a, {}};
  packed.b += packed.a * packed.c;
  out.add(packed.a), out.add(packed.b), out.add(packed.c);
  switch (a & 15) {
  case 1:
  case 6:
  case 11:
    return out.add(1);
  case 8:
    return out.add(u64(b));
  case 15:
    out.add(2);
  }
}

__global__ void run(Results *out, const u128 *inputs, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  compute(out[i], inputs[i / n], inputs[i % n]);
}

__global__ void through_double(u128 *values) { values[threadIdx.x] = double(values[threadIdx.x] >> 1); }

int main() {
  std::vector<u128> inputs{0, 1, 8, 15, ~u128(0), u128(1) << 127, u128(1) << 64, u128(1) << 63, 1u << 31, 1 << 23};
  for (u128 seed = 7; inputs.size() < 32;)
    seed = seed * (u128(0x2360ed051fc65da4) << 64 | 0x4385df649fccf645) + 1, inputs.push_back(seed >> seed % 97);
  int n = inputs.size();
  u128 *device_inputs = poisoned<u128>(n);
  HIP(hipMemcpy(device_inputs, inputs.data(), n * sizeof(u128), hipMemcpyHostToDevice));
  Results *out = poisoned<Results>(n * n);
  run<<<n, n>>>(out, device_inputs, n);
  auto got = fetch(out, n * n);
  for (int i = 0; i < n * n; i++) {
    Results want;
    compute(want, inputs[i / n], inputs[i % n]);
    WANT(got[i].count == want.count);
    for (int at = 0; at < want.count; at++)
      if (got[i].values[at] != want.values[at]) {
        std::printf("FAIL inputs %d and %d, result %d: got %llx, want %llx\n", i / n, i % n, at, got[i].values[at],
                    want.values[at]);
        return 1;
      }
  }
  through_double<<<1, n>>>(device_inputs);
  want_each(device_inputs, n, [&](int i) { return double(inputs[i] >> 1); });
}
