constexpr int THREADS = 128;

__global__ void scan_blocks(const int* values, int* totals, int* sums, int n) {
    __shared__ int running[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    running[t] = i < n ? values[i] : 0;
    for (int step = 1; step < THREADS; step *= 2) {
        __syncthreads();
        int earlier = t >= step ? running[t - step] : 0;
        __syncthreads();
        running[t] += earlier;
    }
    if (i < n) totals[i] = running[t];
    if (t == THREADS - 1) sums[blockIdx.x] = running[t];
}

__global__ void add_earlier_blocks(int* totals, const int* sums, int n) {
    int i = (blockIdx.x + 1) * THREADS + threadIdx.x;
    if (i < n) totals[i] += sums[blockIdx.x];
}

void scan(const int* values, int* totals, int n) {
    int blocks = (n + THREADS - 1) / THREADS, *sums;
    cudaMalloc(&sums, blocks * sizeof(int));
    scan_blocks<<<blocks, THREADS>>>(values, totals, sums, n);
    if (blocks > 1) {
        scan(sums, sums, blocks);
        add_earlier_blocks<<<blocks - 1, THREADS>>>(totals, sums, n);
    }
    cudaFree(sums);
}
