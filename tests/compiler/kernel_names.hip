// A kernel may have any name, though its entry point carries that name to the driver.
// FORMS: native portable
#include "../cases/check.h"
#include <utility>

extern "C" __global__ void kernel(int *out) { out[threadIdx.x] = 1; }
extern "C" __global__ void barrier(int *out) {
  __syncthreads();
  out[threadIdx.x] = 2;
}
extern "C" __global__ void get_local_id(int *out) { out[threadIdx.x] = 3; }
extern "C" __global__ void dot(int *out) { out[threadIdx.x] = 4; }
__global__ void größe(int *out) { out[threadIdx.x] = 5; }
// OpenCL C has a function of this mangled name.
__global__ void get_group_id(unsigned out) {}
template <class Numbers> __global__ void long_name(int *out) { out[threadIdx.x] = Numbers::size(); }

// The first two instances have the same code, and so share a build.
template <class T> __global__ void size_of(int *out) { out[threadIdx.x] = sizeof(T); }

int main() {
  int *sizes = poisoned<int>(3);
  size_of<float><<<1, 1>>>(sizes), size_of<int><<<1, 1>>>(sizes + 1), size_of<char><<<1, 1>>>(sizes + 2);
  WANT(fetch(sizes, 3) == (std::vector<int>{4, 4, 1}));

  int *out = poisoned<int>(64);
  const std::pair<void (*)(int *), int> all[] = {
      {kernel, 1},
      {barrier, 2},
      {get_local_id, 3},
      {dot, 4},
      {größe, 5},
      {long_name<std::make_index_sequence<40>>, 40},
      {long_name<std::make_index_sequence<160>>, 160},
      {long_name<std::make_index_sequence<2000>>, 2000},
  };
  get_group_id<<<2, 64>>>(0);
  for (auto [function, value] : all) {
    function<<<1, 64>>>(out);
    want_each(out, 64, [value = value](int) { return value; });
  }
}
