// A block collects its new vertices in shared memory, and reserves room for all of them with one global atomic.

constexpr int ROOM = 2048;

__global__ void expand(const int* __restrict__ starts, const int* __restrict__ edges, const int* __restrict__ frontier,
                       int* next, int* sizes, int* levels, int level) {
    __shared__ int found[ROOM];
    __shared__ int count, first;
    int size = sizes[level];

    // The grid is small, so a small frontier does not pay for a thread per vertex of the graph.
    for (int start = blockIdx.x * blockDim.x; start < size; start += gridDim.x * blockDim.x) {
        if (threadIdx.x == 0) {
            count = 0;
        }
        __syncthreads();

        if (start + threadIdx.x < size) {
            int vertex = frontier[start + threadIdx.x];
            for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
                int neighbour = edges[edge];
                // A level never goes back to -1, so a cheap read can rule a vertex out. Only the atomic can claim it.
                volatile int* state = &levels[neighbour];
                if (*state == -1 && atomicCAS(&levels[neighbour], -1, level + 1) == -1) {
                    int place = atomicAdd(&count, 1);
                    if (place < ROOM) {
                        found[place] = neighbour;
                    } else {
                        next[atomicAdd(&sizes[level + 1], 1)] = neighbour;
                    }
                }
            }
        }
        __syncthreads();

        int kept = min(count, ROOM);
        if (threadIdx.x == 0) {
            first = atomicAdd(&sizes[level + 1], kept);
        }
        __syncthreads();

        for (int j = threadIdx.x; j < kept; j += blockDim.x) {
            next[first + j] = found[j];
        }
    }
}
