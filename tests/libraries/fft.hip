// hipFFT agrees with the definition of the transform, worked out in long double.
// FLAGS: -lhipfft
// TIMEOUT: 600
// BUILD: few
// BUILD: many -DMANY
#include "../cases/check.h"
#include <complex>
#include <hipfft/hipfftXt.h>
#include <random>

#define FFT(call) WANT((call) == HIPFFT_SUCCESS)
using Exact = std::complex<long double>;

std::vector<Exact> transform(std::vector<Exact> values, const std::vector<int> &lengths, int sign) {
  size_t step = 1;
  for (int axis = lengths.size(); axis--; step *= lengths[axis]) {
    size_t n = lengths[axis];
    std::vector<Exact> roots, next(values.size());
    for (size_t k = 0; k < n; k++)
      roots.push_back(std::polar(1.0L, sign * 2 * acosl(-1) * k / n));
    for (size_t at = 0; at < values.size(); at++)
      for (size_t k = at / step % n, j = 0; j < n; j++)
        next[at] += values[at + (j - k) * step] * roots[j * k % n];
    values = next;
  }
  return values;
}

enum Kind { FORWARD, BACKWARD, FROM_REAL, TO_REAL };
enum Placing { APART, IN_PLACE, PADDED };

// One side of a transform: where each word of it lies, and a NaN in every other.
template <class R> struct Side {
  std::vector<int> embedding;
  int stride, distance, parts, kept, n;
  std::vector<int> lengths;

  Side(const std::vector<int> &lengths, bool is_real, bool is_half, Placing placing)
      : embedding(lengths), stride(placing == PADDED ? 2 : 1), parts(is_real ? 1 : 2), n(lengths.back()),
        lengths(lengths) {
    kept = is_half ? n / 2 + 1 : n;
    embedding.back() = is_real && placing == IN_PLACE ? 2 * (n / 2 + 1) : kept;
    distance = stride;
    for (int &size : embedding)
      distance *= size += placing == PADDED;
  }

  template <class F> void each(size_t count, F action) const {
    for (size_t at = 0; at < count; at++) {
      size_t rest = at, place = 0, step = stride;
      for (int axis = lengths.size(); axis--; step *= embedding[axis])
        place += rest % lengths[axis] * step, rest /= lengths[axis];
      if (int(at % n) < kept)
        action(at, (rest * distance + place) * parts);
    }
  }
};

template <class R> void compare(std::vector<int> lengths, int batch, Kind kind, Placing placing) {
  static std::mt19937 randomness;
  size_t count = batch;
  for (int n : lengths)
    count *= n;
  std::vector<Exact> signal(count);
  for (Exact &value : signal)
    value = {randomness() % 2001 / 1000.0L - 1, kind >= FROM_REAL ? 0 : randomness() % 2001 / 1000.0L - 1};
  std::vector<Exact> given = kind == TO_REAL ? transform(signal, lengths, -1) : signal;
  int sign = kind == BACKWARD || kind == TO_REAL ? 1 : -1;
  std::vector<Exact> want = transform(given, lengths, sign);

  Side<R> in(lengths, kind == FROM_REAL, kind == TO_REAL, placing),
      out(lengths, kind == TO_REAL, kind == FROM_REAL, placing);
  size_t words = batch * std::max(in.distance * in.parts, out.distance * out.parts);
  std::vector<R> host(words, NAN);
  R *from = poisoned<R>(words), *to = placing == IN_PLACE ? from : poisoned<R>(words);
  HIP(hipMemcpy(to, host.data(), words * sizeof(R), hipMemcpyHostToDevice));
  in.each(count, [&](size_t at, size_t place) {
    host[place + in.parts - 1] = given[at].imag(), host[place] = given[at].real();
  });
  HIP(hipMemcpy(from, host.data(), words * sizeof(R), hipMemcpyHostToDevice));

  hipfftHandle plan;
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  auto type = hipfftType((kind == FROM_REAL ? HIPFFT_R2C
                          : kind == TO_REAL ? HIPFFT_C2R
                                            : HIPFFT_C2C) +
                         (sizeof(R) == 8 ? 0x40 : 0));
  FFT(hipfftPlanMany(&plan, lengths.size(), lengths.data(), placing == PADDED ? in.embedding.data() : nullptr,
                     in.stride, in.distance, placing == PADDED ? out.embedding.data() : nullptr, out.stride,
                     out.distance, type, batch));
  HIP(hipStreamCreate(&stream));
  FFT(hipfftSetStream(plan, stream));
  bool is_captured = batch == 2;
  if (is_captured)
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  FFT(hipfftXtExec(plan, from, to, sign));
  if (is_captured) {
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiateWithFlags(&executable, graph, 0));
    HIP(hipGraphLaunch(executable, stream));
  }
  std::vector<R> got = fetch(to, words);
  FFT(hipfftDestroy(plan));

  long double error = 0, size = 0;
  out.each(count, [&](size_t at, size_t place) {
    error += norm(Exact(got[place], out.parts == 2 ? got[place + 1] : 0) - want[at]), size += norm(want[at]);
    got[place] = got[place + out.parts - 1] = NAN;
  });
  printf("%zu axes, the last of %d, kind %d: error %Lg\n", lengths.size(), lengths.back(), kind, sqrtl(error / size));
  WANT(sqrtl(error / size) < 8 * std::numeric_limits<R>::epsilon());
  for (R word : got)
    WANT(placing == IN_PLACE || std::isnan(word));
}

void settings() {
  hipfftHandle plan;
  size_t bytes;
  WANT(hipfftPlan1d(&plan, 0, HIPFFT_C2C, 1) == HIPFFT_INVALID_SIZE &&
       hipfftPlan1d(&plan, 8, hipfftType(0), 1) == HIPFFT_INVALID_TYPE);
  WANT(hipfftPlan3d(&plan, 1 << 30, 1 << 30, 1 << 30, HIPFFT_C2C) == HIPFFT_INVALID_SIZE);
  WANT(hipfftPlan2d(&plan, 1 << 22, 1 << 22, HIPFFT_C2C) == HIPFFT_ALLOC_FAILED);
  FFT(hipfftCreate(&plan));
  FFT(hipfftSetAutoAllocation(plan, 0));
  FFT(hipfftExtPlanScaleFactor(plan, 0.5));
  FFT(hipfftMakePlan1d(plan, 1, HIPFFT_R2C, 1, &bytes));
  float three = 3, *in = poisoned<float>(1);
  auto *out = poisoned<hipfftComplex>(1);
  HIP(hipMemcpy(in, &three, sizeof three, hipMemcpyHostToDevice));
  WANT(hipfftExecR2C(plan, in, out) == HIPFFT_NO_WORKSPACE && hipfftExecC2R(plan, out, in) == HIPFFT_INVALID_TYPE);
  FFT(hipfftSetWorkArea(plan, poisoned<char>(bytes)));
  FFT(hipfftExecR2C(plan, in, out));
  WANT(fetch(out, 1)[0] == hipfftComplex(1.5f, 0) && hipfftXtSetGPUs(plan, 0, nullptr) == HIPFFT_NOT_SUPPORTED);
}

int main() {
  settings();
  compare<float>({64}, 3, FORWARD, APART);
  compare<float>({6, 5}, 2, TO_REAL, IN_PLACE);
  compare<float>({3, 1, 8}, 3, FROM_REAL, PADDED);
#ifdef MANY
  for (Kind kind : {FORWARD, BACKWARD, FROM_REAL, TO_REAL}) {
    compare<float>({1009}, 2, kind, Placing(kind % 3));
    compare<double>({35, 18}, 3, kind, Placing((kind + 1) % 3));
    compare<float>({4, 7, 9}, 2, kind, Placing((kind + 2) % 3));
  }
  compare<float>({300, 256}, 1, BACKWARD, IN_PLACE);
  compare<double>({8192}, 1, FORWARD, APART);
#endif
}
