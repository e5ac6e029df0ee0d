// printf returns the length of its text, as the host's does, and -1 for a format that it cannot follow.
// STDOUT: [   ab|0.1000000015|1.401298e-45|%|]
#include "../cases/check.h"
#include <cmath>
#include <random>
#include <string>

struct Call {
  char format[24];
  long long bits;
  int wanted;
};

// A float travels as an integer, so that this runs on devices with no double.
__global__ void print_each(const Call *calls, int *lengths) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  lengths[i] = printf(calls[i].format, calls[i].bits);
}

__global__ void print_several(int *length, int width, float tenth, float tiny, const char *none) {
  *length = printf("[%*.*s|%.10f|%e|%%|%.0s]\n", width, 2, "abc", tenth, tiny, none);
}

int main() {
  std::mt19937_64 random(1);
  auto one_of = [&](std::initializer_list<const char *> choices) { return choices.begin()[random() % choices.size()]; };
  const double edges[] = {0,    0.5,  1.5,     9.5,   99.95,  0.125,  1e-5,     9.9999e-5, 1e5,
                          1e22, 1e99, 9.96e99, 1e308, 5e-324, 1e-310, INFINITY, NAN,       999.5};
  std::vector<Call> calls = {{"%y\n", 0, -1}, {"%d %d\n", 0, -1}, {"%9999999d\n", 0, -1}, {"%5%\n", 0, 2}};
  while (calls.size() < 4096) {
    std::string format = std::string("%") + one_of({"", "", "+", " ", "-", "0", "'", "#", "+#"}) +
                         one_of({"", "", "9"}) + one_of({"", "", ".", ".1", ".2", ".3", ".17", ".60"});
    Call call{{}, (long long)random() >> random() % 64};
    if (random() % 3) {
      // Some releases of glibc drop the zeros that %#g must keep, where rounding changes the style.
      format += format.find('#') == format.npos ? one_of({"f", "e", "g", "G", "a"}) : one_of({"F", "E", "A"});
      double choices[] = {edges[random() % std::size(edges)], int(random() % 20000) / 16.0, int(random() % 2000) / 1e3,
                          std::ldexp(call.bits, int(random() % 2100) - 1140)};
      double real = choices[random() % 4] * (random() % 2 ? 1 : -1);
      std::memcpy(&call.bits, &real, sizeof real);
      call.wanted = std::snprintf(nullptr, 0, format.c_str(), real) + 1;
    } else {
      format += one_of({"d", "hhi", "hd", "lld", "u", "zu", "o", "llo", "hx", "lX", "p"});
      call.wanted = std::snprintf(nullptr, 0, format.c_str(), call.bits) + 1;
    }
    std::strcpy(call.format, (format + "\n").c_str());
    calls.push_back(call);
  }

  Call *on_device = poisoned<Call>(calls.size());
  HIP(hipMemcpy(on_device, calls.data(), calls.size() * sizeof(Call), hipMemcpyHostToDevice));
  int *lengths = poisoned<int>(calls.size());
  print_each<<<calls.size() / 64, 64>>>(on_device, lengths);
  std::vector<int> got = fetch(lengths, calls.size());
  for (size_t i = 0; i < calls.size(); i++)
    if (got[i] != calls[i].wanted) {
      std::fprintf(stderr, "FAIL got %d, want %d, for %llx in %s", got[i], calls[i].wanted, calls[i].bits,
                   calls[i].format);
      return 1;
    }

  print_several<<<1, 1>>>(lengths, 5, 0.1f, 0x1p-149f, nullptr);
  want_each(lengths, 1, [](int) { return sizeof "[   ab|0.1000000015|1.401298e-45|%|]"; });
}
