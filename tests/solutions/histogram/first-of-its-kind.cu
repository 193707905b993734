// Every thread looks through all of its block's values, and the first with each value stores the count.
__global__ void histogram(const int* values, int n, int* partial, int bins) {
    int first = blockIdx.x * blockDim.x, i = first + threadIdx.x;
    if (i >= n) return;
    int count = 0;
    for (int j = first; j < min(n, first + (int)blockDim.x); j++) {
        if (values[j] != values[i]) continue;
        if (j < i) return;
        count++;
    }
    partial[blockIdx.x * bins + values[i]] = count;
}
