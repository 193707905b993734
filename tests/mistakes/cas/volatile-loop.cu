// nondeterministic: checks again after its store, but a lower store can come after that check.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    volatile float* record = &records[stations[i]];
    while (readings[i] > *record) *record = readings[i];
}
