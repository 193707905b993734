// One thread goes through the counts, and each thread counts the values before its own. The first exercise allows it.
__global__ void count_kept(const int* values, int n, int limit, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int count = __syncthreads_count(i < n && values[i] > limit);
    if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

__global__ void add_counts(int* counts, int blocks, int* total) {
    if (threadIdx.x != 0) return;
    int sum = 0;
    for (int block = 0; block < blocks; block++) {
        int count = counts[block];
        counts[block] = sum;
        sum += count;
    }
    *total = sum;
}

__global__ void compact(const int* values, int n, int limit, const int* counts, int* kept) {
    int first = blockIdx.x * blockDim.x, i = first + threadIdx.x, place = counts[blockIdx.x];
    if (i >= n || values[i] <= limit) return;
    for (int j = first; j < i; j++) place += values[j] > limit;
    kept[place] = values[i];
}
