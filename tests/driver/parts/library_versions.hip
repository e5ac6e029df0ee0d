#include <cstdio>
#include <hipcub/hipcub_version.hpp>
#include <rocprim/rocprim_version.hpp>
#include <thrust/rocthrust_version.hpp>

int main() { std::printf("%d %d %d\n", ROCTHRUST_VERSION_MAJOR, ROCPRIM_VERSION_MAJOR, HIPCUB_VERSION_MAJOR); }
