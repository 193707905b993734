// The simulator's benchmarks. Each kernel takes an input, a zeroed output and a size.
#include <cooperative_groups.h>

extern "C" __global__ void histogram(const int* in, int* out, int) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[in[blockIdx.x * 256 + threadIdx.x] & 255], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

extern "C" __global__ void reduce(const int* in, int* out, int) {
    __shared__ int tree[256];
    int t = threadIdx.x;
    tree[t] = in[blockIdx.x * 256 + t];
    __syncthreads();
    for (int gap = 128; gap > 0; gap /= 2) {
        if (t < gap) tree[t] = max(tree[t], tree[t + gap]);
        __syncthreads();
    }
    if (t == 0) atomicMax(out, tree[0]);
}

// Squares a matrix of this side.
extern "C" __global__ void matmul(const int* in, int* out, int side) {
    __shared__ int left[16][16], right[16][16];
    int x = threadIdx.x % 16, y = threadIdx.x / 16;
    int column = blockIdx.x % (side / 16) * 16 + x, row = blockIdx.x / (side / 16) * 16 + y;
    int sum = 0;
    for (int tile = 0; tile < side; tile += 16) {
        left[y][x] = in[row * side + tile + x];
        right[y][x] = in[(tile + y) * side + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * side + column] = sum;
}

// No two neighbouring threads touch neighbouring words: the most that the race analysis can have to remember.
extern "C" __global__ void scatter(const int* in, int* out, int n) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    out[i * 40503u & (n - 1)] += in[in[i] & (n - 1)];
}

// Every thread fences, and the last block reads what all the others wrote.
extern "C" __global__ void last_block(const int* in, int* out, int n) {
    __shared__ bool last;
    int i = blockIdx.x * 256 + threadIdx.x;
    out[1 + i] = in[i];
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) last = atomicAdd(out, 1) == gridDim.x - 1;
    __syncthreads();
    if (!last) return;
    __threadfence();
    int most = 0;
    for (int j = threadIdx.x; j < n; j += 256) most = max(most, out[1 + j]);
    atomicMax(out, most);
}

// The blocks add up the input, and the last one to finish takes the total and leaves all as it was.
extern "C" __global__ void last_sum(const int* in, unsigned* out, int) {
    atomicAdd(&out[1], in[blockIdx.x * 256 + threadIdx.x]);
    __threadfence();
    __syncthreads();
    if (threadIdx.x != 0 || atomicInc(out, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    out[2] = atomicExch(&out[1], 0);
}

// Each thread reads sixteen words that lie far apart.
extern "C" __global__ void gather(const int* in, int* out, int n) {
    unsigned i = blockIdx.x * 256 + threadIdx.x, sum = 0;
    for (unsigned k = 0; k < 16; k++) sum += in[(16 * i + k) * 2654435761u % n];
    out[i] = sum;
}

// Twenty rounds in which every thread reads what another has written, with `grid.sync()` between them.
extern "C" __global__ void rounds(const int* in, int* out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x, value = in[i];
    for (int round = 0; round < 20; round++) {
        out[i] = value + 1;
        cooperative_groups::this_grid().sync();
        value = out[(i + 1) % n];
        cooperative_groups::this_grid().sync();
    }
}
