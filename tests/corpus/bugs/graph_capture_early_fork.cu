// A captured branch forks before the kernel whose output it reads.
// expect: data-race
#include "../support.h"

__global__ void step(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x] + 1; }  // FAULT

int main() {
    int *a = zeroed<int>(64), *b = zeroed<int>(64), *c = zeroed<int>(64);
    cudaStream_t trunk, branch;
    cudaEvent_t forked, joined;
    cudaStreamCreate(&trunk), cudaStreamCreate(&branch), cudaEventCreate(&forked), cudaEventCreate(&joined);
    cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal);
    cudaEventRecord(forked, trunk);
    step<<<1, 64, 0, trunk>>>(a, b);  // FAULT
#ifdef FIXED
    cudaEventRecord(forked, trunk);
#endif
    cudaStreamWaitEvent(branch, forked);
    step<<<1, 64, 0, branch>>>(b, c);  // FAULT
    cudaEventRecord(joined, branch);
    cudaStreamWaitEvent(trunk, joined);
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamEndCapture(trunk, &graph);
    cudaGraphInstantiate(&exec, graph);
    cudaGraphLaunch(exec, trunk);
    show("result", c, 64);
}
