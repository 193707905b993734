// lucky barrier-divergence: the first threads skip the new barrier, and wait at the old one.
__global__ void running_total(const int* changes, int* balances, int days) {
    __shared__ int sums[1024];
    int day = threadIdx.x;

    sums[day] = changes[blockIdx.x * days + day];
    __syncthreads();

    // Each round doubles the number of days that sums[day] covers.
    for (int reach = 1; reach < days; reach *= 2) {
        if (day >= reach) {
            int earlier = sums[day - reach];
            __syncthreads();
            sums[day] += earlier;
        }
        __syncthreads();
    }

    balances[blockIdx.x * days + day] = sums[day];
}
