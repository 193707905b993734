// nondeterministic data-race: the second scan handles only as many counts as its block has threads.
__global__ void count_kept(const int* values, int n, int limit, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int count = __syncthreads_count(i < n && values[i] > limit);
    if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

__global__ void add_counts(int* counts, int blocks, int* total) {
    int before = 0;
    for (int block = 0; block < min(blocks, threadIdx.x); block++) before += counts[block];
    if (threadIdx.x == min(blocks, blockDim.x) - 1) *total = before + counts[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < blocks) counts[threadIdx.x] = before;
}

__global__ void compact(const int* values, int n, int limit, const int* counts, int* kept) {
    int first = blockIdx.x * blockDim.x, i = first + threadIdx.x, place = counts[blockIdx.x];
    if (i >= n || values[i] <= limit) return;
    for (int j = first; j < i; j++) place += values[j] > limit;
    kept[place] = values[i];
}
