// The codes that the graph calls give at their edges.
#include "show.h"

__global__ void idle() {}

int main() {
    int *memory;
    cudaMalloc(&memory, 64);
    cudaGraph_t graph, other, clone;
    cudaGraphNode_t a, b, c, node, stranger;
    cudaGraphExec_t exec, second;
    cudaGraphExecUpdateResultInfo info;
    SHOW(cudaGraphCreate(&graph, 1));
    cudaGraphCreate(&graph, 0), cudaGraphCreate(&other, 0), cudaGraphAddEmptyNode(&stranger, other, nullptr, 0);
    cudaKernelNodeParams kernel = {(void*)idle, 1, 2000};
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &kernel));
    kernel.blockDim = 1;
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &kernel));
    cudaMemsetParams set = {memory, 0, 0, 3, 4, 1};
    SHOW(cudaGraphAddMemsetNode(&b, graph, &a, 1, &set));
    set.elementSize = 4, set.width = 8 << 20;
    SHOW(cudaGraphAddMemsetNode(&b, graph, &a, 1, &set));
    set.width = 16;
    SHOW(cudaGraphAddMemsetNode(&b, graph, &a, 1, &set));
    SHOW(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, memory, memory + 8, 8 << 20, cudaMemcpyDefault));
    SHOW(cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, memory, memory + 8, 0, cudaMemcpyDefault));
    SHOW(cudaGraphAddEmptyNode(&node, graph, &stranger, 1));
    SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    const cudaGraphNode_t twice[] = {a, a};
    SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    SHOW(cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &b, &a, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &b, &a, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, graph));
    SHOW(cudaGraphRemoveDependencies(graph, &b, &a, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, graph));
    SHOW(cudaGraphKernelNodeSetParams(b, &kernel));
    SHOW(cudaGraphKernelNodeGetParams(b, &kernel));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, b, &kernel));
    SHOW(cudaGraphNodeFindInClone(&node, a, other));
    SHOW(cudaGraphLaunch(nullptr, 0));

#define UPDATE(with) (SHOW(cudaGraphExecUpdate(exec, with, &info)), printf("    result %d\n", info.result))
    cudaGraphClone(&clone, graph);
    UPDATE(clone);
    cudaGraphAddKernelNode(&c, graph, &b, 1, &kernel);
    SHOW(cudaGraphExecKernelNodeSetParams(exec, c, &kernel));
    UPDATE(graph);
    cudaGraphDestroyNode(c), cudaGraphRemoveDependencies(graph, &a, &b, nullptr, 1);
    UPDATE(graph);
    cudaGraphDestroyNode(b), cudaGraphAddKernelNode(&b, graph, &a, 1, &kernel);
    UPDATE(graph);

    cudaMemAllocNodeParams allocation = {};
    allocation.poolProps.allocType = cudaMemAllocationTypePinned, allocation.bytesize = 64;
    allocation.poolProps.location.type = cudaMemLocationTypeDevice;
    SHOW(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, memory));
    SHOW(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation));
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphAddChildGraphNode(&c, other, nullptr, 0, graph));
    SHOW(cudaGraphDestroyNode(node));
    SHOW(cudaGraphInstantiate(&exec, graph));
    SHOW(cudaGraphInstantiate(&second, graph));
    SHOW(cudaGraphLaunch(exec, 0));
    SHOW(cudaGraphLaunch(exec, 0));
    SHOW(cudaFree(allocation.dptr));
    SHOW(cudaFree(allocation.dptr));
    SHOW(cudaGraphLaunch(exec, 0));
    cudaFree(allocation.dptr), cudaGraphExecDestroy(exec);
    SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SHOW(cudaGraphLaunch(exec, 0));
    SHOW(cudaGraphLaunch(exec, 0));
    cudaStream_t stream;
    cudaStreamCreate(&stream), cudaGraphInstantiate(&second, other);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cudaGraphLaunch(second, stream));
    SHOW(cudaStreamEndCapture(stream, &clone));
    SHOW(cudaDeviceSynchronize());
}
