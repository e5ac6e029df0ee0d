# CMake's CUDA language, with device code linked across files, and a program that the C++ compiler links.
cmake_minimum_required(VERSION 3.21)
project(cuda CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_executable(program ../../parts/cuda_program.cu ../../parts/cuda_weight.cu)
set_target_properties(program PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_library(names STATIC ../../parts/cuda_names.cu)
add_executable(mixed ../../parts/cuda_host.cpp)
target_link_libraries(mixed names CUDA::cudart)
