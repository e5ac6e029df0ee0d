#include "plan.h"
#include "../../host_work.h"

namespace fft {
namespace {

// No product of a plan's sizes or steps may pass this, so none overflows.
constexpr size_t MOST_ELEMENTS = size_t(1) << 48;

size_t times(size_t a, size_t b) {
  require(b == 0 || a <= MOST_ELEMENTS / b, HIPFFT_INVALID_SIZE);
  return a * b;
}

Layout embedded(const Shape &shape, Content content, size_t stride, const long long *embedding) {
  Layout layout = {content, stride, {}};
  for (size_t back = 0; back < shape.rank; back++) {
    layout.steps[2 - back] = layout.distance;
    if (back + 1 < shape.rank)
      layout.distance = times(layout.distance, embedding[shape.rank - 1 - back]);
  }
  return layout;
}

size_t kept(const Shape &shape, Content content, size_t axis) {
  return content == Content::half && axis + 1 == shape.rank ? shape.lengths[axis] / 2 + 1 : shape.lengths[axis];
}

Layout dense(const Shape &shape, Content content, bool in_place) {
  long long embedding[3];
  for (size_t axis = 0; axis < shape.rank; axis++)
    embedding[axis] = kept(shape, content, axis);
  if (content == Content::real && in_place)
    embedding[shape.rank - 1] = 2 * kept(shape, Content::half, shape.rank - 1);
  Layout layout = embedded(shape, content, 1, embedding);
  layout.distance *= embedding[0];
  return layout;
}

Content content_of(const Problem &problem, bool is_input) {
  return problem.is_complex() ? Content::complex : problem.ends_real() == is_input ? Content::half : Content::real;
}

} // namespace

Problem::Problem(const Request &request) : type(request.type) {
  bool is_double = type == HIPFFT_Z2Z || type == HIPFFT_D2Z || type == HIPFFT_Z2D;
  require(is_double || type == HIPFFT_C2C || type == HIPFFT_R2C || type == HIPFFT_C2R, HIPFFT_INVALID_TYPE);
  require(request.lengths && request.rank >= 1 && request.rank <= 3);
  require(request.batch > 0, HIPFFT_INVALID_SIZE);
  shape = {{}, size_t(request.rank), size_t(request.batch), is_double};
  for (size_t axis = 0, elements = shape.batch; axis < shape.rank; axis++) {
    require(request.lengths[axis] > 0, HIPFFT_INVALID_SIZE);
    elements = times(elements, shape.lengths[axis] = request.lengths[axis]);
  }
  for (bool is_input : {true, false}) {
    const Side &side = is_input ? request.in : request.out;
    if (!side.embedding)
      continue;
    Content content = content_of(*this, is_input);
    require(side.stride > 0 && (shape.batch == 1 || side.distance > 0 || (is_input && side.distance == 0)));
    for (size_t axis = 1; axis < shape.rank; axis++)
      require(side.embedding[axis] >= (long long)kept(shape, content, axis));
    Layout &layout = (is_input ? in : out).emplace(embedded(shape, content, side.stride, side.embedding));
    layout.distance = shape.batch == 1 ? dense(shape, content, false).distance : side.distance;
  }
}

Layout Problem::layout(bool is_input, bool in_place) const {
  return (is_input ? in : out).value_or(dense(shape, content_of(*this, is_input), in_place));
}

bool Problem::is_direct() const {
  auto is_dense = [wanted = dense(shape, Content::complex, false)](const Layout &layout) {
    return layout.distance == wanted.distance && std::equal(layout.steps, layout.steps + 3, wanted.steps);
  };
  return is_complex() && is_dense(layout(true, false)) && is_dense(layout(false, false));
}

} // namespace fft

using namespace fft;

size_t hipfftHandle_t::make(const Request &request) {
  require(!problem, HIPFFT_INVALID_PLAN);
  Problem wanted(request);
  bool is_host = false;
  size_t free, total = 0;
  require(device_is_host(is_host) == hipSuccess && hipMemGetInfo(&free, &total) == hipSuccess, HIPFFT_SETUP_FAILED);
  // An engine's tables grow with the lengths, so a size that no array could have is refused first.
  require(wanted.shape.bytes() / 2 <= total, HIPFFT_ALLOC_FAILED);
  if (allocates && wanted.work_bytes()) {
    check(hipMalloc(&work, wanted.work_bytes()));
    own_work = {work, [](void *memory) { (void)hipFree(memory); }};
  }
  engine = is_host ? host_engine(wanted.shape) : device_engine(wanted.shape);
  return problem.emplace(wanted).work_bytes();
}

void hipfftHandle_t::execute(hipfftType type, void *in, void *out, int direction) {
  require(problem.has_value(), HIPFFT_INVALID_PLAN);
  require(type == problem->type, HIPFFT_INVALID_TYPE);
  require(in && out && (direction == HIPFFT_FORWARD || direction == HIPFFT_BACKWARD));
  const Shape &shape = problem->shape;
  Layout result = problem->layout(false, in == out);
  if (problem->is_direct()) {
    engine->run(in, out, direction == HIPFFT_BACKWARD, stream);
    return scale == 1 ? void() : scatter(shape, result, out, out, scale, stream);
  }
  require(work, HIPFFT_NO_WORKSPACE);
  gather(shape, problem->layout(true, in == out), in, work, stream);
  engine->run(work, work, direction == HIPFFT_BACKWARD, stream);
  scatter(shape, result, out, work, scale, stream);
}
