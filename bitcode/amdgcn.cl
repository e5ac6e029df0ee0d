// AMD's built-in functions and instructions that involve one thread only. Those that involve a warp are in warp.cl.
// An instruction and its built-in function share their code, so this is one translation unit.

#include "amdgcn/names.h"

#include "amdgcn/state.h"
#include "amdgcn/integer.h"
#include "amdgcn/packed.h"
#include "amdgcn/real.h"
#include "amdgcn/conversions.h"
#include "amdgcn/comparisons.h"
