// wrong: -0.0 takes the path for positive floats, where its bits are the lowest int and beat no record.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float value = readings[i];
    float* record = &records[stations[i]];
    if (value >= 0) {
        atomicMax((int*)record, __float_as_int(value));
    } else {
        atomicMin((unsigned*)record, __float_as_uint(value));
    }
}
