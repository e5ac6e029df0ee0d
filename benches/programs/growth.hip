// What jobs of the runtime cost at ten times their size, against their cost at that size.
#include "measure.h"
#include <hip/hip_runtime.h>

__global__ void nothing(int) {}

// Each block points to the one before it.
__global__ void allocate_then_free(int count, int *made) {
  void **last = nullptr;
  for (*made = 0; *made < count; ++*made) {
    void **block = static_cast<void **>(malloc(16));
    if (!block)
      break;
    *block = last;
    last = block;
  }
  while (void **block = last) {
    last = static_cast<void **>(*block);
    free(block);
  }
}

// Its threads keep their arrays across a barrier, which takes scratch memory.
__global__ void keep_arrays(int *out, int index) {
  volatile int own[1024];
  own[index] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = own[index];
}

namespace {

constexpr size_t MIB = 1 << 20;

void grow(const std::string &row, int size, const std::function<double(int)> &cost) {
  if (!wanted("growth/" + row))
    return;
  std::vector<double> small, large;
  for (int round = 0; round < 5; round++) {
    small.push_back(cost(size));
    large.push_back(cost(10 * size));
  }
  report("growth/" + row, {median(large), median(small)});
}

// A chain of kernels, with its clone and its instance.
struct Chain {
  hipGraph_t graph, clone;
  hipGraphExec_t instance;
  std::vector<hipGraphNode_t> nodes;
  int argument = 0;
  void *arguments[1] = {&argument};
  hipKernelNodeParams kernel{};

  explicit Chain(int length) : nodes(length) {
    kernel.func = reinterpret_cast<void *>(nothing);
    kernel.gridDim = kernel.blockDim = dim3(1);
    kernel.kernelParams = arguments;
    HIP(hipGraphCreate(&graph, 0));
    for (int i = 0; i < length; i++)
      HIP(hipGraphAddKernelNode(&nodes[i], graph, i ? &nodes[i - 1] : nullptr, i > 0, &kernel));
    HIP(hipGraphClone(&clone, graph));
    HIP(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  }

  ~Chain() {
    HIP(hipGraphExecDestroy(instance));
    HIP(hipGraphDestroy(clone));
    HIP(hipGraphDestroy(graph));
  }
};

void grow_graph(const std::string &row, void (*call)(Chain &, hipGraphNode_t)) {
  grow(row, 3000, [call](int length) {
    Chain chain(length);
    return seconds([&] {
      for (hipGraphNode_t node : chain.nodes)
        call(chain, node);
    });
  });
}

double device_heap_seconds(int count) {
  int *made;
  HIP(hipHostMalloc(&made, sizeof *made));
  double time = seconds([&] {
    allocate_then_free<<<1, 1>>>(count, made);
    HIP(hipDeviceSynchronize());
  });
  REQUIRE(*made == count);
  HIP(hipHostFree(made));
  return time;
}

double used_bytes() {
  size_t free, total;
  HIP(hipMemGetInfo(&free, &total));
  return total - free;
}

double growing_buffer_bytes(int steps) {
  HIP(hipDeviceReset());
  for (int step = 1; step <= steps; step++) {
    void *buffer;
    HIP(hipMallocAsync(&buffer, 50 * MIB * step / steps, nullptr));
    HIP(hipFreeAsync(buffer, nullptr));
  }
  return used_bytes();
}

double graph_memory_bytes(int allocations) {
  HIP(hipDeviceReset());
  hipStream_t stream;
  hipGraph_t graph;
  HIP(hipStreamCreate(&stream));
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (int i = 0; i < allocations; i++) {
    void *buffer;
    HIP(hipMallocAsync(&buffer, 16 * MIB, stream));
    HIP(hipFreeAsync(buffer, stream));
  }
  HIP(hipStreamEndCapture(stream, &graph));
  double bytes = used_bytes();
  HIP(hipGraphDestroy(graph));
  return bytes;
}

double idle_streams_bytes(int streams) {
  HIP(hipDeviceReset());
  int *out;
  HIP(hipMalloc(&out, 1024 * sizeof *out));
  for (int i = 0; i < streams; i++) {
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    keep_arrays<<<1, 1024, 0, stream>>>(out, i);
    HIP(hipStreamSynchronize(stream));
  }
  return used_bytes();
}

} // namespace

int main(int count, char **arguments) {
  read_arguments(count, arguments);
  grow_graph("set_each_node", [](Chain &chain, hipGraphNode_t node) {
    HIP(hipGraphExecKernelNodeSetParams(chain.instance, node, &chain.kernel));
  });
  grow_graph("find_each_node",
             [](Chain &chain, hipGraphNode_t node) { HIP(hipGraphNodeFindInClone(&node, node, chain.clone)); });
  grow_graph("list_each_nodes_edges", [](Chain &, hipGraphNode_t node) {
    size_t edges;
    HIP(hipGraphNodeGetDependencies(node, nullptr, &edges));
    HIP(hipGraphNodeGetDependentNodes(node, nullptr, &edges));
  });
  grow("device_malloc", 10'000, device_heap_seconds);
  grow("pool_size", 20, growing_buffer_bytes);
  grow("graph_memory_size", 10, graph_memory_bytes);
  grow("idle_streams_size", 5, idle_streams_bytes);
}
