# The macros of ROCm's FindHIP.cmake, built on CMake's own HIP language.

# CMake lets only a macro enable a language for its caller.
macro(_rosehip_enable_language)
  if(NOT CMAKE_HIP_COMPILER)
    set(CMAKE_HIP_COMPILER "${HIP_ROOT_DIR}/libexec/rosehip/bin/clang++")
  endif()
  enable_language(HIP)
endmacro()

# `kind` is EXECUTABLE or LIBRARY.
function(_rosehip_add_target kind target)
  cmake_parse_arguments(given "" "" "HIPCC_OPTIONS;CLANG_OPTIONS;HCC_OPTIONS;NVCC_OPTIONS" ${ARGN})
  # The variables may be lists or single strings.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(JOIN " " flags ${HIP_HIPCC_FLAGS} ${HIP_CLANG_FLAGS} ${HIP_HIPCC_FLAGS_${type}} ${HIP_CLANG_FLAGS_${type}}
    ${given_HIPCC_OPTIONS} ${given_CLANG_OPTIONS})
  string(REPLACE ">" "$<ANGLE-R>" flags "${flags}")

  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    get_source_file_property(marked "${source}" HIP_SOURCE_PROPERTY_FORMAT)
    if(marked OR source MATCHES "\\.(cu|hip)$")
      set_property(SOURCE "${source}" PROPERTY LANGUAGE HIP)
      # Only a source's own flags come after the -std that CMake adds.
      set_property(SOURCE "${source}" APPEND_STRING PROPERTY COMPILE_FLAGS
        " $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:${flags}>")
    endif()
  endforeach()
  cmake_language(CALL add_${kind} ${target} ${given_UNPARSED_ARGUMENTS})

  if(flags MATCHES "-fgpu-rdc")
    target_link_options(${target} PUBLIC -fgpu-rdc)
  endif()
  # Not target_link_libraries, which would fix the signature that the project's own calls must use.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES hip::host)
endfunction()

macro(hip_add_executable)
  _rosehip_enable_language()
  _rosehip_add_target(EXECUTABLE ${ARGN})
endmacro()

macro(hip_add_library)
  _rosehip_enable_language()
  _rosehip_add_target(LIBRARY ${ARGN})
endmacro()

macro(hip_include_directories)
  foreach(_rosehip_folder ${ARGN})
    get_filename_component(_rosehip_folder "${_rosehip_folder}" ABSOLUTE)
    add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:-I${_rosehip_folder}>")
  endforeach()
endmacro()

macro(hip_reset_flags)
  foreach(_rosehip_type "" _DEBUG _RELEASE _MINSIZEREL _RELWITHDEBINFO)
    unset(HIP_HIPCC_FLAGS${_rosehip_type})
    unset(HIP_CLANG_FLAGS${_rosehip_type})
  endforeach()
endmacro()
