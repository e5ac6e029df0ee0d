# CMake's own HIP language, with relocatable device code in a static library.
cmake_minimum_required(VERSION 3.21)
project(language LANGUAGES HIP)

add_library(parts STATIC ../../parts/rdc_kernel.hip ../../parts/rdc_data.hip)
target_compile_options(parts PUBLIC -fgpu-rdc)
target_link_options(parts PUBLIC -fgpu-rdc --hip-link)

add_executable(program ../../relocatable_code.hip)
target_link_libraries(program parts)
