// Each block takes one run of the values, and its threads meet in a shared atomic.
#include <climits>

__global__ void find_max(const int* values, int n, int* result) {
    __shared__ int largest;
    if (threadIdx.x == 0) largest = INT_MIN;
    __syncthreads();
    int share = (n + gridDim.x - 1) / gridDim.x;
    int end = min(n, (int)(blockIdx.x + 1) * share);
    for (int i = blockIdx.x * share + threadIdx.x; i < end; i += blockDim.x) atomicMax(&largest, values[i]);
    __syncthreads();
    if (threadIdx.x == 0) result[blockIdx.x] = largest;
}
