// Counts each block's values into that block's row of `partial`, which starts at zero.
__global__ void histogram(const int* values, int n, int* partial, int bins) {
    __shared__ int staged[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int* row = partial + blockIdx.x * bins;

    staged[threadIdx.x] = i < n ? values[i] : 0;
    __syncthreads();

    if (i < n) {
        atomicAdd(&row[staged[threadIdx.x]], 1);
    }
}
