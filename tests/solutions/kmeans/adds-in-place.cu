// Thread c adds its block's pixels straight into `sums`. It moves many bytes, but reads few pixels.
// The cluster whose centre is closest to an RGB pixel; the lowest, if several are.
__device__ int closest(const float* pixel, const float* centres, int k) {
    int best = 0;
    float least = INFINITY;
    for (int c = 0; c < k; c++) {
        float r = pixel[0] - centres[3 * c], g = pixel[1] - centres[3 * c + 1], b = pixel[2] - centres[3 * c + 2];
        float distance = r * r + g * g + b * b;
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    return best;
}

__global__ void assign(const float* pixels, int n, const float* centres, int k, int* labels, float* sums, int* sizes) {
    int first = blockIdx.x * blockDim.x, i = first + threadIdx.x;
    if (i < n) labels[i] = closest(pixels + 3 * i, centres, k);
    __syncthreads();
    // One thread a cluster adds this block's pixels, in order, straight into the block's zeroed row.
    int c = threadIdx.x, slot = blockIdx.x * k + c;
    if (c < k)
        for (int j = first; j < min(n, first + (int)blockDim.x); j++)
            if (labels[j] == c) {
                sizes[slot]++;
                for (int h = 0; h < 3; h++) sums[3 * slot + h] += pixels[3 * j + h];
            }
}

// Moves each centre to the mean of its cluster. One thread a cluster.
__global__ void update(const float* sums, const int* sizes, int blocks, int k, float* centres, int* counts) {
    int c = threadIdx.x;
    float sum[3] = {0, 0, 0};
    int size = 0;
    for (int block = 0; block < blocks; block++) {
        int slot = block * k + c;
        size += sizes[slot];
        for (int channel = 0; channel < 3; channel++) {
            sum[channel] += sums[3 * slot + channel];
        }
    }
    counts[c] = size;
    if (size > 0) {  // an empty cluster keeps its centre
        for (int channel = 0; channel < 3; channel++) {
            centres[3 * c + channel] = sum[channel] / size;
        }
    }
}
