// Good arguments for any call, chosen by each parameter's type and name, and the objects that they refer to.
#pragma once
#include "expect.h"
#include <array>
#include <deque>
#include <functional>
#include <hip/hiprtc.h>
#include <map>
#include <regex>
#include <string>

struct Parameter {
  std::string type, name;
  bool isEnum, isPointer;
  bool named(const char *pattern) const { return matches(name, pattern); }

  static bool matches(const std::string &text, const char *pattern) {
    static std::map<const char *, std::regex> compiled;
    return std::regex_match(text, compiled.try_emplace(pattern, pattern).first->second);
  }
};

// Room for an argument of any type, or for what one points to.
struct Value {
  alignas(16) char bytes[256] = {};
  Value() = default;
  template <class T> Value(const T &value) {
    static_assert(sizeof value <= sizeof bytes);
    memcpy(bytes, &value, sizeof value);
  }
  template <class T> T &as() { return *reinterpret_cast<T *>(bytes); }
};

__device__ char symbol[256];
texture<float, 1> reference;

// What one call may use. A flavour chooses among the small values for enums and flags, and among the types of node.
class Scene {
public:
  static constexpr int FLAVOURS = 8;

  explicit Scene(int flavour) : flavour(flavour), memory(managed(4 * PART)) {}

  ~Scene() {
    // This meets any condition that a stream has been told to wait for.
    memset(memory + 2 * PART, 0xFF, 2 * PART);
    HIP(hipDeviceReset());
    hipGetLastError();
  }

  // How to make a handle of a type, and how to end it.
  struct Kind {
    std::function<void *(Scene &)> make;
    std::function<int(void *)> destroy;
  };

  static const Kind *kindOf(const std::string &type) {
    static const std::map<std::string, Kind> KINDS = {
        {"hipStream_t", kind([](Scene &, auto out) { return hipStreamCreate(out); }, hipStreamDestroy)},
        {"hipEvent_t",
         kind([](Scene &, auto out) { return hipEventCreate(out) ?: hipEventRecord(*out); }, hipEventDestroy)},
        {"hipGraph_t", kind([](Scene &, auto out) { return hipGraphCreate(out, 0); }, hipGraphDestroy)},
        {"hipGraphNode_t", kind([](Scene &scene, auto out) { return scene.addNode(out); }, hipGraphDestroyNode)},
        {"hipGraphExec_t", kind([](Scene &scene, auto out) { return scene.instantiate(out); }, hipGraphExecDestroy)},
        {"hipArray_t",
         kind([](Scene &, auto out) { return hipMallocArray(out, &CHANNELS, 64, 4, hipArraySurfaceLoadStore); },
              hipFreeArray)},
        {"hipMipmappedArray_t",
         kind([](Scene &, auto out) { return hipMallocMipmappedArray(out, &CHANNELS, {8, 8, 0}, 2, 0); },
              hipFreeMipmappedArray)},
        {"hipModule_t", kind([](Scene &, auto out) { return hipModuleLoad(out, "../module.co"); }, hipModuleUnload)},
        {"hipLibrary_t",
         kind([](Scene &, auto out) { return hipLibraryLoadFromFile(out, "../module.co", 0, 0, 0, 0, 0, 0); },
              hipLibraryUnload)},
        {"hipMemPool_t", kind([](Scene &, auto out) { return hipMemPoolCreate(out, &POOL); }, hipMemPoolDestroy)},
        {"hipMemGenericAllocationHandle_t",
         kind([](Scene &, auto out) { return hipMemCreate(out, getpagesize(), &PHYSICAL, 0); }, hipMemRelease)},
        {"hipTextureObject_t",
         kind([](Scene &scene, auto out) { return hipCreateTextureObject(out, scene.resource(), &SAMPLER, nullptr); },
              hipDestroyTextureObject)},
        {"hipSurfaceObject_t",
         kind([](Scene &scene, auto out) { return hipCreateSurfaceObject(out, scene.resource()); },
              hipDestroySurfaceObject)},
        {"hipLinkState_t",
         kind([](Scene &, auto out) { return hipLinkCreate(0, nullptr, nullptr, out); }, hipLinkDestroy)},
        {"hiprtcLinkState",
         kind([](Scene &, auto out) { return hiprtcLinkCreate(0, nullptr, nullptr, out); }, hiprtcLinkDestroy)},
        {"hiprtcProgram", kind([](Scene &, auto out) { return hiprtcCreateProgram(out, "", "", 0, nullptr, nullptr); },
                               +[](hiprtcProgram program) { return hiprtcDestroyProgram(&program); })},
        {"hipUserObject_t",
         kind([](Scene &,
                 auto out) { return hipUserObjectCreate(out, nullptr, nothing, 1, hipUserObjectNoDestructorSync); },
              +[](hipUserObject_t object) { return hipUserObjectRelease(object); })},
        {"hipKernel_t", {[](Scene &scene) {
           auto library = scene.the<hipLibrary_t>("hipLibrary_t");
           return made<hipKernel_t>([&](auto out) { return hipLibraryGetKernel(out, library, "scale"); });
         }}},
        // These last as long as the process.
        {"hipFunction_t", {[](Scene &) {
           return made<hipFunction_t>([](auto out) { return hipGetFuncBySymbol(out, (void *)append); });
         }}},
        {"hipCtx_t", {[](Scene &) { return made<hipCtx_t>(hipCtxGetCurrent); }}},
    };
    std::string plain = type;
    if (size_t at = plain.find("_const"); at != plain.npos)
      plain.erase(at, strlen("_const"));
    auto found = KINDS.find(plain);
    return found == KINDS.end() ? nullptr : &found->second;
  }

  Value good(const Parameter &parameter) {
    const std::string &type = parameter.type;
    if (kindOf(type))
      return parameter.named("child|to|stop") ? kindOf(type)->make(*this) : the(type);
    if (parameter.isEnum)
      return type == "hipMemcpyKind" ? hipMemcpyDefault : flavour;
    if (parameter.isPointer)
      return pointer(parameter);
    if (type == "dim3")
      return dim3(1);
    if (type == "hipExtent")
      return hipExtent{16, 1, 1};
    if (type == "hipPitchedPtr")
      return hipPitchedPtr{target(), 256, 16, 1};
    if (parameter.named("flags"))
      return flavour;
    if (parameter.named(
            ".*device.?|ordinal|peer|source|destination|.*offset|(dst_|src_)?[xy]|shared_bytes|alignment|condition"))
      return 0;
    return parameter.named("size|width|room") ? 16
           : parameter.named(".*pitch")       ? 256
           : parameter.named(".*bytes")       ? 4
                                              : 1;
  }

  // A description in which every size is too large, and every enum out of range.
  void *garbage() { return memset(memory + PART, 0xFF, PART); }

private:
  static constexpr size_t PART = 4096;
  static constexpr hipChannelFormatDesc CHANNELS = {32, 0, 0, 0, hipChannelFormatKindFloat};
  static constexpr hipMemLocation LOCATION = {hipMemLocationTypeDevice, 0};
  static constexpr hipMemPoolProps POOL = {.allocType = hipMemAllocationTypePinned, .location = LOCATION};
  static constexpr hipMemAllocationProp PHYSICAL = {hipMemAllocationTypePinned, hipMemHandleTypePosixFileDescriptor,
                                                    LOCATION};
  static constexpr hipTextureDesc SAMPLER = {};
  static void nothing(void *) {}

  template <class Handle, class Make> static void *made(Make make) {
    Handle handle;
    WANT(make(&handle) == 0);
    return (void *)handle;
  }

  template <class Make, class Result, class Handle> static Kind kind(Make make, Result (*destroy)(Handle)) {
    return {[=](Scene &scene) { return made<Handle>([&](Handle *out) { return make(scene, out); }); },
            [=](void *handle) { return int(destroy((Handle)handle)); }};
  }

  // The scene's one object of a type.
  template <class Handle = void *> Handle the(const std::string &type) {
    if (!objects.count(type))
      objects[type] = kindOf(type)->make(*this);
    return (Handle)objects[type];
  }

  static char *managed(size_t size) {
    void *memory;
    HIP(hipMallocManaged(&memory, size));
    return static_cast<char *>(memset(memory, 0, size));
  }

  char *target() { return memory + 2 * PART; }
  char *source() { return memory + 3 * PART; }
  template <class T> T *kept(const T &value) { return &(values.emplace_back(value).template as<T>()); }
  void **arguments() { return kept(std::array<void *, 2>{kept(target()), kept(1)})->data(); }
  hipKernelNodeParams *kernel() { return kept(hipKernelNodeParams{1, nullptr, (void *)append, 1, arguments(), 0}); }
  hipMemsetParams *fill() { return kept(hipMemsetParams{target(), 4, 1, 0, 0, 1}); }
  hipHostNodeParams *host() { return kept(hipHostNodeParams{nothing, nullptr}); }
  hipResourceDesc *resource() { return kept(hipResourceDesc{hipResourceTypeArray, {{the<hipArray_t>("hipArray_t")}}}); }
  hipMemcpy3DParms *copy() {
    return kept(hipMemcpy3DParms{.srcPtr = {source(), 16, 16, 1},
                                 .dstPtr = {target(), 16, 16, 1},
                                 .extent = {16, 1, 1},
                                 .kind = hipMemcpyDefault});
  }
  template <class T> T driverCopy() {
    T copy = {};
    copy.srcMemoryType = copy.dstMemoryType = hipMemoryTypeHost;
    copy.srcHost = source(), copy.dstHost = target(), copy.WidthInBytes = 16, copy.Height = 1;
    return copy;
  }

  hipError_t addNode(hipGraphNode_t *out) {
    auto graph = the<hipGraph_t>("hipGraph_t");
    switch (flavour) {
    case 0:
      return hipGraphAddKernelNode(out, graph, nullptr, 0, kernel());
    case 1:
      return hipGraphAddMemcpyNode(out, graph, nullptr, 0, copy());
    case 2:
      return hipGraphAddMemsetNode(out, graph, nullptr, 0, fill());
    case 3:
      return hipGraphAddHostNode(out, graph, nullptr, 0, host());
    case 4:
      return hipGraphAddEventRecordNode(out, graph, nullptr, 0, newEvent());
    case 5:
      return hipGraphAddEventWaitNode(out, graph, nullptr, 0, newEvent());
    case 6:
      return hipGraphAddChildGraphNode(out, graph, nullptr, 0, (hipGraph_t)kindOf("hipGraph_t")->make(*this));
    default:
      return hipGraphAddEmptyNode(out, graph, nullptr, 0);
    }
  }

  hipError_t instantiate(hipGraphExec_t *out) {
    the("hipGraphNode_t");
    return hipGraphInstantiateWithFlags(out, the<hipGraph_t>("hipGraph_t"), 0);
  }

  const void *pointer(const Parameter &parameter) {
    auto is = [&](const char *type) { return parameter.type.find(type) != std::string::npos; };
    if (is("hipHostFn_t") || is("hipStreamCallback_t"))
      return (void *)nothing;
    if (parameter.named("kernel") && is("void"))
      return (void *)append;
    if (parameter.named("symbol"))
      return symbol;
    if (parameter.named("arguments"))
      return arguments();
    if (parameter.named("extra|hint|view|edges"))
      return nullptr;
    if (parameter.type == "const char *")
      return parameter.named("path") ? "file" : "scale";
    if (is("**"))
      return kept(Value());
    if (is("void") || parameter.type == "hipDeviceptr_t")
      return parameter.named("src") ? source() : parameter.named("pointer") ? managed(PART) : target();
    if (is("const hipGraphNode_t"))
      return kept(good({"hipGraphNode_t", parameter.name}));
    if (is("textureReference"))
      return &reference;
    auto deep = driverCopy<HIP_MEMCPY3D>();
    deep.Depth = 1;
    const std::map<std::string, std::function<const void *()>> described = {
        {"hipKernelNodeParams", [&] { return kernel(); }},
        {"hipMemcpy3DParms", [&] { return copy(); }},
        {"hipMemsetParams", [&] { return fill(); }},
        {"hipHostNodeParams", [&] { return host(); }},
        {"hipResourceDesc", [&] { return resource(); }},
        {"hipChannelFormatDesc", [&] { return kept(CHANNELS); }},
        {"hipMemLocation", [&] { return kept(LOCATION); }},
        {"hipMemPoolProps", [&] { return kept(POOL); }},
        {"hipMemAllocationProp", [&] { return kept(PHYSICAL); }},
        {"hipMemAccessDesc", [&] { return kept(hipMemAccessDesc{LOCATION, hipMemAccessFlagsProtReadWrite}); }},
        {"hip_Memcpy2D", [&] { return kept(driverCopy<hip_Memcpy2D>()); }},
        {"HIP_MEMCPY3D", [&] { return kept(deep); }},
        {"HIP_ARRAY_DESCRIPTOR", [&] { return kept(HIP_ARRAY_DESCRIPTOR{4, 1, HIP_AD_FORMAT_FLOAT, 1}); }},
        {"HIP_ARRAY3D_DESCRIPTOR", [&] { return kept(HIP_ARRAY3D_DESCRIPTOR{4, 1, 0, HIP_AD_FORMAT_FLOAT, 1}); }},
    };
    for (const auto &[type, make] : described)
      if (is(type.c_str()))
        return make();
    return memory;
  }

  int flavour;
  char *memory;
  std::map<std::string, void *> objects;
  std::deque<Value> values;
};
