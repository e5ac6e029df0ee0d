// Variables and functions marked used, and a static one that only the host names, survive lowering.
// BUILD: optimised
// FORMS: native portable
// BUILD: debug -O0 -g
#include "check.h"
__attribute__((used)) __device__ int kept = 5;
__attribute__((used)) static __device__ int kept_function(int x) { return x + kept; }
static __device__ int host_only = 9;
static __device__ int counter;
__global__ void bump() { atomicAdd(&counter, kept_function(1)); }
int main() {
  int v = 0;
  HIP(hipMemcpyFromSymbol(&v, HIP_SYMBOL(host_only), sizeof v));
  WANT(v == 9);
  v = 10;
  HIP(hipMemcpyToSymbol(HIP_SYMBOL(kept), &v, sizeof v));
  bump<<<2, 3>>>();
  HIP(hipMemcpyFromSymbol(&v, HIP_SYMBOL(counter), sizeof v));
  WANT(v == 66);
}
