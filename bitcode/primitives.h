// The device linker's primitives, and the layouts that the library shares with the runtime.
#pragma once

#define __ROSEHIP_PRIMITIVE
#define __ROSEHIP_GLOBAL global
#include "../include/hip/api/primitives.h"
#include "layouts.h"

#define CONVERGENT __attribute__((convergent))
// A function that kernels really call. It must never wait for another thread, nor write the program's own memory.
#define CALLED __attribute__((noinline))
