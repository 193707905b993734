// One round of k-means in one pass over the pixels, with no atomics. Every float is added in an order
// that the indices alone decide, so each run gives the same bits.

constexpr int THREADS = 128;
constexpr int MAX_K = 16;
constexpr int BATCH = 4;  // neighbouring pixels that a thread takes at once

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
#pragma unroll 16
    for (int i = threadIdx.x % 32; i < count; i += 32) {
        sum = sum + totals[i];
    }
    for (int gap = 16; gap > 0; gap /= 2) {
        auto other = [=](auto value) { return __shfl_xor_sync(0xffffffff, value, gap); };
        sum = sum + Total{other(sum.red), other(sum.green), other(sum.blue), other(sum.count)};
    }
    return sum;
}

// Neighbouring elements. Aligned, they move 16 bytes at a time.
template <typename T>
struct __align__(16) Batch {
    T of[BATCH];
};

// Labels the pixels, and leaves each block's total for each cluster in `partial[cluster][block]`.
__global__ void assign(const float3* __restrict__ pixels, int n, const float3* __restrict__ centres, int k,
                       int* __restrict__ labels, Total* partial) {
    // Each thread has its own total for each cluster. Registers can't be indexed by a label, so
    // these live in shared memory, side by side so that a warp's lanes use different banks.
    extern __shared__ Total totals[][THREADS];
    for (int cluster = 0; cluster < k; cluster++) {
        totals[cluster][threadIdx.x] = {};
    }
    // |p - c|² = |p|² - 2 p·c + |c|², and |p|² is the same for every centre. So the closest centre
    // has the least cost |c|²/2 - p·c, which takes three instructions where the distance takes six.
    __shared__ float4 costs[MAX_K];
    if (threadIdx.x < k) {
        float3 c = centres[threadIdx.x];
        costs[threadIdx.x] = {-c.x, -c.y, -c.z, (c.x * c.x + c.y * c.y + c.z * c.z) / 2};
    }
    __syncthreads();

    // Labels up to BATCH pixels, and adds them to this thread's totals.
    auto classify = [&](const float3* pixel, int* label, int count) {
        float least[BATCH];
        for (int p = 0; p < count; p++) {
            least[p] = INFINITY;
            label[p] = 0;
        }
#pragma unroll 2
        for (int cluster = 0; cluster < k; cluster++) {
            float4 c = costs[cluster];
            for (int p = 0; p < count; p++) {
                float cost = c.w + c.x * pixel[p].x + c.y * pixel[p].y + c.z * pixel[p].z;
                if (cost < least[p]) {
                    least[p] = cost;
                    label[p] = cluster;
                }
            }
        }
        for (int p = 0; p < count; p++) {
            Total& total = totals[label[p]][threadIdx.x];
            total = total + Total{pixel[p].x, pixel[p].y, pixel[p].z, 1};
        }
    };

    int thread = blockIdx.x * THREADS + threadIdx.x, threads = gridDim.x * THREADS, batches = n / BATCH;
    auto all = reinterpret_cast<const Batch<float3>*>(pixels);
    Batch<float3> next = thread < batches ? all[thread] : Batch<float3>{};
    for (int i = thread; i < batches; i += threads) {
        // The next batch is on its way while this one is labelled.
        Batch<float3> batch = next;
        if (i + threads < batches) {
            next = all[i + threads];
        }
        Batch<int> found;
        classify(batch.of, found.of, BATCH);
        reinterpret_cast<Batch<int>*>(labels)[i] = found;
    }
    // The pixels after the last whole batch.
    if (int i = batches * BATCH + thread; i < n) {
        int found;
        classify(&pixels[i], &found, 1);
        labels[i] = found;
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
