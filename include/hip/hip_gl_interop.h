// Sharing with OpenGL. The runtime's header declares these calls, which all return hipErrorNotSupported.
#pragma once

#include <hip/hip_runtime_api.h>
