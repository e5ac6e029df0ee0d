# Build files ask for rocBLAS beside hipBLAS. There is no such library here, and hipBLAS needs none, so the target is empty.

if(NOT TARGET roc::rocblas)
  add_library(roc::rocblas INTERFACE IMPORTED)
endif()
set(rocblas_LIBRARIES roc::rocblas)
