// The test reads a kernel's launch shape from its first line.
#define KERNEL(name, blocks, threads) extern "C" __global__ void name(int* zeroed, int* unwritten)
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define FULL 0xffffffffu
