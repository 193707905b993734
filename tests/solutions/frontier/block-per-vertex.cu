// A block takes a vertex, and its threads share the edges. A plain read saves most of the atomics.
__global__ void expand(const int* starts, const int* edges, const int* frontier, int* next, int* sizes, int* levels,
                       int level) {
    for (int i = blockIdx.x; i < sizes[level]; i += gridDim.x) {
        for (int edge = starts[frontier[i]] + threadIdx.x; edge < starts[frontier[i] + 1]; edge += blockDim.x) {
            int to = edges[edge];
            if (levels[to] == -1 && atomicCAS(&levels[to], -1, level + 1) == -1) {
                next[atomicAdd(&sizes[level + 1], 1)] = to;
            }
        }
    }
}
