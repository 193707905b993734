// Each warp scans its own days with shuffles, and then adds the totals of the warps before it.
__global__ void running_total(const int* changes, int* balances, int days) {
    __shared__ int totals[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int lanes = min(32, days - warp * 32);

    int sum = changes[blockIdx.x * days + threadIdx.x];
    for (int reach = 1; reach < 32; reach *= 2) {
        int earlier = __shfl_up_sync(0xffffffff >> (32 - lanes), sum, reach);
        if (lane >= reach) {
            sum += earlier;
        }
    }
    if (lane == lanes - 1) {
        totals[warp] = sum;
    }
    __syncthreads();

    for (int before = 0; before < warp; before++) {
        sum += totals[before];
    }
    balances[blockIdx.x * days + threadIdx.x] = sum;
}
