/* ROSEHIP_TRACE covers a whole run, so these mark in it the part that the program asks for. */
#pragma once

#include "cuda_runtime_api.h"
#include <roctracer/roctx.h>

#undef cudaProfilerStart
#undef cudaProfilerStop
static inline cudaError_t cudaProfilerStart(void) { return roctxMarkA("cudaProfilerStart"), cudaSuccess; }
static inline cudaError_t cudaProfilerStop(void) { return roctxMarkA("cudaProfilerStop"), cudaSuccess; }
