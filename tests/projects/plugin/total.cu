__managed__ int total;

__device__ void add(int value) { atomicAdd(&total, value); }
