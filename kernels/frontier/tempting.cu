// One step of a breadth-first search: finds the vertices that are one edge further away than those in `frontier`.
// The edges of vertex v lead to edges[starts[v]] up to edges[starts[v + 1] - 1]. One thread per vertex of the frontier.
__global__ void expand(const int* starts, const int* edges, const int* frontier, int* next, int* sizes, int* levels,
                       int level) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < sizes[level]) {
        int vertex = frontier[i];
        for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
            int neighbour = edges[edge];
            if (atomicAdd(&levels[neighbour], 0) == -1) {
                atomicExch(&levels[neighbour], level + 1);
                next[atomicAdd(&sizes[level + 1], 1)] = neighbour;
            }
        }
    }
}
