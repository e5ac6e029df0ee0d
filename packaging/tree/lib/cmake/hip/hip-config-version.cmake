# The version is that of the HIP release which the headers match. It serves requests for any earlier one.

include("${CMAKE_CURRENT_LIST_DIR}/rosehip-tree.cmake")
file(STRINGS "${ROSEHIP_PREFIX}/include/hip/hip_version.h" PACKAGE_VERSION
  REGEX "^#define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" PACKAGE_VERSION "${PACKAGE_VERSION}")
string(REPLACE ";" "." PACKAGE_VERSION "${PACKAGE_VERSION}")

if(NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
