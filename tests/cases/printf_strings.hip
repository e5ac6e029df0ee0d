// %s takes strings chosen and built at run time, with widths; each call prints in one piece.
// BUILD: optimised
// FORMS: native portable
// BUILD: debug -O0 -g
#include "check.h"
#include <algorithm>
#include <string>
#include <unistd.h>
__global__ void speak(const char *from_host) {
  char built[3] = {char('a' + threadIdx.x % 26), '%', 0};
  printf("%s|%-5s|%.2s|%*d|%lld|%5.1f|100%%\n", threadIdx.x & 1 ? "odd" : "even", built, from_host, 3, int(threadIdx.x),
         1ll << 40, 2.5f);
}
int main() {
  char *text = poisoned<char>(5);
  HIP(hipMemcpy(text, "host", 5, hipMemcpyHostToDevice));
  FILE *log = std::tmpfile();
  int terminal = dup(1);
  dup2(fileno(log), 1);
  speak<<<1, 64>>>(text);
  hipError_t status = hipDeviceSynchronize();
  std::fflush(stdout);
  dup2(terminal, 1);
  HIP(status);
  std::rewind(log);
  std::vector<std::string> got, want;
  char line[200];
  while (std::fgets(line, sizeof line, log))
    got.push_back(line);
  for (int t = 0; t < 64; t++) {
    std::snprintf(line, sizeof line, "%s|%c%%   |ho|%3d|1099511627776|  2.5|100%%\n", t & 1 ? "odd" : "even",
                  'a' + t % 26, t);
    want.push_back(line);
  }
  std::sort(got.begin(), got.end());
  std::sort(want.begin(), want.end());
  WANT(got == want);
}
