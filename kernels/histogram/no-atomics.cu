// Counts each block's values into that block's row of `partial`, which starts at zero.
__global__ void histogram(const int* values, int n, int* partial, int bins) {
    __shared__ int staged[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int* row = partial + blockIdx.x * bins;

    staged[threadIdx.x] = i < n ? values[i] : -1;  // padding that is in no bin
    __syncthreads();

    // Threads own bins, not values, so no two of them write to the same place.
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) {
        int count = 0;
        for (int j = 0; j < blockDim.x; j++) {
            count += staged[j] == bin;
        }
        row[bin] = count;
    }
}
