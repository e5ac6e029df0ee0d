// hipBLAS agrees with netlib's reference BLAS, in each form and pointer mode.
// FLAGS: -lhipblas -Wl,--no-as-needed '-DREFERENCE_BLAS="{deps}/netlib/libblas.so.3"'
// TIMEOUT: 600
// BUILD: single
// ARGS: s
// BUILD: others
// ARGS: d c z
#include "parts/reference.h"
#include <complex>

struct Routine {
  const char *precisions, *name, *parameters;
};

const Routine ROUTINES[] = {
    {"sdcz", "axpy", "naxy"},       {"sdcz", "copy", "nxy"},        {"sdcz", "swap", "nyy"},
    {"sdcz", "scal", "nay"},        {"c", "sscal", "nry"},          {"z", "dscal", "nry"},
    {"sd", "rot", "nyyra"},         {"c", "srot", "nyyrr"},         {"z", "drot", "nyyrr"},
    {"sdcz", "gemv", "tmnaAxby"},   {"sdcz", "gbmv", "tmnwwaAxby"}, {"sd", "symv", "unaAxby"},
    {"cz", "hemv", "unaAxby"},      {"sd", "sbmv", "unwaAxby"},     {"cz", "hbmv", "unwaAxby"},
    {"sd", "spmv", "unaPxby"},      {"cz", "hpmv", "unaPxby"},      {"sdcz", "trmv", "utdnAy"},
    {"sdcz", "tpmv", "utdnPy"},     {"sdcz", "tbmv", "utdnwAy"},    {"sdcz", "trsv", "utdnTy"},
    {"sdcz", "tpsv", "utdnPy"},     {"sdcz", "tbsv", "utdnwTy"},    {"sd", "ger", "mnaxxC"},
    {"cz", "geru", "mnaxxC"},       {"cz", "gerc", "mnaxxC"},       {"sd", "syr", "unaxC"},
    {"cz", "her", "unrxC"},         {"sd", "spr", "unaxQ"},         {"cz", "hpr", "unrxQ"},
    {"sd", "syr2", "unaxxC"},       {"cz", "her2", "unaxxC"},       {"sd", "spr2", "unaxxQ"},
    {"cz", "hpr2", "unaxxQ"},       {"sdcz", "gemm", "ttmnkaAAbC"}, {"sdcz", "symm", "lumnaAAbC"},
    {"cz", "hemm", "lumnaAAbC"},    {"sdcz", "syrk", "usnkaAbC"},   {"cz", "herk", "uhnkrAqC"},
    {"sdcz", "syr2k", "usnkaAAbC"}, {"cz", "her2k", "uhnkaAAqC"},   {"sdcz", "trmm", "lutdmnaAC="},
    {"sdcz", "trsm", "lutdmnaTC"},
};

template <class F> F *ours(std::string name) {
  name[0] = toupper(name[0]);
  return reinterpret_cast<F *>(dlsym(RTLD_DEFAULT, ("hipblas" + name).c_str()));
}

// A length that needs several blocks, and values whose squares are out of range.
template <class R> void reductions(hipblasHandle_t handle, std::string letter, bool is_complex) {
  std::string real = sizeof(R) == 4 ? "s" : "d", both = is_complex ? real + letter : letter;
  using Measure = hipblasStatus_t(hipblasHandle_t, int, const R *, int, void *);
  for (int n : {0, 5, 20001})
    for (R scale : {R(1), std::numeric_limits<R>::max() / 1000000, std::numeric_limits<R>::min() * 1000000}) {
      std::vector<R> x(4 * n + 4);
      for (R &value : x)
        value = int(uniform() * 100) * scale / 100;
      R *device = on_device(x), got[2];
      int two = 2, place;
      for (std::string name : {"nrm2", "asum"}) {
        BLAS(ours<Measure>(both + name)(handle, n, device, 2, got));
        WANT(is_close(*got / scale, reference<R(int *, R *, int *)>(both + name)(&n, x.data(), &two) / scale, 20));
      }
      BLAS(ours<Measure>("i" + letter + "amax")(handle, n, device, 2, &place));
      WANT(place == (reference<int(int *, R *, int *)>("i" + letter + "amax")(&n, x.data(), &two)));
      if (scale == 1) {
        int back = -1;
        std::complex<double> want = 0;
        auto at = [&](int i) { return is_complex ? std::complex<double>(x[2 * i], x[2 * i + 1]) : x[i]; };
        for (int i = 0; i < n; i++)
          want += conj(at(2 * i)) * at(n - 1 - i);
        using Dot = hipblasStatus_t(hipblasHandle_t, int, R *, int, R *, int, R *);
        BLAS(ours<Dot>(letter + (is_complex ? "dotc" : "dot"))(handle, n, device, 2, device, back, got));
        WANT(is_close<R>(got[0], want.real(), 50) && (!is_complex || is_close<R>(got[1], want.imag(), 50)));
      }
      HIP(hipFree(device));
    }
}

// Each rotation is made on the host and on the device. A modified one is then applied.
template <class R> void rotations(hipblasHandle_t handle, std::string letter, bool is_complex) {
  for (int trial = 0; trial < 24; trial++)
    for (std::string name : {"rotg", "rotmg"}) {
      if (is_complex && name == "rotmg")
        continue;
      std::vector<R> want(14);
      for (R &value : want)
        value = randomness() % 8 ? uniform() : 0;
      if (name == "rotmg")
        want[0] = std::fabs(want[0]), want[2] = std::fabs(want[2]);
      std::vector<R> got = want;
      bool on_host = trial % 2;
      R *device = on_device(got), *given = on_host ? got.data() : device;
      auto words = [](R *at) {
        return Words{intptr_t(at), intptr_t(at + 2), intptr_t(at + 4), intptr_t(at + 6), intptr_t(at + 8)};
      };
      call(reference(letter + name), words(want.data()));
      Words arguments = words(given);
      arguments.insert(arguments.begin(), intptr_t(handle));
      BLAS(hipblasSetPointerMode(handle, on_host ? HIPBLAS_POINTER_MODE_HOST : HIPBLAS_POINTER_MODE_DEVICE));
      BLAS(call(ours<void>(letter + name), arguments));
      if (name == "rotmg") {
        std::vector<R> pair = {2, 3};
        R *vectors = on_device(pair);
        int one = 1;
        reference<void(int *, R *, int *, R *, int *, R *)>(letter + "rotm")(&one, &pair[0], &one, &pair[1], &one,
                                                                             &want[8]);
        BLAS(call(ours<void>(letter + "rotm"),
                  {intptr_t(handle), 1, intptr_t(vectors), 1, intptr_t(vectors + 1), 1, intptr_t(given + 8)}));
        auto rotated = fetch(vectors, 2);
        WANT(is_close(rotated[0], pair[0], 1) && is_close(rotated[1], pair[1], 1));
      }
      if (!on_host)
        got = fetch(device, got.size());
      for (size_t at = 0; at < got.size(); at++)
        WANT(is_close(got[at], want[at], 1));
    }
}

template <class R> void precision(std::string letter) {
  hipblasHandle_t handle;
  hipStream_t stream;
  BLAS(hipblasCreate(&handle));
  HIP(hipStreamCreate(&stream));
  BLAS(hipblasSetStream(handle, stream));
  bool is_complex = letter == "c" || letter == "z";
  reductions<R>(handle, letter, is_complex);
  rotations<R>(handle, letter, is_complex);
  for (const Routine &routine : ROUTINES)
    for (int trial = 0; trial < 12 && strchr(routine.precisions, letter[0]); trial++)
      compare<R>(handle, letter + routine.name, routine.parameters, is_complex, trial);
  BLAS(hipblasDestroy(handle));
}

int main(int count, char **letters) {
  WANT(count > 1);
  for (int at = 1; at < count; at++)
    strchr("sc", *letters[at]) ? precision<float>(letters[at]) : precision<double>(letters[at]);
}
