// One round of k-means in one pass over the pixels, with no atomics. Every float is added in an order
// that the indices alone decide, so each run gives the same bits.

constexpr int THREADS = 128;
constexpr int BATCH = 8;  // pixels that a thread holds at once

// What some of a cluster's pixels add up to. Aligned, it moves in one 16-byte access.
struct __align__(16) Total {
    float red, green, blue;
    int count;
};

__device__ Total operator+(Total a, Total b) {
    return {a.red + b.red, a.green + b.green, a.blue + b.blue, a.count + b.count};
}

// The sum of `totals[0]` to `totals[count - 1]`, which a whole warp works out together.
__device__ Total warp_sum(const Total* totals, int count) {
    Total sum = {};
    for (int i = threadIdx.x % 32; i < count; i += 32) {
        sum = sum + totals[i];
    }
    for (int gap = 16; gap > 0; gap /= 2) {
        auto other = [=](auto value) { return __shfl_xor_sync(0xffffffff, value, gap); };
        sum = sum + Total{other(sum.red), other(sum.green), other(sum.blue), other(sum.count)};
    }
    return sum;
}

// Labels the pixels, and leaves each block's total for each cluster in `partial[cluster][block]`.
__global__ void assign(const float3* __restrict__ pixels, int n, const float3* __restrict__ centres, int k,
                       int* __restrict__ labels, Total* partial) {
    // Each thread has its own total for each cluster. Registers can't be indexed by a label, so
    // these live in shared memory, side by side so that a warp's lanes use different banks.
    extern __shared__ Total totals[][THREADS];
    for (int cluster = 0; cluster < k; cluster++) {
        totals[cluster][threadIdx.x] = {};
    }

    for (int first = blockIdx.x * BATCH * THREADS + threadIdx.x; first < n; first += gridDim.x * BATCH * THREADS) {
        // A batch's loads are all on their way together, and it shares each read of a centre.
        float3 pixel[BATCH];
        float least[BATCH];
        int label[BATCH] = {};
        for (int p = 0; p < BATCH; p++) {
            pixel[p] = pixels[min(first + p * THREADS, n - 1)];
            least[p] = INFINITY;
        }
        for (int cluster = 0; cluster < k; cluster++) {
            float3 centre = centres[cluster];
            for (int p = 0; p < BATCH; p++) {
                float red = pixel[p].x - centre.x, green = pixel[p].y - centre.y, blue = pixel[p].z - centre.z;
                float distance = red * red + green * green + blue * blue;
                if (distance < least[p]) {
                    least[p] = distance;
                    label[p] = cluster;
                }
            }
        }
        for (int p = 0; p < BATCH; p++) {
            if (first + p * THREADS >= n) {
                break;
            }
            labels[first + p * THREADS] = label[p];
            Total& total = totals[label[p]][threadIdx.x];
            total = total + Total{pixel[p].x, pixel[p].y, pixel[p].z, 1};
        }
    }
    __syncthreads();

    for (int cluster = threadIdx.x / 32; cluster < k; cluster += THREADS / 32) {
        Total sum = warp_sum(totals[cluster], THREADS);
        if (threadIdx.x % 32 == 0) {
            partial[cluster * gridDim.x + blockIdx.x] = sum;
        }
    }
}

// One warp for each cluster adds up the blocks' totals. An empty cluster keeps its centre.
__global__ void update(const Total* partial, int blocks, float3* centres, int* counts) {
    int cluster = blockIdx.x;
    Total sum = warp_sum(partial + cluster * blocks, blocks);
    if (threadIdx.x != 0) {
        return;
    }
    counts[cluster] = sum.count;
    if (sum.count > 0) {
        centres[cluster] = {sum.red / sum.count, sum.green / sum.count, sum.blue / sum.count};
    }
}
