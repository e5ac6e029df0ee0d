// The forms that calls had in HIP 6, where HIP 7 changed a parameter's type. As templates, they lose to the new forms
// for a null pointer.
#pragma once

struct HIP_MEMSET_NODE_PARAMS {
  hipDeviceptr_t dst;
  size_t pitch;
  unsigned int value;
  unsigned int elementSize;
  size_t width;
  size_t height;
};

namespace __rosehip {
inline const hipMemsetParams *convert(const HIP_MEMSET_NODE_PARAMS *from, hipMemsetParams &&to = hipMemsetParams()) {
  return from ? &(to = {from->dst, from->elementSize, from->height, from->pitch, from->value, from->width}) : nullptr;
}
} // namespace __rosehip

template <int = 0>
inline hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies,
                                           size_t count, const HIP_MEMSET_NODE_PARAMS *parameters, hipCtx_t context) {
  return hipDrvGraphAddMemsetNode(node, graph, dependencies, count, __rosehip::convert(parameters), context);
}

template <int = 0>
inline hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                                     const HIP_MEMSET_NODE_PARAMS *parameters, hipCtx_t context) {
  return hipDrvGraphExecMemsetNodeSetParams(executable, node, __rosehip::convert(parameters), context);
}

template <int = 0> inline hipError_t hipCtxGetApiVersion(hipCtx_t context, int *version) {
  return hipCtxGetApiVersion(context, reinterpret_cast<unsigned *>(version));
}
