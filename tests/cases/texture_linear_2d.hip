// A 2-D texture object, read out of a struct by a function that is not inlined.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
struct Sampler {
  int pad;
  hipTextureObject_t texture;
};
__device__ __noinline__ float sample(const Sampler &s, float x, float y) { return tex2D<float>(s.texture, x, y); }
__global__ void midpoints(Sampler s, float *out) { out[threadIdx.x] = sample(s, threadIdx.x + 1.0f, 1.5f); }
int main() {
  float texels[4][8];
  for (int y = 0; y < 4; y++)
    for (int x = 0; x < 8; x++)
      texels[y][x] = 16 * y + 2 * x;
  hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  HIP(hipMallocArray(&resource.res.array.array, &format, 8, 4));
  HIP(hipMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 32, 32, 4, hipMemcpyHostToDevice));
  hipTextureDesc desc{};
  desc.addressMode[0] = desc.addressMode[1] = hipAddressModeClamp;
  desc.filterMode = hipFilterModeLinear;
  Sampler s{};
  HIP(hipCreateTextureObject(&s.texture, &resource, &desc, nullptr));
  float *out = poisoned<float>(8);
  midpoints<<<1, 8>>>(s, out);
  want_each(out, 8, [](int x) { return x < 7 ? 17 + 2 * x : 30; });
}
