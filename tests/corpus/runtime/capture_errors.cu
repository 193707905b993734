// The codes that calls give while a stream is being captured, and whether the capture survives them.
#include <thread>

#include "show.h"

__global__ void idle() {}
cudaStream_t stream, other, apart;
cudaEvent_t event, earlier;
cudaGraph_t graph;

void end(cudaStream_t captured) {
    cudaStreamCaptureStatus status;
    cudaStreamIsCapturing(captured, &status);
    const cudaError_t code = cudaStreamEndCapture(captured, &graph);
    printf("    status %d, ends with %s, %s\n", status, cudaGetErrorName(code), graph ? "a graph" : "no graph");
    cudaGetLastError();
}

#define IN(captured, mode, ...) \
    (cudaStreamBeginCapture(captured, cudaStreamCaptureMode##mode), idle<<<1, 1, 0, captured>>>(), SHOW(__VA_ARGS__), end(captured))
#define DURING(...) IN(stream, Global, __VA_ARGS__)

template <class Call> cudaError_t elsewhere(Call call) {
    cudaError_t code;
    std::thread([&] { code = call(); }).join();
    return code;
}

int main() {
    int *memory, *more, host;
    float time;
    cudaStreamCaptureStatus status;
    cudaStreamCreate(&stream), cudaStreamCreate(&other), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&event), cudaEventCreate(&earlier), cudaMalloc(&memory, 4), cudaMemset(memory, 0, 4);
    idle<<<1, 1>>>(), cudaEventRecord(earlier, other), cudaDeviceSynchronize();

    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    DURING(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    DURING(cudaStreamSynchronize(stream));
    DURING(cudaStreamQuery(stream));
    DURING(cudaStreamSynchronize(other));
    DURING(cudaStreamQuery(other));
    DURING(cudaStreamSynchronize(0));
    DURING(cudaDeviceSynchronize());
    DURING(cudaEventSynchronize(earlier));
    DURING(cudaEventQuery(earlier));
    DURING(cudaMalloc(&more, 4));
    DURING(cudaMallocHost(&more, 4));
    DURING(cudaMallocManaged(&more, 4));
    DURING(cudaFree(memory));
    DURING(cudaFree(nullptr));
    DURING(cudaMemcpy(&host, memory, 4, cudaMemcpyDeviceToHost));
    DURING(cudaMemset(memory, 0, 4));
    DURING(cudaMemcpyAsync(&host, memory, 4, cudaMemcpyDeviceToHost, stream));
    DURING((idle<<<1, 1>>>(), cudaPeekAtLastError()));
    DURING((idle<<<1, 1, 0, other>>>(), cudaPeekAtLastError()));
    DURING((idle<<<1, 2000, 0, stream>>>(), cudaPeekAtLastError()));
    DURING(cudaStreamIsCapturing(0, &status));
    DURING(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
    DURING((cudaStreamSynchronize(stream), cudaMemsetAsync(memory, 0, 4, stream)));
    DURING(cudaStreamWaitEvent(stream, earlier));
    DURING(cudaStreamWaitEvent(stream, earlier, cudaEventWaitExternal));
    DURING((cudaEventRecord(event, stream), cudaEventSynchronize(event)));
    DURING((cudaEventRecord(event, stream), cudaEventQuery(event)));
    DURING((cudaEventRecord(event, stream), cudaStreamWaitEvent(0, event)));
    DURING((cudaEventRecord(event, stream), cudaStreamWaitEvent(other, event)));
    DURING((cudaEventRecord(event, stream), cudaStreamWaitEvent(other, event), cudaMemsetAsync(memory, 0, 4, other)));
    DURING((cudaEventRecord(event, stream), cudaStreamWaitEvent(other, event), cudaStreamEndCapture(other, &graph)));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventElapsedTime(&time, earlier, event));
    SHOW(cudaStreamWaitEvent(other, event));
    DURING(cudaStreamWaitEvent(stream, event));
    cudaStreamBeginCapture(apart, cudaStreamCaptureModeGlobal), cudaEventRecord(event, apart);
    DURING(cudaStreamWaitEvent(stream, event)), end(apart);

    IN(apart, Global, (idle<<<1, 1>>>(), cudaPeekAtLastError()));
    IN(apart, Global, cudaMemcpy(&host, memory, 4, cudaMemcpyDeviceToHost));
    IN(stream, Relaxed, cudaMalloc(&more, 4));
    IN(stream, Relaxed, cudaFree(more));
    IN(stream, Relaxed, cudaStreamSynchronize(other));
    IN(stream, Relaxed, cudaDeviceSynchronize());
    IN(stream, ThreadLocal, cudaMalloc(&more, 4));
    IN(stream, ThreadLocal, elsewhere([&] { return cudaMalloc(&more, 4); }));
    DURING(elsewhere([&] { return cudaMalloc(&more, 4); }));
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    DURING(cudaMalloc(&more, 4));
    cudaThreadExchangeStreamCaptureMode(&mode);
    IN(stream, Relaxed, elsewhere([&] { return cudaStreamEndCapture(stream, &graph); }));
    DURING(elsewhere([&] { return cudaStreamEndCapture(stream, &graph); }));
}
