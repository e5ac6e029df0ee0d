#include "shapes.h"

static __device__ int own() { return 1; }
static __global__ void fill(Made *made) { *made = {{new Square, new Triangle}, own}; }

void make(Made *made) { fill<<<1, 1>>>(made); }
