// A library that endless_waits.hip opens. Its constructor runs a kernel, and waits for it.
#include <hip/hip_runtime.h>

extern "C" hipError_t runAndWait();

hipError_t inConstructor = runAndWait();
