// The math library, written once for the type `real`, under the names that clang's HIP headers call.
//
// OpenCL allows a driver's functions several times the error that HIP documents, so these are built from +, *, /, fma
// and sqrt alone. That also gives the same answers on every device. The common ones have no branches and no tables, so
// that a warp runs them as vector instructions.
#pragma once

#pragma OPENCL FP_CONTRACT OFF

#include "real.h"
#include "pair.h"
#include "manipulation.h"
#include "rounded.h"
#include "exponential.h"
#include "logarithm.h"
#include "power.h"
#include "hyperbolic.h"
#include "trigonometric.h"
#include "inverse_trigonometric.h"
#include "error_function.h"
#include "gamma.h"
#include "bessel.h"
#include "builtins.h"
