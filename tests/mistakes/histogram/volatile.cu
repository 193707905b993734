// nondeterministic: `volatile` keeps the read and the write, and does not join them.
__global__ void histogram(const int* values, int n, int* partial, int bins) {
    volatile int* row = partial + blockIdx.x * bins;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) row[values[i]] = row[values[i]] + 1;
}
