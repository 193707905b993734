// A lock that blocks share is released behind a fence that reaches only its own block.
// expect: data-race
#include "../support.h"

__global__ void pay(int *lock, int *balance) {
    if (threadIdx.x) return;
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    *balance += blockIdx.x; // FAULT
#ifdef FIXED
    __threadfence();
#else
    __threadfence_block();
#endif
    atomicExch(lock, 0);
}

int main() {
    int *balance = zeroed<int>(1);
    pay<<<8, 32>>>(zeroed<int>(1), balance);
    printf("%d\n", download(balance, 1)[0]);
}
