// Calls every function in the headers with each argument bad in turn, and the others good.
// DEVICE: intel-cpu
// FLAGS: -O0 -I. -Wno-deprecated-declarations -Wno-unused-value
// BEFORE: {hipcc} --genco {dir}/parts/module.hip -o module.co
// BEFORE: sh -c 'sed -nE -f "$0" "$1"/*functions.h' {dir}/parts/calls.sed {prefix}/include/hip/api
#include "parts/arguments.h"
#include <algorithm>
#include <dlfcn.h>
#include <fstream>

// What HIP accepts, as patterns for "function parameter fault".
const char *const ACCEPTED[] = {
    // Null names a default, or declines a result.
    ".* (stream|data|extra|start|stop|view|edges|offset|hint|options|error_node|id) null",
    "hip(CtxSetCurrent|DevicePrimaryCtxGetState|DeviceGetStreamPriorityRange|MemGetInfo|ArrayGetInfo) .* null",
    "hip(MemGetAddressRange (base|size)|(MemPtrGetInfo|PointerGetAttributes) pointer|GraphInstantiate log|Graph.*Get.* "
    "nodes) null",
    "hipStreamGetCaptureInfo_v2.* (graph|dependencies|count) null",
    "hip(StreamCopyAttributes from|Memcpy.*BatchAsync failed|LibraryLoad.* _?(jit_)?(options|values)) null",
    "hiprtc(CreateProgram|LinkAddData) name null",
    // Freeing nothing is no error.
    "hip(Free|HostFree|FreeHost|FreeAsync|Destroy.*Object|TexObjectDestroy) (pointer|object) null",
    // The launch that follows checks these.
    "(__hipPushCallConfiguration|hipConfigureCall) .*",
    // These are limits or questions, and the pitch of a single row is never used.
    "hip(MemPoolTrimTo keep|GraphInstantiate room|.*Occupancy.* shared_bytes|(BindTexture|TexRefSetAddress) size) "
    "large",
    "hip((Ext|Hcc)ModuleLaunchKernel block_.|(Memset2D|MemsetD2D|BindTexture2D|TexRefSetAddress2D).* pitch) large",
    "hip(ChooseDevice.* wanted|Graph.*HostNode.* parameters) garbage",
    // AMD's runtime ignores these.
    "hip(StreamWriteValue..|Ext.*LaunchKernel|GraphDebugDotPrint) flags .*",
    "hip(MemAdvise device|DrvGraph.* context|DeviceSetCacheConfig config) .*",
    "hip.*UserObject.* object (wild|foreign|stale)",
};

struct Call {
  std::string name;
  std::vector<Parameter> parameters;
  // Gives -1 for a function that has no code to return.
  int (*invoke)(void *function, Value *arguments);
};

template <class Signature> struct Describe;
template <class Result, class... Types> struct Describe<Result(Types...)> {
  template <size_t... At> static Result apply(void *function, Value *arguments, std::index_sequence<At...>) {
    return reinterpret_cast<Result (*)(Types...)>(function)(*reinterpret_cast<Types *>(arguments + At)...);
  }

  static int invoke(void *function, Value *arguments) {
    if constexpr (std::is_enum_v<Result>)
      return apply(function, arguments, std::index_sequence_for<Types...>());
    apply(function, arguments, std::index_sequence_for<Types...>());
    return -1;
  }

  static constexpr bool ENUMS[] = {std::is_enum_v<Types>..., false}, POINTERS[] = {std::is_pointer_v<Types>..., false};
};

Call describe(const char *name, const std::string &list, const bool *enums, const bool *pointers,
              decltype(Call::invoke) invoke) {
  static const std::regex PARAMETER(R"(([^(, ][^(,]*?) ?\b(\w+)[,)])");
  Call call = {name, {}, invoke};
  for (std::sregex_iterator found(list.begin(), list.end(), PARAMETER), end; found != end; ++found)
    call.parameters.push_back({(*found)[1], (*found)[2], *enums++, *pointers++});
  return call;
}

using Fault = std::pair<const char *, std::function<Value(Scene &)>>;

std::vector<Fault> faultsFor(const Parameter &parameter) {
  auto always = [](Value value) { return [=](Scene &) { return value; }; };
  const size_t MOST = SIZE_MAX, HALF = MOST / 2 + 1;
  const std::string &type = parameter.type;
  if (const Scene::Kind *kind = Scene::kindOf(type)) {
    const Scene::Kind *other = Scene::kindOf(type == "hipEvent_t" ? "hipStream_t" : "hipEvent_t");
    std::vector<Fault> faults = {{"null", always(0)}, {"wild", always(0xdeadbeef)}, {"foreign", other->make}};
    if (kind->destroy)
      faults.emplace_back("stale", [=](Scene &scene) {
        void *handle = kind->make(scene);
        WANT(kind->destroy(handle) == 0);
        return handle;
      });
    return faults;
  }
  if (Parameter::matches(type, "const (hip|HIP_).* \\*"))
    return {{"null", always(0)}, {"garbage", &Scene::garbage}};
  if (parameter.named("kernel|symbol") && type != "hipKernel_t *")
    return {{"null", always(0)}, {"wild", always(0xdeadbeef)}};
  if (parameter.isPointer)
    return {{"null", always(0)}};
  if (parameter.isEnum || parameter.named("flags|.*device.?|ordinal|peer|source|destination|level|axis|condition"))
    return {{"large", always(0x7ffffff0)}, {"negative", always(-16)}};
  if (type == "size_t")
    return {{"large", always(MOST)}, {"large", always(HALF)}};
  if (type == "hipExtent")
    return {{"large", always(hipExtent{MOST, 1, 1})}, {"large", always(hipExtent{16, HALF, HALF})}};
  if (parameter.named("grid_."))
    return {{"zero", always(0)}};
  if (parameter.named("shared_bytes"))
    return {{"large", always(~0u)}};
  if (type == "dim3" || parameter.named("block_."))
    return {{"large", always(dim3(~0u, ~0u, ~0u))}, {"zero", always(0)}};
  if (type == "int" && parameter.named("count|room|threads|channels"))
    return {{"negative", always(-1)}};
  return {};
}

int attempt(const Call &call, int flavour, const Parameter *victim = nullptr, const Fault *fault = nullptr) {
  Scene scene(flavour);
  std::vector<Value> arguments;
  for (const Parameter &parameter : call.parameters)
    arguments.push_back(scene.good(parameter));
  if (victim)
    arguments[victim - call.parameters.data()] = fault->second(scene);
  return call.invoke(dlsym(RTLD_DEFAULT, call.name.c_str()), arguments.data());
}

int main() {
  enterOwnFolder();
  setenv("ROSEHIP_LOG", "off", 1);
  setvbuf(stdout, nullptr, _IONBF, 0);
  std::vector<Call> calls;
#ifndef __HIP_DEVICE_COMPILE__
#define CALL(result, name, list)                                                                                       \
  calls.push_back(describe(#name, #list, Describe<result list>::ENUMS, Describe<result list>::POINTERS,                \
                           Describe<result list>::invoke));
#include "calls.inc"
#endif

  size_t sound = 0, bad = 0, wrong = 0;
  for (const Call &call : calls) {
    std::ofstream("latest call") << call.name;
    // A refusal says most where the same call succeeds with good arguments.
    int flavour = 0;
    while (flavour < Scene::FLAVOURS && attempt(call, flavour) > 0)
      flavour++;
    sound += flavour < Scene::FLAVOURS;
    for (const Parameter &parameter : call.parameters)
      for (const Fault &fault : faultsFor(parameter)) {
        std::string trial = call.name + " " + parameter.name + " " + fault.first;
        int result = attempt(call, flavour % Scene::FLAVOURS, &parameter, &fault);
        auto accepts = [&](const char *pattern) { return Parameter::matches(trial, pattern); };
        bad++;
        if (result == hipErrorUnknown ||
            (result == 0 && std::none_of(std::begin(ACCEPTED), std::end(ACCEPTED), accepts)))
          wrong++, printf("%s gave %d\n", trial.c_str(), result);
      }
    int *value = zeroed();
    append<<<1, 1>>>(value, 7);
    WANT(take(value) == 7);
  }
  printf("%zu bad calls to %zu functions, of which %zu succeed with the good arguments\n", bad, calls.size(), sound);
  WANT(wrong == 0 && calls.size() >= 534 && sound > 350);
}
