__global__ void add_up(const int* samples, int* total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        atomicAdd(total, samples[i]);
    }
}

__global__ void subtract(const int* samples, int* centred, int mean, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        centred[i] = samples[i] - mean;
    }
}

// Subtracts a signal's mean from each of its n samples. Both arrays are in managed memory.
void centre(const int* samples, int* centred, int n) {
    int threads = 256;
    int blocks = (n + threads - 1) / threads;

    int* total;
    cudaMallocManaged(&total, sizeof(int));
    *total = 0;
    add_up<<<blocks, threads>>>(samples, total, n);
    int mean = *total / n;
    cudaFree(total);

    subtract<<<blocks, threads>>>(samples, centred, mean, n);
}
