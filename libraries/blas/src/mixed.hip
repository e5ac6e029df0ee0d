// The routines that take their types as arguments. Each checks that they go together, and runs the plain routine.
// Halves are always worked on as floats.
#include "routines.h"

namespace blas {
namespace {

void require_types(bool fit) { require(fit, HIPBLAS_STATUS_NOT_SUPPORTED); }

bool is_usual(hipDataType type) { return real_type(type) == HIP_R_32F || real_type(type) == HIP_R_64F; }

void require_execution(hipDataType stored, hipDataType execution) {
  require_types((is_usual(stored) || is_half(stored)) && (execution == stored || execution == working_type(stored)));
}

void require_factor(hipDataType stored, hipDataType factor) {
  require_types(factor == stored || factor == real_type(stored) || factor == working_type(stored));
}

// The type of alpha and beta.
hipDataType scalar_type(hipblasComputeType_t compute, hipDataType in, hipDataType out) {
  switch (compute) {
  case HIPBLAS_COMPUTE_16F:
  case HIPBLAS_COMPUTE_16F_PEDANTIC:
    require_types(in == HIP_R_16F && out == in);
    return HIP_R_16F;
  case HIPBLAS_COMPUTE_32F:
  case HIPBLAS_COMPUTE_32F_PEDANTIC:
  case HIPBLAS_COMPUTE_32F_FAST_16F:
  case HIPBLAS_COMPUTE_32F_FAST_16BF:
  case HIPBLAS_COMPUTE_32F_FAST_TF32:
    require_types(real_type(working_type(in)) == HIP_R_32F && (out == in || out == working_type(in)));
    return working_type(in);
  case HIPBLAS_COMPUTE_64F:
  case HIPBLAS_COMPUTE_64F_PEDANTIC:
    require_types(real_type(in) == HIP_R_64F && out == in);
    return in;
  case HIPBLAS_COMPUTE_32I:
  case HIPBLAS_COMPUTE_32I_PEDANTIC:
    require_types(in == HIP_R_8I && out == HIP_R_32I);
    return out;
  default:
    throw HIPBLAS_STATUS_NOT_SUPPORTED;
  }
}

} // namespace

void gemm_ex(Call &call, Operation trans_a, Operation trans_b, Index m, Index n, Index k, Pointer alpha, Array a,
             Array b, Pointer beta, Array c, hipblasComputeType_t compute, hipblasGemmAlgo_t algorithm,
             hipblasGemmFlags_t) {
  require_known(algorithm == HIPBLAS_GEMM_DEFAULT);
  require_types(a.type == b.type);
  alpha.type = beta.type = scalar_type(compute, a.type, c.type);
  gemm(call, trans_a, trans_b, m, n, k, alpha, a, b, beta, c);
}

// The inverses of A's diagonal blocks would only save time.
void trsm_ex(Call &call, Side side, Fill uplo, Operation trans, Diagonal diag, Index m, Index n, Pointer alpha, Array a,
             Array b, const void *, int, Index, hipDataType type) {
  require_types(is_usual(type));
  alpha.type = a.type = b.type = type;
  trsm(call, side, uplo, trans, diag, m, n, alpha, a, b);
}

void axpy_ex(Call &call, Index n, Pointer alpha, Array x, Array y, hipDataType execution) {
  require_execution(x.type, execution), require_factor(x.type, alpha.type), require_types(x.type == y.type);
  axpy(call, n, alpha, x, y);
}

void scal_ex(Call &call, Index n, Pointer alpha, Array x, hipDataType execution) {
  require_execution(x.type, execution), require_factor(x.type, alpha.type);
  scal(call, n, alpha, x);
}

void dot_ex(Call &call, Index n, Array x, Array y, Pointer result, hipDataType execution, bool conjugates) {
  require_execution(x.type, execution), require_execution(x.type, result.type), require_types(x.type == y.type);
  dot(call, n, x, y, result, conjugates);
}

void nrm2_ex(Call &call, Index n, Array x, Pointer result, hipDataType execution) {
  require_execution(real_type(x.type), real_type(execution)), require_execution(real_type(x.type), result.type);
  measure(call, n, x, result, Reduction::norm);
}

void rot_ex(Call &call, Index n, Array x, Array y, Pointer c, Pointer s, hipDataType execution) {
  require_execution(x.type, execution), require_factor(x.type, s.type), require_types(x.type == y.type);
  rot(call, n, x, y, {c.data, real_type(s.type)}, s);
}

} // namespace blas
