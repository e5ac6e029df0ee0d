// Launches one kernel, by its name, so that what a GPU's driver would be given can be dumped.
#include "../../cases/check.h"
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
  else
    cycles<<<1, 64>>>((long long *)memory);
  HIP(hipDeviceSynchronize());
}
