// The blocks add to one word under a lock, and the last one copies it. Waiting for the lock reads none of `values`.
__device__ int lock, running;

__global__ void total(const int* values, int n, int* partial, int* finished, int* result) {
    __shared__ int mine[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    mine[threadIdx.x] = i < n ? values[i] : 0;
    __syncthreads();
    if (threadIdx.x != 0) return;

    int sum = 0;
    for (int t = 0; t < blockDim.x; t++) sum += mine[t];
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence();
    running += sum;
    if (++*finished == gridDim.x) {
        *result = running;
        running = 0;
    }
    __threadfence();
    atomicExch(&lock, 0);
}
