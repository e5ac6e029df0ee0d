// Launches one kernel, by its name, so that what a GPU's driver would be given can be dumped.
#include "../../device/parts/textures.h"
#include <string>

struct Table {
  int count;
  float terms[150];
};

extern "C" {
__global__ void flag(volatile int *words) {
  while (words[0] == 7) {
  }
}
__global__ void table(float *out, Table table) { out[threadIdx.x] = table.terms[threadIdx.x % table.count]; }
__global__ void sum(float *out) { atomicAdd(out + threadIdx.x % 3, 1.0f); }
__global__ void cycles(long long *out) { *out = clock64(); }
__global__ void root(double *values) { values[threadIdx.x] = sqrt(values[threadIdx.x]) / 3; }
__global__ void colour(float4 *out, hipTextureObject_t image) {
  out[threadIdx.x] = tex2D<float4>(image, out->x, threadIdx.x);
}
}

int main(int, char **arguments) {
  std::string name = arguments[1];
  float *memory = poisoned<float>(128);
  if (name == "flag")
    flag<<<1, 64>>>((int *)memory);
  else if (name == "table")
    table<<<1, 64>>>(memory, Table{1});
  else if (name == "sum")
    sum<<<1, 64>>>(memory);
  else if (name == "root")
    root<<<1, 64>>>((double *)memory);
  else if (name == "colour")
    colour<<<1, 32>>>((float4 *)memory,
                      texture_for(resource_for(array_of<uchar4>({uchar4(0)}, {1, 1, 0})),
                                  sampling(hipAddressModeClamp, true, true, hipReadModeNormalizedFloat)));
  else
    cycles<<<1, 64>>>((long long *)memory);
  HIP(hipDeviceSynchronize());
}
