__constant__ int gravity = 3;
static __device__ int scale = 2;

__device__ int pull(int height) { return height - scale * gravity; }
