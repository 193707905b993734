// The counts stay as they are. Each block adds up those before its own, and places its values with ballots.
__global__ void count_kept(const int* values, int n, int limit, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int count = __syncthreads_count(i < n && values[i] > limit);
    if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

__device__ int sum_of(const int* counts, int end) {
    __shared__ int sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    int mine = 0;
    for (int block = threadIdx.x; block < end; block += blockDim.x) mine += counts[block];
    atomicAdd(&sum, mine);
    __syncthreads();
    return sum;
}

__global__ void add_counts(int* counts, int blocks, int* total) {
    int sum = sum_of(counts, blocks);
    if (threadIdx.x == 0) *total = sum;
}

__global__ void compact(const int* values, int n, int limit, const int* counts, int* kept) {
    __shared__ int of_warp[8];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    bool keep = i < n && values[i] > limit;
    unsigned keepers = __ballot_sync(0xffffffff >> (32 - min(32, blockDim.x - 32 * warp)), keep);
    if (lane == 0) of_warp[warp] = __popc(keepers);
    int place = sum_of(counts, blockIdx.x) + __popc(keepers & ((1u << lane) - 1));
    for (int w = 0; w < warp; w++) place += of_warp[w];
    if (keep) kept[place] = values[i];
}
