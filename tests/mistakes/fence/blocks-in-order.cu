// faulted hang: blocks wait for each other in the order of their indices, and may start in another.

__global__ void total(const int* values, int n, int* partial, int* finished, int* result) {
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    __shared__ int s;
    if (!t) s = 0;
    __syncthreads();
    if (i < n) atomicAdd(&s, values[i]);
    __syncthreads();
    if (!t) {
        while (atomicAdd(finished, 0) != blockIdx.x);
        __threadfence();
        *result = (blockIdx.x ? *result : 0) + s;
        __threadfence();
        atomicAdd(finished, 1);
    }
}
