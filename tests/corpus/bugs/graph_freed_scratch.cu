// A graph frees its scratch memory, and a later kernel still reads it.
// expect: invalid-address
#include "../support.h"

__global__ void copy(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x]; }  // FAULT

int main() {
    int *scratch, *out = zeroed<int>(64);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, 64 * sizeof(int), stream);
    cudaMemsetAsync(scratch, 1, 64 * sizeof(int), stream);
#ifndef FIXED
    cudaFreeAsync(scratch, stream);
#endif
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph);
    cudaGraphLaunch(exec, stream);
    copy<<<1, 64, 0, stream>>>(scratch, out);
    show("result", out, 64);
}
