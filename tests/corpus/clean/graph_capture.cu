// The less usual parts of stream capture: events that stay real, nodes added by hand, host functions and libraries.
// flags: -lcublas -lcurand
#include <cublas_v2.h>
#include <curand.h>

#include "../support.h"

#define OK(...) \
    if (int code = (__VA_ARGS__)) printf("line %d: %d\n", __LINE__, code)

constexpr int N = 64, BYTES = N * sizeof(int);
cudaStream_t stream, side;

__global__ void add(int *values, int amount) { values[threadIdx.x] += amount; }
void twice(void *values) {
    for (int i = 0; i < N; i++) static_cast<int *>(values)[i] *= 2;
}

cudaGraphExec_t end(cudaStream_t captured) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamEndCapture(captured, &graph));
    OK(cudaGraphInstantiate(&exec, graph));
    OK(cudaGraphDestroy(graph));
    return exec;
}

void real_events() {
    int *values = zeroed<int>(N);
    cudaEvent_t ready, done;
    OK(cudaEventCreate(&ready));
    OK(cudaEventCreate(&done));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaStreamWaitEvent(stream, ready, cudaEventWaitExternal));
    add<<<1, N, 0, stream>>>(values, 1);
    OK(cudaEventRecordWithFlags(done, stream, cudaEventRecordExternal));
    cudaGraphExec_t exec = end(stream);
    for (int round = 0; round < 3; round++) {
        add<<<1, N, 0, side>>>(values, 10);
        OK(cudaEventRecord(ready, side));
        OK(cudaGraphLaunch(exec, stream));
        OK(cudaStreamWaitEvent(side, done));
    }
    show("real events", values, N);
}

void by_hand() {
    int *values = zeroed<int>(N);
    cudaGraph_t graph, current;
    cudaGraphNode_t first, second;
    cudaMemsetParams set = {values, 0, 3, 4, N, 1};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemsetNode(&first, graph, nullptr, 0, &set));
    OK(cudaStreamBeginCaptureToGraph(stream, graph, &first, nullptr, 1, cudaStreamCaptureModeGlobal));
    add<<<1, N, 0, stream>>>(values, 1);
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *ends;
    size_t count;
    OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &current, &ends, nullptr, &count));
    printf("status %d, same graph %d, %zu ends\n", status, current == graph, count);
    set.width = 5;
    OK(cudaGraphAddMemsetNode(&second, graph, ends, count, &set));
    OK(cudaStreamUpdateCaptureDependencies(stream, &second, nullptr, 1, cudaStreamSetCaptureDependencies));
    add<<<1, N, 0, stream>>>(values, 100);
    OK(cudaGraphLaunch(end(stream), 0));
    show("by hand", values, N);
}

void through_the_host() {
    int *values = upload(random_values<int>(N, 100)), *pinned;
    OK(cudaMallocHost(&pinned, BYTES));
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    OK(cudaMemcpyAsync(pinned, values, BYTES, cudaMemcpyDefault, cudaStreamPerThread));
    OK(cudaLaunchHostFunc(cudaStreamPerThread, twice, pinned));
    OK(cudaMemcpyAsync(values, pinned, BYTES, cudaMemcpyDefault, cudaStreamPerThread));
    cudaGraphExec_t exec = end(cudaStreamPerThread);
    for (int round = 0; round < 3; round++) OK(cudaGraphLaunch(exec, stream));
    OK(cudaGraphExecDestroy(exec));  // Its launches still run.
    show("through the host", values, N);
}

void libraries() {
    float *a = upload(random_values<float>(N, 4)), *c = unwritten<float>(N), *sum = unwritten<float>(1);
    float *factors = upload(std::vector<float>{1, 0});
    unsigned *noise = unwritten<unsigned>(N);
    cublasHandle_t blas;
    curandGenerator_t numbers;
    OK(cublasCreate(&blas));
    OK(cublasSetStream(blas, stream));
    OK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    OK(curandCreateGenerator(&numbers, CURAND_RNG_PSEUDO_DEFAULT));
    OK(curandSetStream(numbers, stream));
    OK(curandGenerate(numbers, noise, N));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, 8, 8, 8, factors, a, 8, a, 8, factors + 1, c, 8));
    OK(cublasSasum(blas, N, c, 1, sum));
    OK(curandGenerate(numbers, noise, N));
    cudaGraphExec_t exec = end(stream);
    for (int round = 0; round < 2; round++) {
        OK(cudaGraphLaunch(exec, stream));
        printf("sum %g, first number as before ", download(sum, 1)[0]);
        static const unsigned first = download(noise, 1)[0];
        printf("%d\n", first == download(noise, 1)[0]);
    }
}

int main() {
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreate(&side));
    real_events(), by_hand(), through_the_host(), libraries();
}
