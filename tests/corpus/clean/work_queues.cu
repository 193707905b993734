// Lock-free structures: a hash table, a tree summed from its leaves, a stack, and blocks that fetch their own work.
#include "../support.h"

__global__ void tally(const int *keys, int *slots, int *counts) {
    int key = keys[blockIdx.x * blockDim.x + threadIdx.x] + 1;
    for (int slot = key * 7 % 128;; slot = (slot + 1) % 128) {
        int was = atomicCAS(&slots[slot], 0, key);
        if (was == 0 || was == key) return void(atomicAdd(&counts[slot], key));
    }
}

// The second child to arrive at a node sums it.
__global__ void climb(const int *leaves, int *tree, int *visits, int count) {
    int node = count + blockIdx.x * blockDim.x + threadIdx.x;
    tree[node] = leaves[node - count];
    while (node > 1) {
        node /= 2;
        __threadfence();
        if (atomicAdd(&visits[node], 1) == 0) return;
        __threadfence();
        tree[node] = tree[2 * node] + tree[2 * node + 1];
    }
}

__global__ void push(int *head, int *next) {
    int me = 1 + blockIdx.x * blockDim.x + threadIdx.x;
    next[me] = atomicExch(head, me);
}

__global__ void persistent(const int *in, int *out, unsigned *cursor, int rows) {
    __shared__ unsigned row;
    while (true) {
        if (threadIdx.x == 0) row = atomicInc(cursor, ~0u);
        __syncthreads();
        unsigned mine = row;
        __syncthreads();
        if (mine >= rows) break;
        out[mine * 32 + threadIdx.x] = in[mine * 32 + threadIdx.x] * mine;
    }
}

int main() {
    int *keys = upload(random_values<int>(256, 90)), *counts = zeroed<int>(128), *tree = unwritten<int>(512), sum = 0;
    tally<<<4, 64>>>(keys, zeroed<int>(128), counts);
    for (int count : download(counts, 128)) sum += count * count;
    climb<<<4, 64>>>(keys, tree, zeroed<int>(256), 256), show("tree", tree + 1, 511);
    int *links = zeroed<int>(129);
    push<<<2, 64>>>(links, links);
    persistent<<<3, 32>>>(keys, tree, zeroed<unsigned>(1), 8), show("rows", tree, 256);
    printf("%d\n", sum);
}
