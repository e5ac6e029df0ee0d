// The kernels as OpenCL C, for a simulator. Prints each one's time, or the limit at which it was stopped.
#include "opencl_rival.h"
#include "workloads.h"
#include <sys/wait.h>
#include <unistd.h>

constexpr unsigned LIMIT_SECONDS = 1;

// Oclgrind has no sub-groups. Without their shuffles it has less to do.
const char *SOURCE = R"(
  #define intel_reqd_sub_group_size(size) vec_type_hint(int)
  #define sub_group_shuffle_xor(value, mask) (value)
  #define sub_group_shuffle(value, lane) (value)
  #include "independent.h"
  #include "idioms.h"
)";

class Stopped : public OpenClRival {
public:
  using OpenClRival::OpenClRival;

  void run(Shape shape) override {
    alarm(LIMIT_SECONDS);
    std::printf("%f us\n", 1e6 * seconds([&] { OpenClRival::run(shape); }));
    std::exit(0);
  }
};

int main() {
  OpenCl cl;
  cl_program program = cl.compile(SOURCE, "-cl-std=CL1.2 -I kernels");
  for (const auto &[name, run] : ROWS) {
    std::fflush(stdout);
    if (fork() == 0) {
      Stopped rival(cl, program, name);
      Race race(name, &rival, Race::RivalAlone);
      run(race);
    }
    int status;
    wait(&status);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
      std::printf("%u us\n", 1'000'000 * LIMIT_SECONDS);
    else
      REQUIRE(status == 0);
  }
}
