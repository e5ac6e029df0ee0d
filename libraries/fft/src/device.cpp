// On a GPU, VkFFT writes kernels for the shape, and builds them with hipRTC.
#include "engine.h"

#define VKFFT_BACKEND 2
#include <vkFFT.h>

namespace fft {
namespace {

// VkFFT keeps the addresses of these members.
class DeviceEngine : public Engine {
  VkFFTApplication application = {};
  hipDevice_t device;
  hipStream_t stream = nullptr;
  pfUINT bytes;
  void *buffer = nullptr;
  // Every length is one.
  bool is_identity;

public:
  explicit DeviceEngine(const Shape &shape) : bytes(shape.bytes()), is_identity(shape.elements() == shape.batch) {
    if (is_identity)
      return;
    check(hipGetDevice(&device));
    VkFFTConfiguration wanted = {};
    for (size_t axis = shape.rank; axis--;)
      if (shape.lengths[axis] > 1)
        wanted.size[wanted.FFTdim++] = shape.lengths[axis];
    wanted.numberBatches = shape.batch, wanted.doublePrecision = shape.is_double;
    wanted.device = &device, wanted.stream = &stream, wanted.num_streams = 1, wanted.bufferSize = &bytes;
    // Otherwise its factors would come from the fast and rough sine.
    wanted.useLUT = 1;
    VkFFTResult result = initializeVkFFT(&application, wanted);
    if (result != VKFFT_SUCCESS)
      fprintf(stderr, "rosehip: VkFFT cannot plan the transform: %s\n", getVkFFTErrorString(result));
    require(result == VKFFT_SUCCESS,
            result == VKFFT_ERROR_FAILED_TO_ALLOCATE ? HIPFFT_ALLOC_FAILED : HIPFFT_SETUP_FAILED);
  }

  ~DeviceEngine() override {
    if (!is_identity)
      deleteVkFFT(&application);
  }

  void run(void *from, void *to, bool is_inverse, hipStream_t on) override {
    if (from != to)
      check(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, on));
    stream = on, buffer = to;
    VkFFTLaunchParams launch = {};
    launch.buffer = &buffer;
    require(is_identity || VkFFTAppend(&application, is_inverse ? 1 : -1, &launch) == VKFFT_SUCCESS,
            HIPFFT_EXEC_FAILED);
  }
};

} // namespace

std::unique_ptr<Engine> device_engine(const Shape &shape) { return std::make_unique<DeviceEngine>(shape); }

} // namespace fft
