constexpr int MAX_THREADS = 256;

// The sum of `mine` over the block's threads up to and including this one. The whole block must call it.
__device__ int block_scan(int mine) {
    __shared__ int sums[MAX_THREADS];
    int t = threadIdx.x;
    for (int reach = 1; reach < blockDim.x; reach *= 2) {
        sums[t] = mine;
        __syncthreads();
        mine += t >= reach ? sums[t - reach] : 0;
        __syncthreads();
    }
    return mine;
}

// First launch: counts how many values each block keeps.
__global__ void count_kept(const int* values, int n, int limit, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int count = __syncthreads_count(i < n && values[i] > limit);
    if (threadIdx.x == 0) {
        counts[blockIdx.x] = count;
    }
}

// Second launch, of one block: adds up the blocks' counts.
__global__ void add_counts(int* counts, int blocks, int* total) {
    int mine = 0;
    for (int block = threadIdx.x; block < blocks; block += blockDim.x) {
        mine += counts[block];
    }
    int through = block_scan(mine);
    if (threadIdx.x == blockDim.x - 1) {
        *total = through;
    }
}

// Third launch: copies the values that are above the limit to the start of `kept`, in their order.
__global__ void compact(const int* values, int n, int limit, const int* counts, int* kept, int* used) {
    __shared__ int start;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int keep = i < n && values[i] > limit;
    if (threadIdx.x == 0) {
        start = atomicAdd(used, counts[blockIdx.x]);
    }
    __syncthreads();
    int place = start + block_scan(keep) - keep;
    if (keep) {
        kept[place] = values[i];
    }
}
