// Each warp adds up each cluster with shuffles, and the warps then take turns at the block's row.
__global__ void assign(const float* pixels, int n, const float* centres, int k, int* labels, float* sums, int* sizes) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, label = -1;
    float p[3] = {}, least = 4;
    if (i < n) {
        for (int d = 0; d < 3; d++) p[d] = pixels[3 * i + d];
        for (int c = 0; c < k; c++) {
            float distance = 0;
            for (int d = 0; d < 3; d++) distance += (p[d] - centres[3 * c + d]) * (p[d] - centres[3 * c + d]);
            if (distance < least) least = distance, label = c;
        }
        labels[i] = label;
    }
    float total[3] = {};  // lane c keeps cluster c's
    int size = 0;
    for (int c = 0; c < k; c++) {
        int members = __popc(__ballot_sync(0xffffffff, label == c));
        if (lane == c) size = members;
        for (int d = 0; d < 3; d++) {
            float sum = label == c ? p[d] : 0;
            for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(0xffffffff, sum, gap);
            if (lane == c) total[d] = sum;
        }
    }
    for (int warp = 0; warp < blockDim.x / 32; warp++) {
        if (threadIdx.x / 32 == warp && lane < k) {
            sizes[blockIdx.x * k + lane] += size;
            for (int d = 0; d < 3; d++) sums[3 * (blockIdx.x * k + lane) + d] += total[d];
        }
        __syncthreads();
    }
}

__global__ void update(const float* sums, const int* sizes, int blocks, int k, float* centres, int* counts) {
    int c = threadIdx.x, size = 0;
    for (int b = 0; b < blocks; b++) size += sizes[b * k + c];
    counts[c] = size;
    if (size == 0) return;
    for (int d = 0; d < 3; d++) {
        float total = 0;
        for (int b = 0; b < blocks; b++) total += sums[3 * (b * k + c) + d];
        centres[3 * c + d] = total / size;
    }
}
