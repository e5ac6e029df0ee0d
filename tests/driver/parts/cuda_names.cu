// What kernels get from nvcc and its headers, and not from HIP's.
#include "../../device/parts/expect.h"
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

static_assert(__CUDACC_VER_MAJOR__ == 12, "version checks read this");

struct __device_builtin__ Pair {
  int first, second;
};

__global__ void names(const int *counting) {
  int t = threadIdx.x;
  if (t > 32)
    __trap();
  __nv_bfloat16_raw one = __float2bfloat16(1);
  EXPECT(one.x == 0x3f80 && counting[min(hidden(7), threadIdx.x)] == (t < 7 ? t : 7));
  EXPECT(umin(hidden(-1), 2) == 2 && llmax(hidden(-1), 2) == 2 && ullmax(hidden(-1), 2) == ~0ull);

  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  EXPECT(cg::inclusive_scan(tile, 2) == 2 * (t % 8) + 2 && cg::exclusive_scan(tile, 2) == 2 * (t % 8));

  __shared__ int copy[32];
  cg::memcpy_async(block, copy, counting, sizeof copy);
  cg::wait(block);
  EXPECT(copy[31 - t] == 31 - t);
  Pair pair;
  __pipeline_memcpy_async(&pair, counting + 4, 8, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXPECT(pair.first == 4 && pair.second == 0);
}

void check_names() {
  std::vector<int> counting;
  while (counting.size() < 32)
    counting.push_back(counting.size());
  names<<<1, 32>>>(on_device(counting));
  want_expectations_met();
}
