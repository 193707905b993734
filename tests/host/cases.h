// A program here holds many cases, and runs the one that its argument names. A case returns 0 if its results are right.
// A comment `error: words` or `warning: words` marks a line at which a finding that has those words must point.
// A case may draw no other finding.
#pragma once

#include <cstdio>
#include <map>
#include <string>

inline std::map<std::string, int (*)()> cases;

#define CASE(name) \
    int name();    \
    static const bool name##_is_known = cases[#name] = name; \
    int name()

__global__ void fill(int *out, int value) { out[threadIdx.x] = value; }
__global__ void copy(int *out, const int *in) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void count(int *total) { atomicAdd(total, 1); }

inline int *on_device(int count) {
    int *pointer;
    cudaMalloc(&pointer, count * sizeof(int));
    cudaMemset(pointer, 0, count * sizeof(int));
    cudaDeviceSynchronize();
    return pointer;
}

inline int *managed(int count) {
    int *pointer;
    cudaMallocManaged(&pointer, count * sizeof(int));
    return pointer;
}

inline int *pinned(int count) {
    int *pointer;
    cudaMallocHost(&pointer, count * sizeof(int));
    return pointer;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

int main(int, char **words) { return cases.at(words[1])(); }
