// The host's generators of hipRAND give the sequences that define them.
// FLAGS: -lhiprand
#include "../cases/check.h"
#include <hiprand/hiprand.h>

std::vector<unsigned> first_four(hiprandRngType_t kind, unsigned long long seed) {
  hiprandGenerator_t generator;
  unsigned *values = poisoned<unsigned>(4);
  WANT(hiprandCreateGenerator(&generator, kind) == HIPRAND_STATUS_SUCCESS);
  WANT(kind == HIPRAND_RNG_QUASI_SOBOL32 ||
       hiprandSetPseudoRandomGeneratorSeed(generator, seed) == HIPRAND_STATUS_SUCCESS);
  WANT(hiprandGenerate(generator, values, 4) == HIPRAND_STATUS_SUCCESS);
  return fetch(values, 4);
}

int main() {
  // Random123's known answer for a key and a counter of zeros.
  WANT(first_four(HIPRAND_RNG_PSEUDO_PHILOX4_32_10, 0) ==
       (std::vector<unsigned>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  // 0, 1/2, 3/4 and 1/4.
  WANT(first_four(HIPRAND_RNG_QUASI_SOBOL32, 0) == (std::vector<unsigned>{0, 0x80000000, 0xc0000000, 0x40000000}));
}
