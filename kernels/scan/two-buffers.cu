// Turns each account's daily changes into its daily balances: one block an account, one thread a day.
__global__ void running_total(const int* changes, int* balances, int days) {
    __shared__ int sums[2][1024];
    int day = threadIdx.x;

    int side = 0;
    sums[side][day] = changes[blockIdx.x * days + day];
    __syncthreads();

    // Each round doubles the number of days that a sum covers. It reads one side and writes the other.
    for (int reach = 1; reach < days; reach *= 2) {
        sums[1 - side][day] = sums[side][day] + (day >= reach ? sums[side][day - reach] : 0);
        side = 1 - side;
        __syncthreads();
    }

    balances[blockIdx.x * days + day] = sums[side][day];
}
