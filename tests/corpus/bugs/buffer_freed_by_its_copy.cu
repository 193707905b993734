// A class that frees its memory is passed by value, so the first launch's copy of it frees the memory.
// expect: invalid-address
#include "../support.h"

struct Buffer {
    int *data = zeroed<int>(32);
    bool owns = true;
    Buffer() = default;
#ifdef FIXED
    Buffer(const Buffer &other) : data(other.data), owns(false) {}
#endif
    ~Buffer() {
        if (owns) cudaFree(data);
    }
};

__global__ void bump(Buffer buffer) { buffer.data[threadIdx.x]++; } // FAULT

int main() {
    Buffer buffer;
    bump<<<1, 32>>>(buffer);
    bump<<<1, 32>>>(buffer);
    show("bumped", buffer.data, 32);
}
