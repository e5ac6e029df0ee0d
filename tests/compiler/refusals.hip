// What cannot be lowered is an error that names it and the function and line that it is in.
// BUILD: assembly -DASSEMBLY
// ERROR: in ns::helper(int*), called from kernel(int*): the instruction s_getpc_b64 in inline assembly
// ERROR: refusals.hip:29: note: the code that was refused is here
// BUILD: undefined -DUNDEFINED -g
// ERROR: refusals.hip:31: in ns::helper(int*), called from kernel(int*): undefined device function ns::elsewhere(int)
// BUILD: variable -DVARIABLE
// ERROR: in kernel(int*): undefined device variable ns::missing
// BUILD: intrinsic -DINTRINSIC
// ERROR: in ns::helper(int*), called from kernel(int*): the AMD intrinsic llvm.amdgcn.s.getpc is not supported
// BUILD: shared -DSHARED
// ERROR: in kernel(int*): its __shared__ variables take 80000 bytes
// BUILD: recursion -DRECURSION
// ERROR: in ns::helper(int*): a barrier or warp operation in a recursive function is not supported
// BUILD: arguments -DARGUMENTS
// ERROR: in too_many(Large): the arguments take 32769 bytes
// BUILD: signature -DSIGNATURE
// ERROR: __rosehip_print_size is called as
#include <hip/hip_runtime.h>

extern "C" __device__ int __rosehip_print_size(double);

namespace ns {
__device__ int elsewhere(int);
extern __device__ int missing;

__device__ void helper(int *p) {
#if defined(ASSEMBLY)
  asm volatile("s_getpc_b64 %0" : "=s"(*(long *)p));
#elif defined(UNDEFINED)
  *p = elsewhere(*p);
#elif defined(VARIABLE)
  *p = missing;
#elif defined(INTRINSIC)
  *p = __builtin_amdgcn_s_getpc();
#elif defined(SHARED)
  __shared__ int tile[20000];
  tile[p[1]] = 1, *p = tile[*p];
#elif defined(RECURSION)
  if (*p)
    helper(p + 1);
  __syncthreads();
#elif defined(SIGNATURE)
  *p = __rosehip_print_size(*p);
#endif
}
} // namespace ns

__global__ void kernel(int *p) { ns::helper(p); }

#ifdef ARGUMENTS
struct Large {
  char bytes[32769];
};
__global__ void too_many(Large) {}
#endif

int main() {}
