// The kernels against the same text as OpenCL C.
#include "opencl_rival.h"
#include "workloads.h"

// Runs in benches/, where the driver finds the kernels' text.
int main(int count, char **arguments) {
  read_arguments(count, arguments);
  OpenCl cl;
  cl_program program = cl.compile("#include \"independent.h\"\n#include \"cooperative.h\"\n", "-I kernels");
  for (const auto &[name, run] : ROWS)
    if (wanted("kernels/" + name)) {
      engine.seed();
      OpenClRival rival(cl, program, name);
      Race race("kernels/" + name, &rival);
      run(race);
    }
}
