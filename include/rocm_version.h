// Another name for rocm_version.h.
#pragma once

#include <rocm-core/rocm_version.h>
