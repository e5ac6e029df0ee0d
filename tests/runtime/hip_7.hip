// The calls that HIP 7 added: fills of rows, batches of copies, launches with attributes, and libraries of kernels.
// FLAGS: -lroctx64 -lrocm-core
// BEFORE: {hipcc} --genco {dir}/parts/module.hip -o module.co
#include "parts/expect.h"
#include <rocm-core/rocm_version.h>
#include <roctracer/roctx.h>

void versions() {
  int runtime;
  unsigned major, minor, patch;
  HIP(hipRuntimeGetVersion(&runtime));
  WANT(runtime == HIP_VERSION && runtime / 100000 == 702);
  WANT(getROCmVersion(&major, &minor, &patch) == VerSuccess && major == ROCM_VERSION_MAJOR && minor == 2);
}

void rows() {
  short *words = poisoned<short>(32);
  HIP(hipMemsetD2D16(words, 16, 0x0102, 3, 4));
  want_each(words, 32, [](int i) { return i % 8 < 3 ? 0x0102 : 0xA5A5; });
  int *wide = poisoned<int>(16);
  HIP(hipMemsetD2D32Async(wide, 16, 70000, 2, 3));
  want_each(wide, 16, [](int i) { return i % 4 < 2 && i < 12 ? 70000 : 0xA5A5A5A5; });
  FAILS(hipMemsetD2D32(wide, 16, 0, 5, 2), hipErrorInvalidValue);
}

void batches() {
  hipStream_t stream = newStream();
  int *first = zeroed(), *second = zeroed(), given = 4, got = 0;
  // Each copy reads what the one before it wrote, and the last pair goes through pageable memory.
  void *to[] = {first, &got, second}, *from[] = {&given, first, &got};
  size_t sizes[] = {4, 4, 4}, failed = 0;
  HIP(hipMemcpyBatchAsync(to, from, sizes, 3, nullptr, nullptr, 0, &failed, stream));
  WANT(take(second) == 4 && take(first) == 4 && failed == SIZE_MAX);

  sizes[2] = 1 << 30;
  FAILS(hipMemcpyBatchAsync(to, from, sizes, 3, nullptr, nullptr, 0, &failed, stream), hipErrorInvalidValue);
  WANT(failed == 2 && take(first) == 0);

  char text[] = "abcdefghijklmnop", *packed = poisoned<char>(8);
  hipMemcpy3DBatchOp box = {};
  box.src.type = box.dst.type = hipMemcpyOperandTypePointer;
  box.src.op.ptr = {text, 4, 2}, box.dst.op.ptr = {packed, 0, 0};
  box.extent = {2, 2, 2}, box.srcAccessOrder = hipMemcpySrcAccessOrderStream;
  HIP(hipMemcpy3DBatchAsync(1, &box, &failed, 0, stream));
  HIP(hipStreamSynchronize(stream));
  want_each(packed, 8, [](int i) { return "abefijmn"[i]; });
}

void attributes() {
  hipStream_t first = newStream(), second = newStream();
  unsigned long long one, other;
  HIP(hipStreamGetId(first, &one));
  HIP(hipStreamGetId(second, &other));
  WANT(one != other);
  hipStreamAttrValue set = {}, got = {};
  set.syncPolicy = hipSyncPolicyYield;
  HIP(hipStreamSetAttribute(first, hipStreamAttributeSynchronizationPolicy, &set));
  HIP(hipStreamCopyAttributes(second, first));
  HIP(hipStreamGetAttribute(second, hipStreamAttributeSynchronizationPolicy, &got));
  WANT(got.syncPolicy == hipSyncPolicyYield);

  int *value = zeroed();
  hipLaunchAttribute cooperative = {};
  cooperative.id = hipLaunchAttributeCooperative, cooperative.val.cooperative = 1;
  hipLaunchConfig_t config = {dim3(1), dim3(1), 0, first, &cooperative, 1};
  // The argument is converted to the parameter's type.
  HIP(hipLaunchKernelEx(&config, append, value, char(9)));
  WANT(take(value) == 9);
  config.gridDim = dim3(1 << 24);
  FAILS(hipLaunchKernelEx(&config, append, value, 1), hipErrorCooperativeLaunchTooLarge);
}

void libraries() {
  hipLibrary_t library, owner;
  hipKernel_t kernel, listed;
  unsigned count;
  const char *name;
  HIP(hipLibraryLoadFromFile(&library, "module.co", nullptr, nullptr, 0, nullptr, nullptr, 0));
  HIP(hipLibraryGetKernel(&kernel, library, "scale"));
  HIP(hipLibraryGetKernelCount(&count, library));
  HIP(hipLibraryEnumerateKernels(&listed, 1, library));
  HIP(hipKernelGetLibrary(&owner, kernel));
  HIP(hipKernelGetName(&name, listed));
  WANT(count == 1 && listed == kernel && owner == library && !strcmp(name, "scale"));

  char input = 2;
  int *out = poisoned<int>(64);
  void *arguments[] = {&input, &out};
  HIP(hipLaunchKernel(kernel, dim3(1), dim3(64), arguments, 0, nullptr));
  want_each(out, 64, [](int) { return 106; });
  FAILS(hipLibraryGetKernel(&kernel, library, "absent"), hipErrorNotFound);
  HIP(hipLibraryUnload(library));
}

void entry_points() {
  void *found;
  hipDriverEntryPointQueryResult status;
  HIP(hipGetDriverEntryPoint("hipMemset", &found, hipEnablePerThreadDefaultStream, &status));
  WANT(found == (void *)hipMemset_spt && status == hipDriverEntryPointSuccess);
  HIP(hipGetDriverEntryPoint("hipAbsent", &found, hipEnableDefault, &status));
  WANT(!found && status == hipDriverEntryPointSymbolNotFound);
}

void ranges() {
  WANT(roctxRangePushA("outer") == 0 && roctxRangePushA("inner") == 1);
  std::thread([] { WANT(roctxRangePop() == -1); }).join();
  WANT(roctxRangePop() == 1 && roctxRangePop() == 0 && roctxRangePop() == -1);
}

int main() {
  for (auto chapter : {versions, rows, batches, attributes, libraries, entry_points, ranges})
    chapter();
}
