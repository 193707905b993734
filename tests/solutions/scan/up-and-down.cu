// Sums go up a tree and back down it. It works in place, but no round reads a slot that it also writes.
__global__ void running_total(const int* changes, int* balances, int days) {
    int* sums = balances + blockIdx.x * days;
    sums[threadIdx.x] = changes[blockIdx.x * days + threadIdx.x];

    int gap = 1;
    for (; gap < days; gap *= 2) {
        __syncthreads();
        int day = (threadIdx.x + 1) * 2 * gap - 1;
        if (day < days) {
            sums[day] += sums[day - gap];
        }
    }
    for (gap /= 2; gap > 0; gap /= 2) {
        __syncthreads();
        int day = (threadIdx.x + 1) * 2 * gap - 1;
        if (day + gap < days) {
            sums[day + gap] += sums[day];
        }
    }
}
