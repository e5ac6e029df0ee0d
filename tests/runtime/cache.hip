// Whatever has happened to the cache, results are right. The program runs itself in each state.
// DEVICE: intel-cpu
#include "parts/shell.h"

const fs::path KERNELS = "cache/kernels";
const std::string RUN = "ROSEHIP_LOG=debug ROSEHIP_CACHE_DIR=cache env -u ROSEHIP_DUMP_DIR ./self run";

std::vector<fs::path> entries() { return {fs::directory_iterator(KERNELS), {}}; }
bool builds(std::string before = "") { return passes(before + RUN) && said("built append"); }
bool loads() { return passes(RUN) && said("loaded append"); }

int main(int argc, char **) {
  if (argc == 2) {
    int *value = zeroed();
    append<<<1, 1>>>(value, 7);
    return take(value) != 7;
  }
  startShell();
  WANT(passes("seq 16 | xargs -P 16 -I {} env ROSEHIP_CACHE_DIR=cache ./self run"));
  WANT(entries().size() == 1 && loads());
  fs::path entry = entries()[0];
  fs::resize_file(entry, fs::file_size(entry) / 2);
  WANT(builds() && loads());

  // Past a limit on a file's size, the process is killed as it writes, or if it ignores that, finds the disk full.
  fs::remove(entry);
  WANT(builds("trap '' XFSZ; ulimit -f 2; ") && said("cannot write") && entries().empty());
  WANT(!builds("ulimit -f 2; ") && entries().size() == 1 && entries()[0] != entry);
  fs::resize_file(entries()[0], 1 << 20);
  WANT(builds("ROSEHIP_CACHE_MIB=1 ") && entries() == std::vector{entry});

  WANT(passes("ROSEHIP_CACHE_DIR=/proc/read-only ./self run") && output.empty());
  WANT(passes("env -u HOME -u XDG_CACHE_HOME -u ROSEHIP_CACHE_DIR ./self run") && output.empty());
}
