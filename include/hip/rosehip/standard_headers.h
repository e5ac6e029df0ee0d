/* Programs rely on the standard headers that AMD's hip_runtime.h brings in. */
#pragma once

#ifndef __HIPCC_RTC__
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <thread>
#include <tuple>
#else
#include <math.h>
#endif
#endif

/* hipRTC leaves out the rest, but clang's wrapper of this header is what gives device code new and delete. */
#ifdef __cplusplus
#include <new>
#endif
