// Markers for a profiler that AMD has retired. They are empty there too; roctracer/roctx.h has ones that work.
#pragma once

#define HIP_SCOPED_MARKER(name, group)
#define HIP_BEGIN_MARKER(name, group)
#define HIP_END_MARKER()
