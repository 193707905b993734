// One thread per group of 32 days adds them up in place, and each day then adds the groups before its own.
__global__ void running_total(const int* changes, int* balances, int days) {
    __shared__ int sums[1024];
    int day = threadIdx.x;
    sums[day] = changes[blockIdx.x * days + day];
    __syncthreads();
    if (day % 32 == 0) {
        for (int d = day + 1; d < min(day + 32, days); d++) sums[d] += sums[d - 1];
    }
    __syncthreads();
    int balance = sums[day];
    for (int last = 31; last < day / 32 * 32; last += 32) balance += sums[last];
    balances[blockIdx.x * days + day] = balance;
}
