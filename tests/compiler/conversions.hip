// Integers are extended by the sign of their own type, whatever conversion comes next.
// FORMS: native portable
#include "../cases/check.h"

template <class Via, class To, class From> __global__ void convert(To *out, const From *in) {
  out[threadIdx.x] = To(Via(in[threadIdx.x]));
}

template <class From, class Via, class To> void check() {
  std::vector<From> numbers;
  for (int i = -32; i < 32; i++)
    numbers.push_back(i * 3);
  From *in = poisoned<From>(64);
  To *out = poisoned<To>(64);
  HIP(hipMemcpy(in, numbers.data(), 64 * sizeof(From), hipMemcpyHostToDevice));
  convert<Via><<<1, 64>>>(out, in);
  want_each(out, 64, [&](int i) { return To(Via(numbers[i])); });
}

template <class To> void check_all() {
  check<signed char, unsigned short, To>();
  check<signed char, unsigned, To>();
  check<short, unsigned long long, To>();
  check<unsigned char, int, To>();
}

int main() {
  check_all<float>();
  check_all<double>();
}
