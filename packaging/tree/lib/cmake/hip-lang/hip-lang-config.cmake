# CMake loads this package itself when a project enables the HIP language.

include("${CMAKE_CURRENT_LIST_DIR}/../hip/rosehip-tree.cmake")
rosehip_import_runtime(hip-lang::amdhip64 hip-lang::host hip-lang::device)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
