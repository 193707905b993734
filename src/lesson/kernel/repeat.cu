// Runs a lesson's host function on a real GPU, once for each line on stdin, and answers each with a line on stdout.
//
// A line holds the seconds that the run may take, and the most calls to time. With none to time, the function is called
// once and the answer is empty. Otherwise the answer holds the milliseconds of each call.
#include <cuda_runtime.h>
#include <stdio.h>
#include <unistd.h>

#include <chrono>

namespace warplings {

int calls_to_time;
FILE* answers;

// New memory holds garbage, so that no run passes on what the last one left.
template <class T> cudaError_t allocate(T** memory, size_t bytes) {
    cudaError_t error = cudaMalloc(memory, bytes);
    if (error != cudaSuccess || calls_to_time > 0) return error;
    cudaMemset(*memory, 0xa5, bytes);
    return cudaStreamSynchronize(0);
}

template <class Function> void call(Function function) {
    function();
    float spent = 0;
    for (int done = 0; done < calls_to_time && (done < 3 || spent < 1000); done++) {
        cudaDeviceSynchronize();
        auto start = std::chrono::steady_clock::now();
        function();
        cudaDeviceSynchronize();
        float ms = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
        fprintf(answers, "%f ", ms);
        spent += ms;
    }
}

}  // namespace warplings

int warplings_run(int, char**);

int main(int count, char** arguments) {
    warplings::answers = fdopen(dup(1), "w");
    dup2(2, 1);
    cudaError_t error = cudaFree(nullptr);
    for (int seconds; error == cudaSuccess && scanf("%d %d", &seconds, &warplings::calls_to_time) == 2;) {
        alarm(seconds);
        warplings_run(count, arguments);
        alarm(0);
        error = cudaDeviceSynchronize();
        if (error != cudaSuccess) break;
        // A launch that was refused must not be blamed on the next run.
        cudaGetLastError();
        fprintf(warplings::answers, "\n");
        fflush(warplings::answers);
    }
    if (error != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}

#define cudaMalloc warplings::allocate
