// lucky out-of-bounds: a block collects its new vertices in shared memory, and assumes that they fit.
__global__ void expand(const int* starts, const int* edges, const int* frontier, int* next, int* sizes, int* levels,
                       int level) {
    __shared__ int found[2048], count, first;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    if (i < sizes[level]) {
        for (int edge = starts[frontier[i]]; edge < starts[frontier[i] + 1]; edge++) {
            if (atomicCAS(&levels[edges[edge]], -1, level + 1) == -1) found[atomicAdd(&count, 1)] = edges[edge];
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) first = atomicAdd(&sizes[level + 1], count);
    __syncthreads();
    for (int j = threadIdx.x; j < count; j += blockDim.x) next[first + j] = found[j];
}
