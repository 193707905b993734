// Turns each account's daily changes into its daily balances: one block an account, one thread a day.
__global__ void running_total(const int* changes, int* balances, int days) {
    __shared__ int sums[1024];
    int day = threadIdx.x;

    sums[day] = changes[blockIdx.x * days + day];
    __syncthreads();

    // Each round doubles the number of days that sums[day] covers.
    for (int reach = 1; reach < days; reach *= 2) {
        if (day >= reach) {
            atomicAdd(&sums[day], sums[day - reach]);
        }
        __syncthreads();
    }

    balances[blockIdx.x * days + day] = sums[day];
}
