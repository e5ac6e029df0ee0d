# ROCm's packages, with hipcc as the C++ compiler and the system's as the C compiler.
cmake_minimum_required(VERSION 3.21)
project(package LANGUAGES C CXX)
find_package(hip 6.0 REQUIRED)
find_package(hiprtc REQUIRED)

set_source_files_properties(../../parts/square.hip PROPERTIES LANGUAGE CXX)
add_executable(program ../../parts/square.hip ../../parts/plain.c)
target_link_libraries(program hip::device hiprtc::hiprtc)

add_executable(host_api ../../parts/host_api.c)
target_link_libraries(host_api hip::host)
