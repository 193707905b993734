// The total stays on the device, so the host waits only at the end.
__device__ int total;

__global__ void add_up(const int* samples, int n) {
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += samples[i];
    atomicAdd(&total, sum);
}

__global__ void subtract(const int* samples, int* centred, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) centred[i] = samples[i] - total / n;
}

void centre(const int* samples, int* centred, int n) {
    int zero = 0;
    cudaMemcpyToSymbol(total, &zero, sizeof zero);
    add_up<<<4, 128>>>(samples, n);
    subtract<<<4, 128>>>(samples, centred, n);
    cudaStreamSynchronize(0);
}
