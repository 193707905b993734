// No compare and swap: a thread that takes out a higher value than it put in puts that one back.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float mine = readings[i];
    for (;;) {
        float taken = atomicExch(&records[stations[i]], mine);
        if (taken <= mine) break;
        mine = taken;
    }
}
