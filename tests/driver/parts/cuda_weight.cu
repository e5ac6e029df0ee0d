__device__ int weight() { return 2; }
