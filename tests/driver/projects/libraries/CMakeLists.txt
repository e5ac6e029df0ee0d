# The HIP language says which HIP it found, and ROCm's libraries need no further step.
cmake_minimum_required(VERSION 3.21)
project(libraries LANGUAGES CXX HIP)

if(NOT hip-lang_VERSION VERSION_GREATER_EQUAL 7.2)
  message(FATAL_ERROR "hip-lang_VERSION is '${hip-lang_VERSION}'")
endif()
foreach(package rocthrust hipcub hipblas rocblas hipfft hiprand rocrand)
  find_package(${package} REQUIRED)
endforeach()

add_executable(program ../../parts/library_versions.hip)
target_link_libraries(program roc::rocthrust hip::hipcub roc::hipblas roc::rocblas hip::hipfft hip::hiprand roc::rocrand)
