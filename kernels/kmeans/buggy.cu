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

// Labels each pixel with its cluster, and adds it to that cluster's sums and size.
__global__ void assign(const float* pixels, int n, const float* centres, int k, int* labels, float* sums, int* sizes) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;  // one thread a float: red, green, blue, red, ...
    if (at < 3 * n && at % 3 == 0) {
        int c = closest(pixels + at, centres, k);
        labels[at / 3] = c;
        __syncthreads();

        sizes[c] += 1;
        for (int channel = 0; channel < 3; channel++) {
            sums[3 * c + channel] += pixels[at + channel];
        }
    }
}

// Moves each centre to the mean of its cluster. One thread a cluster.
__global__ void update(const float* sums, const int* sizes, int blocks, int k, float* centres, int* counts) {
    int c = threadIdx.x;
    counts[c] = sizes[c];
    for (int channel = 0; channel < 3; channel++) {
        float sum = sums[3 * c + channel];
        if (sizes[c] == 0) {
            sum = 0.5f;  // an empty cluster starts again from grey
        }
        centres[3 * c + channel] = sum / sizes[c];
    }
}
