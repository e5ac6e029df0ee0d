# find_package(hip), with the targets and variables that ROCm's package defines.

include("${CMAKE_CURRENT_LIST_DIR}/rosehip-tree.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/rosehip-macros.cmake")

set(AMDGPU_TARGETS gfx1030 CACHE STRING "Decides only the width of a warp")
set(GPU_TARGETS "${AMDGPU_TARGETS}" CACHE STRING "Decides only the width of a warp")

rosehip_import_runtime(hip::amdhip64 hip::host)
if(NOT TARGET hip::device)
  add_library(hip::device INTERFACE IMPORTED)
  # Only C++ sources become HIP: a C source in the same target stays C.
  set_target_properties(hip::device PROPERTIES
    INTERFACE_LINK_LIBRARIES hip::host
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-xhip>")
  foreach(_rosehip_target IN LISTS GPU_TARGETS)
    set_property(TARGET hip::device APPEND PROPERTY
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${_rosehip_target}>")
  endforeach()
  unset(_rosehip_target)
endif()

foreach(_rosehip_name hip HIP)
  set(${_rosehip_name}_INCLUDE_DIR "${ROSEHIP_PREFIX}/include")
  set(${_rosehip_name}_INCLUDE_DIRS "${ROSEHIP_PREFIX}/include")
  set(${_rosehip_name}_LIB_INSTALL_DIR "${ROSEHIP_PREFIX}/lib")
  set(${_rosehip_name}_BIN_INSTALL_DIR "${ROSEHIP_PREFIX}/bin")
  set(${_rosehip_name}_HIPCC_EXECUTABLE "${ROSEHIP_PREFIX}/bin/hipcc")
  set(${_rosehip_name}_HIPCONFIG_EXECUTABLE "${ROSEHIP_PREFIX}/bin/hipconfig")
  set(${_rosehip_name}_LIBRARY hip::host hip::device)
  set(${_rosehip_name}_LIBRARIES hip::host hip::device)
endforeach()
unset(_rosehip_name)
set(HIP_ROOT_DIR "${ROSEHIP_PREFIX}")
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
