// The kernels against loops in C++, against the same text as OpenCL C, and alone.
#include "loops.h"
#include "opencl_rival.h"
#include "workloads.h"
#include <list>

class LoopRival : public Rival {
public:
  explicit LoopRival(const std::string &name) : name(name) {}

  void pass_buffer(const void *contents, size_t size) override {
    void *copy = keep(contents, size);
    pass_value(&copy, sizeof copy);
  }

  void pass_value(const void *value, size_t size) override { arguments.push_back(keep(value, size)); }

  void run(Shape shape) override {
    run_loop(name, arguments.data(), shape.grid.x * shape.grid.y * shape.block.x * shape.block.y);
  }

  void read_first_buffer(void *contents, size_t size) override { std::memcpy(contents, kept.front().data(), size); }

private:
  void *keep(const void *bytes, size_t size) {
    return kept.emplace_back((const char *)bytes, (const char *)bytes + size).data();
  }

  std::string name;
  std::list<std::vector<char>> kept;
  std::vector<void *> arguments;
};

// Runs in benches/, where the driver finds the kernels' text.
int main(int count, char **arguments) {
  read_arguments(count, arguments);
  // OpenMP's idle threads would otherwise spin through Rosehip's turn.
  setenv("OMP_WAIT_POLICY", "passive", 1);
  auto each = [](const std::string &group, auto race) {
    for (const auto &[name, run] : ROWS)
      if (wanted(group + name)) {
        engine.seed();
        race(name, [&, run = run, row = group + name](Rival *rival) {
          Race race(row, rival);
          run(race);
        });
      }
  };
  if (!prefixes.empty() && prefixes[0] == "alone/") {
    each("alone/", [](auto, auto against) { against(nullptr); });
    std::printf("%.0f\n", memory_bytes("VmHWM"));
    return 0;
  }
  each("native/", [](const std::string &name, auto against) {
    LoopRival rival(name);
    against(&rival);
  });
  each("kernels/", [](const std::string &name, auto against) {
    static OpenCl cl;
    static cl_program program = cl.compile("#include \"independent.h\"\n#include \"idioms.h\"\n", "-I kernels");
    OpenClRival rival(cl, program, name);
    against(&rival);
  });
}
