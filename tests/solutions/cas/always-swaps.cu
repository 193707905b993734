// A plain first guess, and a swap even where the record stays as it is.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int* bits = (int*)&records[stations[i]];
    int found = *bits, guess;
    do {
        guess = found;
        found = atomicCAS(bits, guess, __float_as_int(fmaxf(readings[i], __int_as_float(guess))));
    } while (found != guess);
}
