// As an unsigned number, -1 is the largest, so `atomicMin` sets only the levels that are not set.
__global__ void expand(const int* starts, const int* edges, const int* frontier, int* next, int* sizes, int* levels,
                       int level) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= sizes[level]) return;
    for (int edge = starts[frontier[i] + 1] - 1; edge >= starts[frontier[i]]; edge--) {
        if (atomicMin((unsigned*)&levels[edges[edge]], level + 1) == ~0u) {
            next[atomicInc((unsigned*)&sizes[level + 1], ~0u)] = edges[edge];
        }
    }
}
