// Every kind of graph node, with the calls that query, clone and update a graph.
// flags: -lcublas
#include <cublas_v2.h>

#include "../support.h"

#define OK(...) \
    if (int code = (__VA_ARGS__)) printf("line %d: %d\n", __LINE__, code)

constexpr int N = 64, BYTES = N * sizeof(int);
__device__ int table[N];
cudaStream_t stream, side;

__global__ void add(int *values, int amount) { values[threadIdx.x] += amount; }
__global__ void multiply(int *values, int amount) { values[threadIdx.x] *= amount; }
void count(void *calls) { ++*static_cast<int *>(calls); }

struct Kernel : cudaKernelNodeParams {
    int *values, amount;
    void *arguments[2] = {&values, &amount};
    Kernel(void (*kernel)(int *, int), int *values, int amount) : values(values), amount(amount) {
        func = (void *)kernel, gridDim = 1, blockDim = N, sharedMemBytes = 0, kernelParams = arguments, extra = nullptr;
    }
};

void launch(const char *name, cudaGraphExec_t exec, int *values) {
    OK(cudaGraphLaunch(exec, stream));
    OK(cudaGraphLaunch(exec, side));  // Launches of one graph take turns, whatever their streams.
    OK(cudaStreamSynchronize(side));
    show(name, values, N);
}

void describe(cudaGraph_t graph) {
    cudaGraphNode_t nodes[16];
    size_t count = 16, roots, edges;
    OK(cudaGraphGetNodes(graph, nodes, &count));
    OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    printf("%zu roots, %zu edges:", roots, edges);
    for (size_t i = 0; i < count; i++) {
        cudaGraphNodeType type;
        size_t before, after;
        OK(cudaGraphNodeGetType(nodes[i], &type));
        OK(cudaGraphNodeGetDependencies(nodes[i], nullptr, nullptr, &before));
        OK(cudaGraphNodeGetDependentNodes(nodes[i], nullptr, nullptr, &after));
        printf(" %zu>%d>%zu", before, type, after);
    }
    printf("\n");
}

void by_hand() {
    int *values = zeroed<int>(N), calls = 0;
    std::vector<int> host = random_values<int>(N / 2, 100);
    cudaGraph_t graph, child, clone;
    cudaGraphNode_t last, halves[2], join, inner, nested, function, record, saved, twin;
    cudaEvent_t done;
    OK(cudaEventCreate(&done));
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphCreate(&child, 0));
    Kernel triple(multiply, values, 3), plus(add, values, 5);
    OK(cudaGraphAddKernelNode(&last, graph, nullptr, 0, &plus));  // The first to be added, and not the first to run.
    cudaMemsetParams set = {values, 0, 0x01020304, 4, N / 2, 1};
    OK(cudaGraphAddMemsetNode(&halves[0], graph, nullptr, 0, &set));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host.data(), BYTES / 2, N / 2, 1);
    copy.dstPtr = make_cudaPitchedPtr(values + N / 2, BYTES / 2, N / 2, 1);
    copy.extent = make_cudaExtent(BYTES / 2, 1, 1), copy.kind = cudaMemcpyHostToDevice;
    OK(cudaGraphAddMemcpyNode(&halves[1], graph, nullptr, 0, &copy));
    OK(cudaGraphAddEmptyNode(&join, graph, halves, 2));
    OK(cudaGraphAddKernelNode(&inner, child, nullptr, 0, &triple));
    OK(cudaGraphAddChildGraphNode(&nested, graph, &join, 1, child));
    OK(cudaGraphDestroy(child));
    OK(cudaGraphAddDependencies(graph, &nested, &last, nullptr, 1));
    cudaHostNodeParams callback = {count, &calls};
    OK(cudaGraphAddHostNode(&function, graph, &last, 1, &callback));
    OK(cudaGraphAddMemcpyNodeToSymbol(&saved, graph, &last, 1, table, values, BYTES, 0, cudaMemcpyDeviceToDevice));
    OK(cudaGraphAddEventRecordNode(&record, graph, &saved, 1, done));
    describe(graph);

    cudaGraphExec_t exec;
    OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    host[0] = 1000;  // A copy reads even ordinary host memory when it runs.
    OK(cudaGraphLaunch(exec, stream));
    OK(cudaEventSynchronize(done));
    int *symbol;
    OK(cudaGetSymbolAddress((void **)&symbol, table));
    show("after the event", symbol, N);
    launch("by hand", exec, values);
    OK(cudaGraphNodeSetEnabled(exec, last, 0));
    launch("one node disabled", exec, values);
    OK(cudaGraphNodeSetEnabled(exec, last, 1));
    set.value = 0xabcd, set.elementSize = 2, set.width = N;
    OK(cudaGraphMemsetNodeSetParams(halves[0], &set));
    launch("only the graph changed", exec, values);
    OK(cudaGraphExecMemcpyNodeSetParams1D(exec, halves[1], values + N / 2, host.data() + 1, 8, cudaMemcpyHostToDevice));
    launch("a shorter copy", exec, values);

    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&twin, last, clone));
    Kernel twice(multiply, values, 2);
    OK(cudaGraphKernelNodeSetParams(twin, &twice));
    OK(cudaGraphNodeFindInClone(&twin, function, clone));
    OK(cudaGraphDestroyNode(twin));
    describe(clone);
    OK(cudaGraphExecDestroy(exec));
    OK(cudaGraphInstantiateWithFlags(&exec, clone, 0));
    OK(cudaGraphDestroy(clone));
    launch("the clone", exec, values);
    printf("%d calls\n", calls);
}

cudaGraph_t captured(int *values, int amount) {
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    add<<<1, N, 0, stream>>>(values, amount);
    OK(cudaMemcpyAsync(values, values + N / 2, 8, cudaMemcpyDeviceToDevice, stream));
    OK(cudaMemsetAsync(values + 3, amount, 4, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

void updates() {
    int *values = zeroed<int>(N);
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo info;
    cudaGraph_t graph = captured(values, 1);
    OK(cudaGraphInstantiate(&exec, graph));
    OK(cudaGraphUpload(exec, stream));
    OK(cudaGraphExecUpdate(exec, captured(values, 10), &info));
    launch("updated", exec, values);

    cudaGraphNode_t nodes[3];
    size_t count = 3;
    cudaKernelNodeParams kernel;
    cudaMemcpy3DParms copy;
    cudaMemsetParams set;
    OK(cudaGraphGetNodes(graph, nodes, &count));
    OK(cudaGraphKernelNodeGetParams(nodes[0], &kernel));
    OK(cudaGraphMemcpyNodeGetParams(nodes[1], &copy));
    OK(cudaGraphMemsetNodeGetParams(nodes[2], &set));
    printf("kernel %d %u %d, ", kernel.func == (void *)add, kernel.blockDim.x, *(int *)kernel.kernelParams[1]);
    printf("copy %d %zu %zu, set %u %u %zu\n", copy.dstPtr.ptr == values, copy.extent.width, copy.extent.height, set.value, set.elementSize, set.width);
    kernel.blockDim.x = N / 2;
    OK(cudaGraphExecKernelNodeSetParams(exec, nodes[0], &kernel));
    launch("half a block", exec, values);
}

void memory() {
    int *values = zeroed<int>(N), *scratch;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&scratch, BYTES, stream));
    OK(cudaMemcpyAsync(scratch, values, BYTES, cudaMemcpyDefault, stream));
    add<<<1, N, 0, stream>>>(scratch, 7);
    OK(cudaMemcpyAsync(values, scratch, BYTES, cudaMemcpyDefault, stream));
    OK(cudaFreeAsync(scratch, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    describe(graph);
    OK(cudaGraphInstantiate(&exec, graph));
    launch("scratch memory", exec, values);

    cudaGraphNodeParams allocation = {cudaGraphNodeTypeMemAlloc}, set = {cudaGraphNodeTypeMemset};
    allocation.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
    allocation.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
    allocation.alloc.bytesize = BYTES;
    cudaGraphNode_t first, second;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddNode(&first, graph, nullptr, nullptr, 0, &allocation));
    int *kept = (int *)allocation.alloc.dptr;
    set.memset.dst = kept, set.memset.value = 9, set.memset.elementSize = 4, set.memset.width = N, set.memset.height = 1;
    OK(cudaGraphAddNode(&second, graph, &first, nullptr, 1, &set));
    OK(cudaGraphInstantiate(&exec, graph));
    for (int round = 0; round < 2; round++) {
        OK(cudaGraphLaunch(exec, stream));
        add<<<1, N, 0, stream>>>(kept, round);
        OK(cudaMemcpyAsync(values, kept, BYTES, cudaMemcpyDefault, stream));
        OK(cudaFreeAsync(kept, stream));
    }
    show("memory that outlives its graph", values, N);
}

void library() {
    float *x = upload(random_values<float>(N, 10)), alpha = 2;
    cublasHandle_t blas;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cublasCreate(&blas));
    OK(cublasSetStream(blas, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cublasSscal(blas, N, &alpha, x, 1));
    OK(cudaStreamEndCapture(stream, &graph));
    alpha = 100;  // The graph has its own copy.
    describe(graph);
    OK(cudaGraphInstantiate(&exec, graph));
    launch("cuBLAS", exec, (int *)x);
}

int main() {
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreate(&side));
    by_hand(), updates(), memory(), library();
}
