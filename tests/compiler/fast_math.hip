// -ffast-math chooses the fast sine and cosine, and lets sums be reordered, but spoils no other function.
// FLAGS: -ffast-math
#include "../cases/check.h"
#include <cmath>

struct Results {
  float sine, fast_sine, cosine, fast_cosine, exponential, logarithm, power, rounded, cancelled;
};

__global__ void compute(Results *out, float huge) {
  float x = (threadIdx.x + 1) * 0.0625f;
  out[threadIdx.x] = {sinf(x), __sinf(x),      cosf(x),  __cosf(x),        expf(x),
                      logf(x), powf(x, 1.75f), rintf(x), (x + huge) - huge};
}

bool is_near(float got, double wanted) { return std::fabs(got - wanted) <= 0x1p-22 * std::fabs(wanted); }

int main() {
  const int count = 256;
  auto *out = poisoned<Results>(count);
  compute<<<1, count>>>(out, 0x1p30f);
  double x = 0;
  for (Results got : fetch(out, count)) {
    x += 0.0625;
    WANT(got.sine == got.fast_sine && std::fabs(got.sine - std::sin(x)) < 1e-5);
    WANT(got.cosine == got.fast_cosine && std::fabs(got.cosine - std::cos(x)) < 1e-5);
    WANT(is_near(got.exponential, std::exp(x)) && is_near(got.logarithm, std::log(x)));
    WANT(is_near(got.power, std::pow(x, 1.75)) && got.rounded == std::nearbyint(x));
    WANT(got.cancelled == x);
  }
}
