// A graph clears a total and adds to it, with no edge between the two nodes.
// expect: data-race
#include "../support.h"

__global__ void sum(int *total) { atomicAdd(total, threadIdx.x); }  // FAULT

int main() {
    int *total = zeroed<int>(1);
    void *arguments[] = {&total};
    cudaMemsetParams clear = {total, 0, 0, 4, 1, 1};
    cudaKernelNodeParams kernel = {(void *)sum, 1, 64, 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t first, second;
    cudaGraphExec_t exec;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemsetNode(&first, graph, nullptr, 0, &clear);  // FAULT
    cudaGraphAddKernelNode(&second, graph, nullptr, 0, &kernel);  // FAULT
#ifdef FIXED
    cudaGraphAddDependencies(graph, &first, &second, nullptr, 1);
#endif
    cudaGraphInstantiate(&exec, graph);
    for (int round = 0; round < 3; round++) cudaGraphLaunch(exec, 0);
    show("total", total, 1);
}
