# find_package(HIP MODULE), for projects that put this folder on CMAKE_MODULE_PATH.

find_package(hip CONFIG QUIET NO_DEFAULT_PATH PATHS "${CMAKE_CURRENT_LIST_DIR}")
foreach(_rosehip_part "" _MAJOR _MINOR _PATCH)
  set(HIP_VERSION${_rosehip_part} "${hip_VERSION${_rosehip_part}}")
endforeach()
unset(_rosehip_part)
set(HIP_VERSION_STRING "${HIP_VERSION}")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(HIP REQUIRED_VARS HIP_ROOT_DIR HIP_HIPCC_EXECUTABLE VERSION_VAR HIP_VERSION)
