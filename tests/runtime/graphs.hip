// Building, capturing, launching and updating graphs.
#include "parts/expect.h"
#include <fstream>
#include <sstream>

int *value;
hipStream_t stream;

struct Append : hipKernelNodeParams {
  int digit;
  void *arguments[2] = {&value, &digit};
  explicit Append(int digit) : hipKernelNodeParams{1, nullptr, (void *)append, 1, arguments, 0}, digit(digit) {}
};

hipGraph_t newGraph() {
  hipGraph_t graph;
  HIP(hipGraphCreate(&graph, 0));
  return graph;
}

hipGraphNode_t addAppend(hipGraph_t graph, int digit, std::vector<hipGraphNode_t> after = {}) {
  hipGraphNode_t node;
  Append parameters(digit);
  HIP(hipGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
  return node;
}

hipGraphExec_t instantiate(hipGraph_t graph, unsigned long long flags = 0) {
  hipGraphExec_t executable;
  HIP(hipGraphInstantiateWithFlags(&executable, graph, flags));
  return executable;
}

int run(hipGraphExec_t executable) {
  HIP(hipGraphLaunch(executable, stream));
  return take(value);
}

bool dotShows(hipGraph_t graph, const char *text) {
  HIP(hipGraphDebugDotPrint(graph, "graph.dot", hipGraphDebugDotFlagsVerbose));
  std::stringstream dot;
  dot << std::ifstream("graph.dot").rdbuf();
  return dot.str().find(text) != std::string::npos;
}

void edgesDecideTheOrder() {
  hipGraph_t graph = newGraph(), child = newGraph(), clone;
  hipGraphNode_t last = addAppend(graph, 4), first = addAppend(graph, 1), middle, twin;
  addAppend(child, 3, {addAppend(child, 2)});
  HIP(hipGraphAddChildGraphNode(&middle, graph, &first, 1, child));
  HIP(hipGraphDestroy(child));
  HIP(hipGraphAddDependencies(graph, &middle, &last, 1));
  FAILS(hipGraphAddDependencies(graph, &middle, &last, 1), hipErrorInvalidValue);
  hipGraphExec_t executable = instantiate(graph);
  WANT(run(executable) == 1234);

  HIP(hipGraphClone(&clone, graph));
  HIP(hipGraphNodeFindInClone(&twin, last, clone));
  Append nine(9), eight(8);
  HIP(hipGraphKernelNodeSetParams(twin, &nine));
  hipKernelNodeParams kept;
  HIP(hipGraphKernelNodeGetParams(last, &kept));
  WANT(kept.func == (void *)append && *(int *)kept.kernelParams[1] == 4);
  if (runsInProcess()) {
    hipKernelNodeAttrValue given = {.cooperative = 2}, read;
    HIP(hipGraphKernelNodeSetAttribute(twin, hipKernelNodeAttributeCooperative, &given));
    HIP(hipGraphKernelNodeGetAttribute(twin, hipKernelNodeAttributeCooperative, &read));
    WANT(read.cooperative == 2);
  }
  hipGraphNode_t culprit;
  hipGraphExecUpdateResult result;
  HIP(hipGraphExecUpdate(executable, clone, &culprit, &result));
  WANT(run(executable) == 1239);
  // A launch that is in flight keeps its own parameters.
  Gate gate(stream);
  HIP(hipGraphLaunch(executable, stream));
  HIP(hipGraphExecKernelNodeSetParams(executable, first, &eight));
  HIP(hipGraphNodeSetEnabled(executable, last, 0));
  HIP(hipGraphLaunch(executable, newStream()));
  gate.open();
  WANT(take(value) == 1239823);
  HIP(hipGraphDestroyNode(twin));
  FAILS(hipGraphExecUpdate(executable, clone, &culprit, &result), hipErrorGraphExecUpdateFailure);
  WANT(result == hipGraphExecUpdateErrorTopologyChanged);

  WANT(dotShows(graph, "append(int*, int)") && dotShows(graph, "->"));
  HIP(hipGraphAddDependencies(graph, &last, &first, 1));
  FAILS(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0), hipErrorInvalidValue);
}

__global__ void follow(int *value, int expected) { *value += *value == expected; }

// Kernels go to the driver in batches, which must keep their order with each other and with other nodes.
void aLongChainKeepsItsOrder() {
  hipGraph_t graph;
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (int i = 0; i < 150; i++)
    follow<<<1, 1, 0, stream>>>(value, i);
  HIP(hipMemcpyAsync(value + 1, value, 4, hipMemcpyDefault, stream));
  for (int i = 150; i < 170; i++)
    follow<<<1, 1, 0, stream>>>(value + 1, i);
  HIP(hipStreamEndCapture(stream, &graph));
  WANT(run(instantiate(graph)) == 150 && take(value + 1) == 170);
}

void captureSpansStreams() {
  hipStream_t side = newStream();
  hipEvent_t fork = newEvent(), join = newEvent();
  int start = 0, end = 0, *temporary;
  static int calls;
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  HIP(hipMallocAsync(&temporary, 4, stream));
  HIP(hipMemcpyAsync(temporary, &start, 4, hipMemcpyHostToDevice, stream));
  HIP(hipEventRecord(fork, stream));
  HIP(hipStreamWaitEvent(side, fork));
  append<<<1, 1, 0, side>>>(temporary, 1);
  HIP(hipEventRecord(join, side));
  HIP(hipMemsetD32Async(value, 7, 1, stream));
  HIP(hipStreamWaitEvent(stream, join));
  HIP(hipMemcpyAsync(&end, temporary, 4, hipMemcpyDeviceToHost, stream));
  HIP(hipLaunchHostFunc(stream, [](void *) { calls++; }, nullptr));
  HIP(hipFreeAsync(temporary, stream));
  hipGraph_t graph;
  HIP(hipStreamEndCapture(stream, &graph));
  size_t nodes, edges;
  HIP(hipGraphGetNodes(graph, nullptr, &nodes));
  HIP(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  WANT(nodes == 7 && edges == 7 && take(value) == 0 && calls == 0);
  hipGraphExec_t executable = instantiate(graph);
  HIP(hipGraphDestroy(graph));
  start = 5;
  for (int i = 0; i < 10; i++)
    HIP(hipGraphLaunch(executable, stream));
  HIP(hipGraphExecDestroy(executable));
  WANT(take(value) == 7 && end == 51 && calls == 10);

  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  HIP(hipEventRecord(fork, stream));
  HIP(hipStreamWaitEvent(side, fork));
  append<<<1, 1, 0, side>>>(value, 1);
  FAILS(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureUnjoined);
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  FAILS(hipMalloc(&temporary, 4), hipErrorStreamCaptureUnsupported);
  FAILS(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  FAILS(hipDeviceSynchronize(), hipErrorStreamCaptureUnsupported);
  FAILS(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
  WANT(!graph && take(value) == 0);
}

void aJoinOutlastsAChangeOfDependencies() {
  hipStream_t side = newStream();
  hipEvent_t event = newEvent();
  hipGraph_t graph;
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  HIP(hipEventRecord(event, stream));
  HIP(hipStreamWaitEvent(side, event));
  append<<<1, 1, 0, side>>>(value, 6);
  HIP(hipEventRecord(event, side));
  HIP(hipStreamWaitEvent(stream, event));
  HIP(hipStreamUpdateCaptureDependencies(stream, nullptr, 0, hipStreamSetCaptureDependencies));
  HIP(hipStreamEndCapture(stream, &graph));
  WANT(run(instantiate(graph)) == 6);
}

__device__ int variable;

void copyNodesCheckTheirEnds() {
  hipGraph_t graph = newGraph();
  hipGraphNode_t node;
  int source[2] = {8, 9};
  hipMemcpy3DParms row = {.srcPtr = {source}, .dstPtr = {value}, .extent = {4, 1, 1}, .kind = hipMemcpyHostToDevice};
  HIP(hipGraphAddMemcpyNode(&node, graph, nullptr, 0, &row));
  WANT(run(instantiate(graph)) == 8 && dotShows(graph, "HtoD"));
  row.extent.height = 2;
  FAILS(hipGraphMemcpyNodeSetParams(node, &row), hipErrorInvalidPitchValue);
  HIP_MEMCPY3D narrow = {.srcMemoryType = hipMemoryTypeHost, .srcHost = source, .srcPitch = 2};
  narrow.dstMemoryType = hipMemoryTypeDevice, narrow.dstDevice = value;
  narrow.WidthInBytes = 4, narrow.Height = narrow.Depth = 1;
  FAILS(hipDrvGraphMemcpyNodeSetParams(node, &narrow), hipErrorInvalidPitchValue);
  FAILS(hipDrvMemcpy3D(&narrow), hipErrorInvalidValue);
  // The host's address for a variable holds none of its data.
  FAILS(hipGraphMemcpyNodeSetParamsFromSymbol(node, &variable, &variable, 4, 0, hipMemcpyDeviceToDevice),
        hipErrorInvalidValue);
  FAILS(hipMemcpy(value, &variable, 4, hipMemcpyDeviceToDevice), hipErrorInvalidValue);
}

size_t figure(hipGraphMemAttributeType attribute) {
  size_t bytes;
  HIP(hipDeviceGetGraphMemAttribute(0, attribute, &bytes));
  return bytes;
}

void eventsAndMemoryOutliveALaunch() {
  hipGraph_t graph = newGraph();
  hipMemAllocNodeParams allocation = {
      {.allocType = hipMemAllocationTypePinned, .location = {hipMemLocationTypeDevice, 0}}};
  allocation.bytesize = 4;
  hipGraphNode_t allocate, fill, record;
  HIP(hipGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &allocation));
  hipMemsetParams three = {allocation.dptr, 4, 1, 0, 3, 1};
  HIP(hipGraphAddMemsetNode(&fill, graph, &allocate, 1, &three));
  hipEvent_t done = newEvent();
  HIP(hipGraphAddEventRecordNode(&record, graph, &fill, 1, done));
  hipGraphExec_t executable = instantiate(graph);
  hipGraphExec_t second;
  hipGraphInstantiateParams upload = {.flags = hipGraphInstantiateFlagUpload, .uploadStream = (hipStream_t)done};
  FAILS(hipGraphInstantiateWithParams(&second, newGraph(), &upload), hipErrorInvalidValue);
  FAILS(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemCurrent, (void *)-1), hipErrorInvalidValue);
  FAILS(hipGraphInstantiateWithFlags(&second, graph, 0), hipErrorNotSupported);
  FAILS(hipGraphRemoveDependencies(graph, &allocate, &fill, 1), hipErrorNotSupported);
  Gate gate(stream);
  HIP(hipGraphLaunch(executable, stream));
  FAILS(hipGraphLaunch(executable, stream), hipErrorInvalidValue);
  WANT(hipEventQuery(done) == hipErrorNotReady);
  HIP(hipGraphExecDestroy(executable));
  HIP(hipGraphDestroy(graph));
  gate.open();
  WANT(take(static_cast<int *>(allocation.dptr)) == 3);
  WANT(figure(hipGraphMemAttrUsedMemCurrent) == 4 && figure(hipGraphMemAttrReservedMemCurrent) == 4);
  HIP(hipFree(allocation.dptr));
  WANT(figure(hipGraphMemAttrReservedMemCurrent) == 0 && figure(hipGraphMemAttrReservedMemHigh) == 4);
  FAILS(hipFree(allocation.dptr), hipErrorInvalidValue);
}

void userObjectsLastAsLongAsLaunches() {
  int destroyed = 0;
  hipUserObject_t object;
  HIP(hipUserObjectCreate(&object, &destroyed, [](void *count) { ++*(int *)count; }, 1, hipUserObjectNoDestructorSync));
  hipGraph_t graph = newGraph();
  addAppend(graph, 1);
  HIP(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
  hipGraphExec_t executable = instantiate(graph);
  Gate gate(stream);
  HIP(hipGraphLaunch(executable, stream));
  HIP(hipGraphDestroy(graph));
  HIP(hipGraphExecDestroy(executable));
  WANT(destroyed == 0);
  gate.open();
  WANT(take(value) == 1 && destroyed == 1);
  HIP(hipUserObjectRelease(object));
  WANT(destroyed == 1);
}

void aCapturedLaunchKeepsItsUserObjects() {
  hipGraph_t inner, outer;
  hipGraphExec_t executable;
  hipUserObject_t object;
  bool destroyed = false;
  auto destroy = [](void *flag) { *static_cast<bool *>(flag) = true; };
  HIP(hipGraphCreate(&inner, 0));
  HIP(hipUserObjectCreate(&object, &destroyed, destroy, 1, hipUserObjectNoDestructorSync));
  HIP(hipGraphRetainUserObject(inner, object, 1, hipGraphUserObjectMove));
  HIP(hipGraphInstantiateWithFlags(&executable, inner, 0));
  hipStream_t stream = newStream();
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  HIP(hipGraphLaunch(executable, stream));
  HIP(hipStreamEndCapture(stream, &outer));
  HIP(hipGraphExecDestroy(executable));
  HIP(hipGraphDestroy(inner));
  WANT(!destroyed);
  HIP(hipGraphDestroy(outer));
  WANT(destroyed);
}

int main() {
  aCapturedLaunchKeepsItsUserObjects();
  enterOwnFolder();
  value = poisoned<int>(2);
  take(value);
  stream = newStream();
  edgesDecideTheOrder();
  aLongChainKeepsItsOrder();
  captureSpansStreams();
  aJoinOutlastsAChangeOfDependencies();
  copyNodesCheckTheirEnds();
  eventsAndMemoryOutliveALaunch();
  userObjectsLastAsLongAsLaunches();
}
