// hipFFT's entry points. Every way of making or sizing a plan is `hipfftMakePlanMany64` or `hipfftGetSizeMany64`.
#include "plan.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <hipfft/hipfftXt.h>
#include <utility>

using namespace fft;
using Long = long long;

namespace {

template <class Action> hipfftResult guard(Action action) {
  try {
    action();
    return HIPFFT_SUCCESS;
  } catch (hipfftResult result) {
    return result;
  } catch (const std::bad_alloc &) {
    return HIPFFT_ALLOC_FAILED;
  }
}

hipfftHandle_t &get(hipfftHandle plan) {
  require(plan, HIPFFT_INVALID_PLAN);
  return *plan;
}

template <class T> void give(T *place, T value) {
  require(place);
  *place = value;
}

// A list of up to three `int`s, or null.
struct Widened {
  Long values[3], *list;
  Widened(const int *given, int rank) : list(given ? values : nullptr) {
    std::copy_n(given, given ? std::clamp(rank, 0, 3) : 0, values);
  }
};

hipfftType type_of(hipDataType in, hipDataType out, hipDataType execution) {
  bool is_double = execution == HIP_C_64F;
  require(is_double || execution == HIP_C_32F, execution == HIP_C_16F ? HIPFFT_NOT_SUPPORTED : HIPFFT_INVALID_VALUE);
  hipDataType real = is_double ? HIP_R_64F : HIP_R_32F;
  require((in == execution && (out == in || out == real)) || (in == real && out == execution));
  return in == real    ? (is_double ? HIPFFT_D2Z : HIPFFT_R2C)
         : out == real ? (is_double ? HIPFFT_Z2D : HIPFFT_C2R)
                       : (is_double ? HIPFFT_Z2Z : HIPFFT_C2C);
}

template <class Make> hipfftResult create(hipfftHandle *plan, Make make) {
  hipfftResult result = hipfftCreate(plan);
  if (result == HIPFFT_SUCCESS && (result = make()) != HIPFFT_SUCCESS)
    hipfftDestroy(std::exchange(*plan, nullptr));
  return result;
}

} // namespace

hipfftResult hipfftCreate(hipfftHandle *plan) {
  return guard([&] { require(plan), *plan = new hipfftHandle_t; });
}

hipfftResult hipfftDestroy(hipfftHandle plan) {
  delete plan;
  return HIPFFT_SUCCESS;
}

#define MANY(Integer)                                                                                                  \
  int rank, Integer *n, Integer *inembed, Integer istride, Integer idist, Integer *onembed, Integer ostride,           \
      Integer odist, hipfftType type, Integer batch
#define REQUEST                                                                                                        \
  Request { rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, type, batch }
#define WIDENED                                                                                                        \
  rank, Widened(n, rank).list, Widened(inembed, rank).list, istride, idist, Widened(onembed, rank).list, ostride,      \
      odist, type, batch

hipfftResult hipfftMakePlanMany64(hipfftHandle plan, MANY(Long), size_t *work) {
  return guard([&] {
    size_t bytes = get(plan).make(REQUEST);
    if (work)
      *work = bytes;
  });
}

hipfftResult hipfftGetSizeMany64(hipfftHandle, MANY(Long), size_t *work) {
  return guard([&] { give(work, Problem(REQUEST).work_bytes()); });
}

// The four calls that take one shape's parameters, as `arguments` for those two.
#define SHAPE(name, parameters, own, arguments)                                                                        \
  hipfftResult hipfftMakePlan##name(hipfftHandle plan, LIST parameters, size_t *work) {                                \
    return hipfftMakePlanMany64(plan, LIST arguments, work);                                                           \
  }                                                                                                                    \
  hipfftResult hipfftGetSize##name(hipfftHandle plan, LIST parameters, size_t *work) {                                 \
    return hipfftGetSizeMany64(plan, LIST arguments, work);                                                            \
  }                                                                                                                    \
  hipfftResult hipfftEstimate##name(LIST parameters, size_t *work) {                                                   \
    return hipfftGetSize##name(nullptr, LIST own, work);                                                               \
  }                                                                                                                    \
  hipfftResult hipfftPlan##name(hipfftHandle *plan, LIST parameters) {                                                 \
    return create(plan, [&] { return hipfftMakePlan##name(*plan, LIST own, nullptr); });                               \
  }
#define LIST(...) __VA_ARGS__
#define DENSE(rank, ...) rank, std::array<Long, 3>{__VA_ARGS__}.data(), nullptr, 1, 0, nullptr, 1, 0, type

SHAPE(1d, (int nx, hipfftType type, int batch), (nx, type, batch), (DENSE(1, nx), batch))
SHAPE(2d, (int nx, int ny, hipfftType type), (nx, ny, type), (DENSE(2, nx, ny), 1))
SHAPE(3d, (int nx, int ny, int nz, hipfftType type), (nx, ny, nz, type), (DENSE(3, nx, ny, nz), 1))
SHAPE(Many, (MANY(int)), (rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch), (WIDENED))

#define TYPED(name)                                                                                                    \
  hipfftResult hipfftXt##name(hipfftHandle plan, int rank, Long *n, Long *inembed, Long istride, Long idist,           \
                              hipDataType in, Long *onembed, Long ostride, Long odist, hipDataType out, Long batch,    \
                              size_t *work, hipDataType execution) {                                                   \
    hipfftType type;                                                                                                   \
    hipfftResult result = guard([&] { type = type_of(in, out, execution); });                                          \
    return result                                                                                                      \
               ? result                                                                                                \
               : hipfft##name##64(plan, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch, work); \
  }
TYPED(MakePlanMany)
TYPED(GetSizeMany)

hipfftResult hipfftGetSize(hipfftHandle plan, size_t *work) {
  return guard([&] { give(work, get(plan).problem ? plan->problem->work_bytes() : 0); });
}

hipfftResult hipfftExtPlanScaleFactor(hipfftHandle plan, double scale) {
  return guard([&] { require(std::isfinite(scale)), get(plan).scale = scale; });
}

hipfftResult hipfftSetAutoAllocation(hipfftHandle plan, int allocates) {
  return guard([&] { get(plan).allocates = allocates; });
}

hipfftResult hipfftSetWorkArea(hipfftHandle plan, void *work) {
  return guard([&] { get(plan).own_work.reset(), plan->work = work; });
}

hipfftResult hipfftSetStream(hipfftHandle plan, hipStream_t stream) {
  return guard([&] { get(plan).stream = stream; });
}

hipfftResult hipfftExecC2C(hipfftHandle plan, hipfftComplex *in, hipfftComplex *out, int direction) {
  return guard([&] { get(plan).execute(HIPFFT_C2C, in, out, direction); });
}

hipfftResult hipfftExecZ2Z(hipfftHandle plan, hipfftDoubleComplex *in, hipfftDoubleComplex *out, int direction) {
  return guard([&] { get(plan).execute(HIPFFT_Z2Z, in, out, direction); });
}

#define ONE_WAY(type, In, Out, direction)                                                                              \
  hipfftResult hipfftExec##type(hipfftHandle plan, In *in, Out *out) {                                                 \
    return guard([&] { get(plan).execute(HIPFFT_##type, in, out, direction); });                                       \
  }
ONE_WAY(R2C, hipfftReal, hipfftComplex, HIPFFT_FORWARD)
ONE_WAY(C2R, hipfftComplex, hipfftReal, HIPFFT_BACKWARD)
ONE_WAY(D2Z, hipfftDoubleReal, hipfftDoubleComplex, HIPFFT_FORWARD)
ONE_WAY(Z2D, hipfftDoubleComplex, hipfftDoubleReal, HIPFFT_BACKWARD)

hipfftResult hipfftXtExec(hipfftHandle plan, void *in, void *out, int direction) {
  return guard([&] {
    require(get(plan).problem.has_value(), HIPFFT_INVALID_PLAN);
    const Problem &problem = *plan->problem;
    plan->execute(problem.type, in, out,
                  problem.is_complex()  ? direction
                  : problem.ends_real() ? HIPFFT_BACKWARD
                                        : HIPFFT_FORWARD);
  });
}

hipfftResult hipfftGetVersion(int *version) {
  return guard([&] { give(version, 10000 * hipfftVersionMajor + 100 * hipfftVersionMinor + hipfftVersionPatch); });
}

hipfftResult hipfftGetProperty(hipfftLibraryPropertyType type, int *value) {
  const int parts[] = {hipfftVersionMajor, hipfftVersionMinor, hipfftVersionPatch};
  return guard([&] { require(unsigned(type) < 3, HIPFFT_INVALID_TYPE), give(value, parts[type]); });
}

#define __ROSEHIP_UNSUPPORTED(name, ...)                                                                               \
  hipfftResult hipfftXt##name(__VA_ARGS__) { return HIPFFT_NOT_SUPPORTED; }
#include <hipfft/unsupported.h>
