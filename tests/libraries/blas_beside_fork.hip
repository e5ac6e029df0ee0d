// A fork, such as PoCL's for each kernel that it links, must not stop the host's BLAS in the middle of a product.
// FLAGS: -lhipblas
// DEVICE: intel-cpu
// TIMEOUT: 30
#include "../cases/check.h"
#include <hipblas/hipblas.h>
#include <sys/wait.h>
#include <unistd.h>

int main() {
  const int n = 512, products = 40;
  const float one = 1;
  std::vector<float> ones(n * n, 1);
  float *a = poisoned<float>(n * n), *c = poisoned<float>(n * n);
  HIP(hipMemcpy(a, ones.data(), n * n * sizeof(float), hipMemcpyHostToDevice));
  HIP(hipMemset(c, 0, n * n * sizeof(float)));
  hipblasHandle_t handle;
  WANT(hipblasCreate(&handle) == HIPBLAS_STATUS_SUCCESS);
  for (int product = 0; product < products; product++) {
    WANT(hipblasSgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &one, a, n, a, n, &one, c, n) ==
         HIPBLAS_STATUS_SUCCESS);
    usleep(50 * product);
    pid_t child = fork();
    if (child == 0)
      _exit(0);
    WANT(waitpid(child, nullptr, 0) == child);
  }
  want_each(c, n * n, [=](int) { return n * products; });
}
