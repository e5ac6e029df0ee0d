# The HIP language says which HIP it found, and ROCm's libraries need no further step.
cmake_minimum_required(VERSION 3.21)
project(libraries LANGUAGES CXX HIP)

if(NOT hip-lang_VERSION VERSION_GREATER_EQUAL 7.2)
  message(FATAL_ERROR "hip-lang_VERSION is '${hip-lang_VERSION}'")
endif()
find_package(rocthrust REQUIRED)
find_package(hipcub REQUIRED)

add_executable(program ../../parts/library_versions.hip)
target_link_libraries(program roc::rocthrust hip::hipcub)
