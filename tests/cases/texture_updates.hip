// A texture sees every way of writing its array, in the order of streams, though a GPU samples a copy of it.
// BUILD: usual
// FORMS: portable
// BUILD: opencl
// DEVICE: mali-g52
// ENV: ROSEHIP_LOG=debug
// STDERR: (native, with images)
// BUILD: level_zero
// DEVICE: level0-gpu
// ENV: ROSEHIP_LOG=debug
// STDERR: (native, with images)
// BUILD: vulkan
// DEVICE: vulkan-8
// ENV: ROSEHIP_LOG=debug
// STDERR: (native, with images)
// BUILD: unfiltered
// DEVICE: mali-g52
// ENV: ROSEHIP_TEST_DRIVER=unfiltered ROSEHIP_LOG=info
// STDERR: accuracy is Wrong
// BUILD: unfiltered_and_forced
// DEVICE: mali-g52
// ENV: ROSEHIP_TEST_DRIVER=unfiltered ROSEHIP_TEXTURES=images
// EXIT: 1
#include "../device/parts/textures.h"
#include <functional>
#include <numeric>

constexpr int width = 6, height = 4, depth = 3, texels = width * height * depth;

// Each thread reads its texel's centre, and halfway to the next.
__global__ void read_all(hipTextureObject_t texture, float2 *out) {
  float x = threadIdx.x + 0.5f, y = threadIdx.y + 0.5f, z = threadIdx.z + 0.5f;
  out[(threadIdx.z * height + threadIdx.y) * width + threadIdx.x] = {tex3D<float>(texture, x, y, z),
                                                                     tex3D<float>(texture, x + 0.5f, y, z)};
}

__global__ void write_one(hipSurfaceObject_t surface, float value) { surf3Dwrite(value, surface, 8, 1, 2); }

std::vector<float> wanted(texels);
hipTextureObject_t volume;
float2 *out;

void read_on(hipStream_t stream) { read_all<<<1, dim3(width, height, depth), 0, stream>>>(volume, out); }

void check() {
  HIP(hipDeviceSynchronize());
  std::vector<float2> got = fetch(out, texels);
  for (int i = 0; i < texels; i++) {
    float next = wanted[i + (i % width < width - 1)];
    WANT(fabsf(got[i].x - wanted[i]) < 0.01f && fabsf(got[i].y - (wanted[i] + next) / 2) < 0.01f);
  }
}

// Describes a copy of new values from `source` to a box of the array.
hipMemcpy3DParms box(hipArray_t array, float *source, hipPos at, hipExtent extent) {
  static float value = 100;
  float *next = source;
  for (size_t z = at.z; z < at.z + extent.depth; z++)
    for (size_t y = at.y; y < at.y + extent.height; y++)
      for (size_t x = at.x; x < at.x + extent.width; x++)
        *next++ = wanted[(z * height + y) * width + x] = value++;
  hipMemcpy3DParms copy{};
  copy.srcPtr = make_hipPitchedPtr(source, extent.width * sizeof(float), extent.width, extent.height);
  copy.dstArray = array;
  copy.dstPos = at;
  copy.extent = extent;
  copy.kind = hipMemcpyDefault;
  return copy;
}

hipGraphExec_t captured(hipStream_t stream, std::function<void()> work) {
  hipGraph_t graph;
  hipGraphExec_t executable;
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  work();
  HIP(hipStreamEndCapture(stream, &graph));
  HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  return executable;
}

int main() {
  std::iota(wanted.begin(), wanted.end(), 0);
  hipArray_t array = array_of(wanted, {width, height, depth}), other = array_of(wanted, {width, height, depth});
  hipResourceDesc resource = resource_for(array);
  volume = texture_for(resource, sampling(hipAddressModeClamp, true));
  out = poisoned<float2>(texels);
  read_on(nullptr);
  check();

  float pageable[texels], *pinned;
  hipMemcpy3DParms copy = box(array, pageable, {1, 1, 1}, {3, 2, 2});
  HIP(hipMemcpy3D(&copy));
  read_on(nullptr);
  check();

  // Two streams write the two sides of the same rows, and a third reads after both.
  HIP(hipHostMalloc(&pinned, sizeof pageable));
  hipStream_t streams[3];
  for (hipStream_t &stream : streams)
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  for (size_t side = 0; side < 2; side++) {
    copy = box(array, pinned + side * texels / 2, {side * width / 2, 0, 0}, {width / 2, height, depth});
    HIP(hipMemcpy3DAsync(&copy, streams[side]));
    hipEvent_t written;
    HIP(hipEventCreate(&written));
    HIP(hipEventRecord(written, streams[side]));
    HIP(hipStreamWaitEvent(streams[2], written));
  }
  read_on(streams[2]);
  check();

  copy = box(other, pageable, {0, 2, 0}, {width, 2, 1});
  HIP(hipMemcpy3D(&copy));
  copy.srcPtr = {};
  copy.srcArray = other;
  copy.srcPos = copy.dstPos;
  copy.dstArray = array;
  HIP(hipMemcpy3D(&copy));
  read_on(nullptr);
  check();

  // A run of bytes that starts and ends within texels, and changes only the one between.
  std::vector<float> run = {wanted[4], 55, wanted[6]};
  wanted[5] = 55;
  HIP(hipMemcpyToArray(array, 4 * sizeof(float) + 1, 0, (char *)run.data() + 1, 10, hipMemcpyHostToDevice));
  read_on(nullptr);
  check();

  copy = box(array, pinned, {0, 0, 1}, {width, height, 1});
  hipGraphExec_t graph = captured(streams[0], [&] {
    HIP(hipMemcpy3DAsync(&copy, streams[0]));
    read_on(streams[0]);
  });
  for (int round = 0; round < 2; round++) {
    box(array, pinned, copy.dstPos, copy.extent);
    HIP(hipGraphLaunch(graph, streams[0]));
    check();
  }

  // The graph was made before any kernel could write the array.
  hipSurfaceObject_t surface;
  HIP(hipCreateSurfaceObject(&surface, &resource));
  float &written = wanted[(2 * height + 1) * width + 2];
  write_one<<<1, 1, 0, streams[0]>>>(surface, written = -1);
  read_on(streams[0]);
  check();
  write_one<<<1, 1, 0, streams[0]>>>(surface, written = -2);
  HIP(hipGraphLaunch(graph, streams[0]));
  check();

  HIP(hipGraphExecDestroy(graph));
  HIP(hipDestroySurfaceObject(surface));
  HIP(hipDestroyTextureObject(volume));
  HIP(hipFreeArray(array));
  HIP(hipFreeArray(other));
}
