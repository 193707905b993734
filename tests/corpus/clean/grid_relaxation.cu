// Relaxes a rod until it settles, in one cooperative launch, and again behind a hand-made barrier across blocks.
#include <cooperative_groups.h>

#include "../support.h"

__device__ int moved[3];
__device__ unsigned arrived;

__global__ void settle(int *from, int *to, int n, int *steps) {
    auto grid = cooperative_groups::this_grid();
    for (int step = 0;; step++) {
        if (grid.thread_rank() == 0) moved[(step + 1) % 3] = 0, *steps = step;
        for (int i = grid.thread_rank(); i < n; i += grid.size()) {
            to[i] = i == 0 || i == n - 1 ? from[i] : (from[i - 1] + 2 * from[i] + from[i + 1]) / 4;
            if (abs(to[i] - from[i]) > 8) atomicOr(&moved[step % 3], 1);
        }
        grid.sync();
        if (!moved[step % 3]) return;
        int *was = from;
        from = to, to = was;
    }
}

__device__ void meet(unsigned goal) {
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < goal) {
        }
        __threadfence();
    }
    __syncthreads();
}

__global__ void rotate(int *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < 3; round++) {
        int next = values[(i + 70) % n];
        meet((2 * round + 1) * gridDim.x);
        values[i] = next + round;
        meet((2 * round + 2) * gridDim.x);
    }
}

int main() {
    int n = 768, *from = upload(random_values<int>(n, 1000)), *to = unwritten<int>(n), *steps = unwritten<int>(1);
    void *arguments[] = {&from, &to, &n, &steps};
    cudaLaunchCooperativeKernel((void *)settle, 5, 96, arguments);
    printf("%d steps\n", download(steps, 1)[0]);
    rotate<<<12, 64>>>(to, n);
    show("rod", to, n);
}
