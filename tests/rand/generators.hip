// The device generators of rocRAND and hipRAND, against known answers and the same code on the host.
// TIMEOUT: 600
#include "../cases/check.h"
#include <array>
#include <cmath>

#define QUALIFIERS __forceinline__ __host__ __device__
#include <hiprand/hiprand_kernel.h>
#include <hiprand/hiprand_mtgp32_host.h>
#include <rocrand/rocrand_mtgp32_11213.h>

constexpr int THREADS = 96, DRAWS = 9;
using Bits = std::array<unsigned long long, DRAWS>;
using Reals = std::array<float, 3>;

template <class Draw, class T> __global__ void each_thread(Draw draw, T *out) { out[threadIdx.x] = draw(threadIdx.x); }

template <class Draw> auto on_device(Draw draw) {
  auto *out = poisoned<decltype(draw(0))>(THREADS);
  each_thread<<<1, THREADS>>>(draw, out);
  return fetch(out, THREADS);
}

// Returns the first thread's numbers.
template <class Draw> Bits same_as_host(Draw draw) {
  auto got = on_device(draw);
  for (int thread = 0; thread < THREADS; thread++)
    WANT(got[thread] == draw(thread));
  return got[0];
}

template <class State> __host__ __device__ Bits take(State state) {
  Bits bits;
  for (auto &value : bits)
    value = rocrand(&state);
  return bits;
}

// Thread 0 has a zero seed and skips nothing. The others jump far ahead.
template <class State> Bits seeded() {
  return same_as_host([](unsigned long long thread) {
    State state;
    rocrand_init(thread * 0x9E3779B97F4A7C15, thread * 1001, thread * 123457, &state);
    return take(state);
  });
}

template <class State> void distributions() {
  auto draw = [](unsigned thread) {
    State state;
    hiprand_init(42, thread, 5, &state);
    return Reals{hiprand_uniform(&state), hiprand_normal(&state), hiprand_log_normal(&state, 0.5f, 0.25f)};
  };
  auto got = on_device(draw);
  for (int thread = 0; thread < THREADS; thread++) {
    Reals want = draw(thread);
    for (size_t i = 0; i < want.size(); i++)
      WANT(std::abs(got[thread][i] - want[i]) < 1e-4f);
  }
}

// With these directions, Sobol's sequence is the Gray code with its bits reversed.
void sobol() {
  auto got = on_device([](unsigned thread) {
    unsigned directions[32];
    for (int bit = 0; bit < 32; bit++)
      directions[bit] = 0x80000000 >> bit;
    rocrand_state_sobol32 state;
    rocrand_init(directions, thread * 1000, &state);
    return take(state);
  });
  for (unsigned thread = 0; thread < THREADS; thread++)
    for (unsigned i = 0, index = thread * 1000; i < DRAWS; i++, index++)
      WANT(got[thread][i] == __builtin_bitreverse32(index ^ index >> 1));
}

__global__ void twist(hiprandStateMtgp32_t *saved, unsigned *out) {
  __shared__ hiprandStateMtgp32_t state;
  hiprand_mtgp32_block_copy(saved, &state);
  for (int i = 0; i < DRAWS; i++)
    out[i * blockDim.x + threadIdx.x] = hiprand(&state);
}

// A whole block shares this generator, which has no host form. Its recurrence is Saito and Matsumoto's.
void mersenne_twister() {
  const auto &p = mtgp32dc_params_fast_11213[0];
  auto *state = poisoned<hiprandStateMtgp32_t>(1);
  WANT(hiprandMakeMTGP32KernelState(state, mtgp32dc_params_fast_11213, nullptr, 1, 7) == HIPRAND_STATUS_SUCCESS);
  auto start = fetch(state, 1)[0].m_state;
  std::vector<unsigned> x(start.status, start.status + MTGP_N);
  auto *out = poisoned<unsigned>(256 * DRAWS);
  twist<<<1, 256>>>(state, out);
  want_each(out, 256 * DRAWS, [&, i = 0](int) mutable {
    unsigned joined = (x[i] & p.mask) ^ x[i + 1];
    unsigned mixed = joined ^ joined << p.sh1 ^ x[i + p.pos] >> p.sh2, temper = x[i++ + p.pos - 1];
    x.push_back(mixed ^ p.tbl[mixed & 15]);
    return x.back() ^ p.tmp_tbl[(temper ^ temper >> 8 ^ temper >> 16 ^ temper >> 24) & 15];
  });
}

int main() {
  // Philox's answer for a zero key and counter comes from Salmon, Moraes, Dror and Shaw's Random123.
  Bits philox = seeded<rocrand_state_philox4x32_10>();
  WANT(philox[0] == 0x6627e8d5 && philox[1] == 0xe169c58d && philox[2] == 0xbc57ac4c && philox[3] == 0x9b00dbd8);
  seeded<rocrand_state_threefry4x32_20>();
  seeded<rocrand_state_threefry2x64_20>();
  seeded<rocrand_state_xorwow>();
  same_as_host([](unsigned thread) { return take(rocrand_state_lfsr113({2 + thread, 8, 16, 128}, thread % 4)); });
  sobol();
  mersenne_twister();
  distributions<hiprandState>();
  distributions<hiprandStatePhilox4_32_10_t>();
  // These scale their output with doubles.
  seeded<rocrand_state_mrg31k3p>();
  seeded<rocrand_state_mrg32k3a>();
  distributions<hiprandStateMRG32k3a>();
}
