// Every type of the runtime API. The runtime's own definitions are generated from this file.
#pragma once

#include <hip/api/copies.h>
#include <hip/api/devices.h>
#include <hip/api/errors.h>
#include <hip/api/graphs.h>
#include <hip/hip_deprecated.h>
#include <hip/hip_version.h>
#include <hip/linker_types.h>
#include <hip/surface_types.h>
#include <hip/texture_types.h>
