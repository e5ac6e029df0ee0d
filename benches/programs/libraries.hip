// hipBLAS and hipFFT, against the libraries that a user of a CPU or of OpenCL would call.
#include "opencl.h"
#include <clblast_c.h>
#include <fftw3.h>
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#include <hipfft/hipfft.h>
#include <random>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

extern "C" void cblas_sgemm(int, int, int, int, int, int, float, const float *, int, const float *, int, float, float *,
                            int);
extern "C" void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int, double,
                            double *, int);

template <class T> struct Operand {
  std::vector<T> host;
  T *device;

  explicit Operand(size_t count) : host(count) {
    std::generate(host.begin(), host.end(), [random = std::mt19937()]() mutable { return int(random() % 9) - 4; });
    HIP(hipMalloc(&device, count * sizeof(T)));
    HIP(hipMemcpy(device, host.data(), count * sizeof(T), hipMemcpyHostToDevice));
  }
  ~Operand() { HIP(hipFree(device)); }

  void require_same(T tolerance) const {
    std::vector<T> got(host.size());
    HIP(hipMemcpy(got.data(), device, got.size() * sizeof(T), hipMemcpyDeviceToHost));
    REQUIRE(std::equal(got.begin(), got.end(), host.begin(), [=](T a, T b) { return std::abs(a - b) <= tolerance; }));
  }
};

// The first run of each side builds its kernels.
Times race(int rounds, const Work &rosehip, const Work &baseline) {
  Work finished = [&] {
    rosehip();
    HIP(hipDeviceSynchronize());
  };
  finished(), baseline();
  return compare(rounds, finished, baseline);
}

// `baseline` is given the operands, and makes the work that leaves their product in the last one's host copy.
template <class T, class Gemm, class Baseline> void product(const char *row, int n, Gemm gemm, Baseline baseline) {
  if (!wanted(row))
    return;
  hipblasHandle_t handle;
  REQUIRE(hipblasCreate(&handle) == 0);
  Operand<T> a(n * n), b(n * n), c(n * n);
  T one = 1, zero = 0;
  Work ours = [&] {
    REQUIRE(gemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &one, a.device, n, b.device, n, &zero, c.device, n) == 0);
  };
  Times times = race(7, ours, baseline(n, a.host, b.host, c.host));
  c.require_same(0);
  report(row, times);
}

template <class Gemm> auto by_openblas(Gemm gemm) {
  return [=](int n, auto &a, auto &b, auto &c) -> Work {
    return [=, &a, &b, &c] { gemm(102, 111, 111, n, n, n, 1, a.data(), n, b.data(), n, 0, c.data(), n); };
  };
}

Work by_clblast(int n, std::vector<float> &a, std::vector<float> &b, std::vector<float> &c) {
  static OpenCl cl;
  auto buffer = [](auto &values) {
    return clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, values.size() * 4, values.data(), nullptr);
  };
  cl_mem first = buffer(a), second = buffer(b), result = buffer(c);
  Work work = [=] {
    CL(CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1, first, 0, n, second, 0,
                    n, 0, result, 0, n, &cl.queue, nullptr));
    CL(clFinish(cl.queue));
  };
  work();
  CL(clEnqueueReadBuffer(cl.queue, result, true, 0, c.size() * 4, c.data(), 0, nullptr, nullptr));
  return work;
}

void transforms(const char *row, int n, int batch) {
  if (!wanted(row))
    return;
  Operand<float> in(2 * n * batch), out(2 * n * batch);
  std::vector<float> signal(in.host.size());
  fftwf_init_threads();
  fftwf_plan_with_nthreads(std::thread::hardware_concurrency());
  fftwf_plan theirs = fftwf_plan_many_dft(1, &n, batch, (fftwf_complex *)signal.data(), nullptr, 1, n,
                                          (fftwf_complex *)out.host.data(), nullptr, 1, n, FFTW_FORWARD, FFTW_MEASURE);
  std::copy(in.host.begin(), in.host.end(), signal.begin());
  hipfftHandle ours;
  REQUIRE(hipfftPlan1d(&ours, n, HIPFFT_C2C, batch) == 0);
  auto run = [&] {
    REQUIRE(hipfftExecC2C(ours, (hipfftComplex *)in.device, (hipfftComplex *)out.device, HIPFFT_FORWARD) == 0);
  };
  Times times = race(21, run, [&] { fftwf_execute(theirs); });
  out.require_same(2e-5f * sqrtf(n));
  report(row, times);
}

int main(int count, char **arguments) {
  read_arguments(count, arguments);
  // A process chooses once whether to use the host's BLAS.
  if (fork() == 0) {
    setenv("ROSEHIP_HOST_BLAS", "", 1);
    product<float>("libraries/own_sgemm_1024", 1024, hipblasSgemm, by_clblast);
    return 0;
  }
  int status;
  REQUIRE(wait(&status) > 0 && status == 0);
  product<float>("libraries/sgemm_2048", 2048, hipblasSgemm, by_openblas(cblas_sgemm));
  product<double>("libraries/dgemm_2048", 2048, hipblasDgemm, by_openblas(cblas_dgemm));
  transforms("libraries/fft_of_a_million", 1 << 20, 1);
  transforms("libraries/1024_ffts_of_1024", 1024, 1024);
}
