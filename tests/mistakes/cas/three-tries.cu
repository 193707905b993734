// nondeterministic: gives up after three tries.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int* bits = (int*)&records[stations[i]];
    int seen = atomicOr(bits, 0);
    for (int tries = 0; tries < 3 && readings[i] > __int_as_float(seen); tries++) {
        seen = atomicCAS(bits, seen, __float_as_int(readings[i]));
    }
}
