# The macros of FindHIP.cmake.
cmake_minimum_required(VERSION 3.21)
project(macros LANGUAGES CXX)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_PREFIX_PATH}/lib/cmake/hip")
find_package(HIP 5.0 MODULE REQUIRED)

set_source_files_properties(../../parts/fill.cpp PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_library(fill STATIC ../../parts/fill.cpp)

set(HIP_HIPCC_FLAGS "-std=c++14 -DSTANDARD=201402")
hip_add_executable(program ../../dialects.hip HIPCC_OPTIONS -O1 NVCC_OPTIONS --use_fast_math)
target_link_libraries(program PRIVATE fill)
