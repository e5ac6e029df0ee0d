// What the environment decides: the devices and the kernel form. The program runs itself for each setting.
// DEVICE: intel-cpu
// ARGS: {deps} {prefix}
// BEFORE: cc -std=c99 -Wall -Wextra -Werror -I{prefix}/include -c {dir}/parts/plain.c
// BEFORE: cc plain.o -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lrosehip -o plain
// TIMEOUT: 300
#include "parts/shell.h"

__device__ int own = 1;
__global__ void addOwn(int *value) { *value += own; }
__global__ void vote(int *value) { *value = __ballot(1); }

// The devices reach each other's memory, unless ROSEHIP_OPENCL_MEMORY makes them behave as GPUs do.
void twoDevices() {
  int count, peers, *values[2], ten = 10;
  hipStream_t streams[2];
  HIP(hipGetDeviceCount(&count));
  WANT(count == 2);
  for (int device : {0, 1}) {
    HIP(hipSetDevice(device));
    values[device] = zeroed();
    streams[device] = newStream();
  }
  HIP(hipMemcpyToSymbol(own, &ten, 4));
  hipEvent_t done = newEvent();
  std::thread([] {
    int device;
    HIP(hipGetDevice(&device));
    WANT(device == 0);
  }).join();

  Gate gate(streams[1]);
  addOwn<<<1, 1, 0, streams[1]>>>(values[1]);
  FAILS(hipEventRecord(done, streams[0]), hipErrorInvalidHandle);
  HIP(hipEventRecord(done, streams[1]));
  HIP(hipStreamWaitEvent(streams[0], done));
  HIP(hipMemcpyPeerAsync(values[0], 0, values[1], 1, 4, streams[0]));
  addOwn<<<1, 1, 0, streams[0]>>>(values[0]);
  HIP(hipMemsetD32Async(values[1], 4, 1, streams[0]));
  gate.open();
  HIP(hipStreamSynchronize(streams[0]));
  WANT(take(values[0]) == 11 && fetch(values[1], 1)[0] == 4);

  // A node runs on the device that it was captured on, wherever its graph is launched.
  hipGraph_t graph;
  hipGraphExec_t executable;
  HIP(hipStreamBeginCapture(streams[1], hipStreamCaptureModeGlobal));
  addOwn<<<1, 1, 0, streams[1]>>>(values[1]);
  HIP(hipStreamEndCapture(streams[1], &graph));
  HIP(hipGraphInstantiateWithFlags(&executable, graph, 0));
  HIP(hipGraphLaunch(executable, streams[0]));
  HIP(hipStreamSynchronize(streams[0]));
  WANT(take(values[1]) == 14);

  // A synchronous copy follows the null stream of the device that owns the memory, whichever is current.
  HIP(hipLaunchHostFunc(nullptr, [](void *) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }, nullptr));
  addOwn<<<1, 1>>>(values[1]);
  HIP(hipSetDevice(0));
  int copied;
  HIP(hipMemcpy(&copied, values[1], 4, hipMemcpyDeviceToHost));
  HIP(hipSetDevice(1));
  WANT(copied == 10 && take(values[1]) == 10);

  hipCtx_t context;
  HIP(hipDevicePrimaryCtxRetain(&context, 0));
  HIP(hipCtxPushCurrent(context));
  HIP(hipDeviceCanAccessPeer(&peers, 0, 1));
  WANT(peers == runsInProcess());
  if (peers) {
    HIP(hipDeviceEnablePeerAccess(1, 0));
    addOwn<<<1, 1>>>(values[1]);
    WANT(take(values[1]) == 1);
  }
  HIP(hipCtxPopCurrent(&context));
  HIP(hipGetDevice(&count));
  WANT(count == 1);
}

void child(std::string task) {
  if (task == "two")
    return twoDevices();
  int *value = zeroed();
  (task == "vote" ? vote : addOwn)<<<1, 1>>>(value);
  WANT(take(value) == 1);
}

int main(int argc, char **argv) {
  if (argc == 2)
    return child(argv[1]), 0;
  startShell();
  fs::create_directory("none");
  fs::create_directory("both");
  for (std::string driver : {"pocl", "intel-cpu"})
    fs::copy(fs::path(argv[1]) / driver / "vendors/driver.icd", "both/" + driver + ".icd");
  fs::create_symlink(fs::path(argv[2]) / "bin/hipInfo", "hipInfo");

  WANT(passes("../plain") && said("sum 45"));
  WANT(!passes("OCL_ICD_VENDORS=none/ ../plain") && said("hipErrorNoDevice") && said("finds no driver") &&
       said("install"));
  WANT(!passes("HIP_VISIBLE_DEVICES=1,0 ./hipInfo") && said("hidden by HIP_VISIBLE_DEVICES"));
  WANT(passes("OCL_ICD_VENDORS=both/ ./hipInfo") && said("device 1"));
  std::string second = output.substr(output.find("device 1") + 8, 80);
  WANT(passes("OCL_ICD_VENDORS=both/ HIP_VISIBLE_DEVICES=1 ./hipInfo") && said("device 0" + second) &&
       !said("device 1"));
  WANT(passes("OCL_ICD_VENDORS=both/ ./self two"));
  WANT(passes("OCL_ICD_VENDORS=both/ ROSEHIP_OPENCL_MEMORY=usm ./self two"));

  WANT(passes("ROSEHIP_LOG=debug ROSEHIP_KERNEL_FORM=native ./self add") && said("addOwn(int*) (native)"));
  WANT(!passes("ROSEHIP_KERNEL_FORM=fast ./self add") && said("not native, block or portable"));
  WANT(passes("ROSEHIP_LOG=debug ROSEHIP_KERNEL_FORM=block ./self vote") && said("vote(int*) (block)"));
}
