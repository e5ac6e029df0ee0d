# find_package(@NAME@), with the target and the variables that ROCm's package has.

include("${CMAKE_CURRENT_LIST_DIR}/../hip/rosehip-tree.cmake")
rosehip_import_runtime(rosehip::runtime)
if(NOT TARGET @TARGET@)
  add_library(@TARGET@ SHARED IMPORTED)
  set_target_properties(@TARGET@ PROPERTIES
    IMPORTED_LOCATION "${ROSEHIP_PREFIX}/lib/lib@NAME@.so"
    INTERFACE_LINK_LIBRARIES rosehip::runtime)
endif()
set(@NAME@_LIBRARIES @TARGET@)
set(@NAME@_INCLUDE_DIR "${ROSEHIP_PREFIX}/include")
set(@NAME@_INCLUDE_DIRS "${ROSEHIP_PREFIX}/include")
