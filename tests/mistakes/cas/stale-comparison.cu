// nondeterministic: tries again until it has stored, but compares only once.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int* bits = (int*)&records[stations[i]];
    int found = atomicOr(bits, 0), guess;
    if (readings[i] <= __int_as_float(found)) return;
    do {
        guess = found;
        found = atomicCAS(bits, guess, __float_as_int(readings[i]));
    } while (found != guess);
}
