// On a CPU device, RustFFT does the work: see ../host.
#include "../../host_work.h"
#include "engine.h"

extern "C" void *rosehip_fft_create(const size_t (*lengths)[3], size_t rank, bool is_double);
extern "C" void rosehip_fft_destroy(void *plan);
extern "C" void rosehip_fft_run(const void *plan, void *from, void *to, size_t elements, bool is_inverse);

namespace fft {
namespace {

struct HostEngine : Engine {
  // Queued work may outlive the handle.
  std::shared_ptr<void> plan;
  size_t elements;

  explicit HostEngine(const Shape &shape)
      : plan(rosehip_fft_create(&shape.lengths, shape.rank, shape.is_double), rosehip_fft_destroy),
        elements(shape.elements()) {}

  void run(void *from, void *to, bool is_inverse, hipStream_t stream) override {
    check(run_on_host(stream, [=, plan = plan, elements = elements] {
      rosehip_fft_run(plan.get(), from, to, elements, is_inverse);
    }));
  }
};

} // namespace

std::unique_ptr<Engine> host_engine(const Shape &shape) { return std::make_unique<HostEngine>(shape); }

} // namespace fft
