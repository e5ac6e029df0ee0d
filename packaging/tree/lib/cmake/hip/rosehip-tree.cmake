# What all of Rosehip's packages share: where the tree lies, and how to link its runtime.

get_filename_component(ROSEHIP_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ROSEHIP_PREFIX "${ROSEHIP_PREFIX}/../../.." ABSOLUTE)

# Defines each named target as the runtime library, with its headers.
function(rosehip_import_runtime)
  foreach(name IN LISTS ARGN)
    if(NOT TARGET ${name})
      add_library(${name} SHARED IMPORTED)
      set_target_properties(${name} PROPERTIES
        IMPORTED_LOCATION "${ROSEHIP_PREFIX}/lib/librosehip.so"
        INTERFACE_INCLUDE_DIRECTORIES "${ROSEHIP_PREFIX}/include"
        INTERFACE_COMPILE_DEFINITIONS "__HIP_PLATFORM_AMD__=1;__ROSEHIP__=1")
    endif()
  endforeach()
endfunction()
