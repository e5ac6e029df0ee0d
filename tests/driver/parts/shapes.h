// Classes whose functions every file that uses them has a copy of.
#pragma once
#include <hip/hip_runtime.h>

struct Shape {
  __device__ virtual int corners() const { return 0; }
};
struct Triangle : Shape {
  __device__ int corners() const override { return 3; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

struct Made {
  Shape *shapes[2];
  int (*own)();
};

void make(Made *made);
