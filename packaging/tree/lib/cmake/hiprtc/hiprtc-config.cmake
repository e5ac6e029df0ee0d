# find_package(hiprtc). The runtime library holds hipRTC's functions too.

include("${CMAKE_CURRENT_LIST_DIR}/../hip/rosehip-tree.cmake")
rosehip_import_runtime(hiprtc::hiprtc)
set(hiprtc_INCLUDE_DIR "${ROSEHIP_PREFIX}/include")
set(hiprtc_INCLUDE_DIRS "${ROSEHIP_PREFIX}/include")
set(hiprtc_LIBRARIES hiprtc::hiprtc)
