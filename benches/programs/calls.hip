// The cost of each call against the least that raw OpenCL needs to do the same, and memory over a million launches.
#include "opencl.h"
#include <hip/hip_runtime.h>

// The kernel loads a pointer, so a runtime cannot tell from its arguments which allocations it touches.
__global__ void bump(int **where, int step) { **where += step; }
const char *const BUMP = "kernel void bump(global int *global *where, int step) { **where += step; }";

namespace {

constexpr int CALLS = 2000, ROUNDS = 15, GRAPH_NODES = 100;

// Reports the time of one call. Each side ends its round with its own `finish`.
void race(const std::string &row, const OpenCl &cl, const Work &rosehip, const Work &baseline, int calls = CALLS) {
  if (!wanted(row))
    return;
  auto round = [calls](const Work &call, const Work &finish) -> Work {
    return [=] {
      for (int i = 0; i < calls; i++)
        call();
      finish();
    };
  };
  Work ours = round(rosehip, [] { HIP(hipDeviceSynchronize()); }),
       theirs = round(baseline, [&] { CL(clFinish(cl.queue)); });
  ours(), theirs();
  Times times = compare(ROUNDS, ours, theirs);
  std::string spread = ", \"spread\": [" + std::to_string(times.low) + ", " + std::to_string(times.high) + "]";
  report(row, {times.rosehip / calls, times.baseline / calls}, spread);
}

// A counter behind a pointer in the same allocation, and what the launches should have added to it.
struct Counter {
  struct Cell {
    int *pointer, value;
  } *cell;
  int steps = 0;
};

void race_launches(const OpenCl &cl) {
  Counter ours, theirs;
  HIP(hipMalloc(&ours.cell, sizeof *ours.cell));
  Counter::Cell cell{&ours.cell->value, 0};
  HIP(hipMemcpy(ours.cell, &cell, sizeof cell, hipMemcpyHostToDevice));
  Work launch = [&] { bump<<<1, 1>>>(&ours.cell->pointer, 1), ours.steps++; };

  REQUIRE(theirs.cell = static_cast<Counter::Cell *>(clSVMAlloc(cl.context, CL_MEM_READ_WRITE, sizeof cell, 0)));
  cell = {&theirs.cell->value, 0};
  CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, theirs.cell, &cell, sizeof cell, 0, nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(cl.compile(BUMP), "bump", nullptr);
  auto raw_step = [&](int step) {
    const size_t one = 1;
    CL(clSetKernelArgSVMPointer(kernel, 0, theirs.cell));
    CL(clSetKernelArg(kernel, 1, sizeof step, &step));
    CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    theirs.steps += step;
  };
  Work raw_launch = [&] { raw_step(1); };

  Work launch_and_wait = [&] {
    launch();
    HIP(hipDeviceSynchronize());
  };
  Work raw_launch_and_wait = [&] {
    raw_launch();
    CL(clFinish(cl.queue));
  };
  race("calls/launch", cl, launch, raw_launch);
  race("calls/launch_and_synchronise", cl, launch_and_wait, raw_launch_and_wait);

  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  HIP(hipStreamCreate(&stream));
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (int node = 0; node < GRAPH_NODES; node++)
    bump<<<1, 1, 0, stream>>>(&ours.cell->pointer, 1 + node % 2);
  HIP(hipStreamEndCapture(stream, &graph));
  HIP(hipStreamDestroy(stream));
  HIP(hipGraphInstantiateWithFlags(&executable, graph, 0));
  Work replay = [&] {
    HIP(hipGraphLaunch(executable, nullptr));
    ours.steps += GRAPH_NODES / 2 * 3;
  };
  Work raw_replay = [&] {
    for (int node = 0; node < GRAPH_NODES; node++)
      raw_step(1 + node % 2);
  };
  race("calls/graph_of_100_kernels", cl, replay, raw_replay, CALLS / GRAPH_NODES);

  if (wanted("memory/after_a_million_launches")) {
    auto resident_after = [&](int thousands) {
      for (int i = 1; i <= thousands * 1000; i++)
        i % 1000 ? launch() : launch_and_wait();
      return memory_bytes("VmRSS");
    };
    double before = resident_after(50);
    report("memory/after_a_million_launches", {resident_after(1000), before});
  }

  if (wanted("calls/crowded_launch") || wanted("calls/crowded_launch_and_synchronise")) {
    std::vector<void *> crowd(100'000);
    for (void *&allocation : crowd)
      HIP(hipMalloc(&allocation, 64));
    race("calls/crowded_launch", cl, launch, raw_launch);
    race("calls/crowded_launch_and_synchronise", cl, launch_and_wait, raw_launch_and_wait);
  }

  HIP(hipGetLastError());
  HIP(hipMemcpy(&cell, ours.cell, sizeof cell, hipMemcpyDeviceToHost));
  REQUIRE(cell.value == ours.steps);
  CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, &cell, theirs.cell, sizeof cell, 0, nullptr, nullptr));
  REQUIRE(cell.value == theirs.steps);
}

void race_memory(const OpenCl &cl) {
  Work allocate = [] {
    void *memory;
    HIP(hipMalloc(&memory, 4096));
    HIP(hipFree(memory));
  };
  Work raw_allocate = [&] {
    void *memory = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 4096, 0);
    REQUIRE(memory);
    clSVMFree(cl.context, memory);
  };
  race("calls/malloc_and_free", cl, allocate, raw_allocate);

  char host[64] = {};
  void *ours, *theirs = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, sizeof host, 0);
  HIP(hipMalloc(&ours, sizeof host));
  race(
      "calls/copy_64_bytes", cl, [&] { HIP(hipMemcpy(ours, host, sizeof host, hipMemcpyHostToDevice)); },
      [&] { CL(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, theirs, host, sizeof host, 0, nullptr, nullptr)); });
  HIP(hipFree(ours));
  clSVMFree(cl.context, theirs);
}

// A HIP event holds a time, so the raw marker goes on a profiling queue.
void race_events(OpenCl cl) {
  const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  REQUIRE(cl.queue = clCreateCommandQueueWithProperties(cl.context, cl.device, profiling, nullptr));
  hipEvent_t event;
  HIP(hipEventCreate(&event));
  Work raw_record = [&] {
    cl_event marker;
    CL(clEnqueueMarkerWithWaitList(cl.queue, 0, nullptr, &marker));
    CL(clReleaseEvent(marker));
  };
  race("calls/event_record", cl, [&] { HIP(hipEventRecord(event)); }, raw_record);
}

} // namespace

int main(int count, char **arguments) {
  read_arguments(count, arguments);
  OpenCl cl;
  race_memory(cl);
  race_events(cl);
  race_launches(cl);
}
