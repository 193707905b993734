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

// Labels each pixel with its cluster, and adds up each cluster's pixels in this block's row of `sums` and `sizes`.
__global__ void assign(const float* pixels, int n, const float* centres, int k, int* labels, float* sums, int* sizes) {
    __shared__ int cluster_of[256];
    int first = blockIdx.x * blockDim.x;
    int i = first + threadIdx.x;  // one thread a pixel
    int label = -1;
    if (i < n) {
        label = closest(pixels + 3 * i, centres, k);
        labels[i] = label;
    }
    cluster_of[threadIdx.x] = label;
    __syncthreads();

    // Now one thread a cluster, which adds its pixels in the same order in every run.
    int c = threadIdx.x;
    if (c < k) {
        float sum[3] = {0, 0, 0};
        int size = 0;
        for (int t = 0; t < blockDim.x; t++) {
            if (cluster_of[t] == c) {
                size++;
                for (int channel = 0; channel < 3; channel++) {
                    sum[channel] += pixels[3 * (first + t) + channel];
                }
            }
        }
        int slot = blockIdx.x * k + c;
        sizes[slot] = size;
        for (int channel = 0; channel < 3; channel++) {
            sums[3 * slot + channel] = sum[channel];
        }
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
