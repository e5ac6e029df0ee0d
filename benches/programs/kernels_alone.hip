// The kernels with no baseline, for a device that may have no OpenCL. The argument names one.
#include "workloads.h"

int main(int count, char **arguments) {
  for (const auto &[name, run] : ROWS)
    if (count == 1) {
      std::puts(name.c_str());
    } else if (name == arguments[1]) {
      Race race(name, nullptr);
      run(race);
    }
}
