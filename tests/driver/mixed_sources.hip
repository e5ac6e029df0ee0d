// One command takes HIP, C++, CUDA and C sources, ROCm's flags and awkward macros, and warns about none of them.
// FLAGS: {dir}/parts/fill.cpp {dir}/parts/plain.c {dir}/parts/fill.cu
// FLAGS: '-DTEXT="a  \"b\" $c é"' -D 'SUM=1 + 2' -DORDER=1 -UORDER -DORDER=2 -DN=1 -DM=1 -DK=1
// FLAGS: --offload-arch=gfx90a:xnack+ --offload-arch=gfx1100 -munsafe-fp-atomics -mllvm -amdgpu-function-calls=false
// FLAGS: --rocm-path=/opt/rocm -parallel-jobs=4 --offload-compress -lamdhip64
// FLAGS: -Wall -Wextra -Werror -fcf-protection -fstack-protector-strong -D_FORTIFY_SOURCE=2 -march=native -pthread
#include "../cases/check.h"

extern "C" int size_of_character_constant();
void fill_from_cpp(int *out);
void fill_from_cu(int *out);

__global__ void macros(int *out) { *out = sizeof TEXT + SUM * 100 + ORDER * 1000; }

int main() {
  WANT(size_of_character_constant() == sizeof(int));
  WANT(std::strcmp(TEXT, "a  \"b\" $c é") == 0);
  int *out = poisoned<int>(3);
  macros<<<1, 1>>>(out);
  fill_from_cpp(out + 1);
  fill_from_cu(out + 2);
  WANT((fetch(out, 3) == std::vector<int>{13 + 1 + 200 + 2000, 2, 3}));
}
