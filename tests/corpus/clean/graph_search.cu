/* Breadth-first search with masks and with a queue, with host code in plain C. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#define NODES 900
#define DEGREE 2
#define EACH_NODE(i)                               \
    int i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i < NODES)

__global__ void expand(const int *edges, bool *frontier, bool *next, const bool *seen, int *cost) {
    EACH_NODE(i) if (frontier[i]) {
        frontier[i] = false;
        for (int e = i * DEGREE; e < (i + 1) * DEGREE; e++)
            if (!seen[edges[e]]) cost[edges[e]] = cost[i] + 1, next[edges[e]] = true;
    }
}

__global__ void advance(bool *frontier, bool *next, bool *seen, bool *again) {
    EACH_NODE(i) if (next[i]) frontier[i] = seen[i] = *again = true, next[i] = false;
}

__global__ void visit(const int *edges, const int *queue, int count, int *next, int *added, int *level, int depth) {
    __shared__ int found[64 * DEGREE], number, base;
    if (threadIdx.x == 0) number = 0;
    __syncthreads();
    EACH_NODE(i) if (i < count) for (int k = 0; k < DEGREE; k++) {
        int other = edges[queue[i] * DEGREE + k];
        if (atomicCAS(&level[other], -1, depth) == -1) found[atomicAdd(&number, 1)] = other;
    }
    __syncthreads();
    if (threadIdx.x == 0) base = atomicAdd(added, number);
    __syncthreads();
    for (int k = threadIdx.x; k < number; k += blockDim.x) next[base + k] = found[k];
}

static void *filled(size_t bytes, int byte, const void *first, size_t first_bytes) {
    void *memory;
    cudaMalloc(&memory, bytes);
    cudaMemset(memory, byte, bytes);
    cudaMemcpy(memory, first, first_bytes, cudaMemcpyHostToDevice);
    return memory;
}

int main(int argc, char **argv) {
    static int edges[NODES * DEGREE], by_mask[NODES], by_queue[NODES];
    int zero = 0, count = 1, depth = 0;
    bool yes = true, again;
    srand(argc > 1 ? atoi(argv[1]) : 7);
    for (int e = 0; e < NODES * DEGREE; e++) edges[e] = rand() % NODES;
    int *d_edges = (int *)filled(sizeof edges, 0, edges, sizeof edges),
        *cost = (int *)filled(sizeof by_mask, 255, &zero, 4);
    bool *frontier = (bool *)filled(NODES, 0, &yes, 1), *seen = (bool *)filled(NODES, 0, &yes, 1);
    bool *next = (bool *)filled(NODES, 0, NULL, 0), *d_again = (bool *)filled(1, 0, NULL, 0);
    do {
        cudaMemset(d_again, 0, 1);
        expand<<<4, 256>>>(d_edges, frontier, next, seen, cost);
        advance<<<4, 256>>>(frontier, next, seen, d_again);
        cudaMemcpy(&again, d_again, 1, cudaMemcpyDeviceToHost);
    } while (again);
    cudaMemcpy(by_mask, cost, sizeof by_mask, cudaMemcpyDeviceToHost);

    int *level = (int *)filled(sizeof by_queue, 255, &zero, 4),
        *queues = (int *)filled(2 * sizeof by_queue + 4, 0, NULL, 0);
    for (int *added = queues + 2 * NODES; count > 0; depth++) {
        cudaMemset(added, 0, 4);
        visit<<<(count + 63) / 64, 64>>>(d_edges, queues + depth % 2 * NODES, count, queues + ~depth % 2u * NODES,
                                         added, level, depth + 1);
        cudaMemcpy(&count, added, 4, cudaMemcpyDeviceToHost);
    }
    cudaMemcpy(by_queue, level, sizeof by_queue, cudaMemcpyDeviceToHost);
    printf("depth %d, %s\n", depth, memcmp(by_mask, by_queue, sizeof by_mask) ? "MISMATCH" : "ok");
    cudaDeviceReset();
    return 0;
}
