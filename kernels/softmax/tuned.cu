// Softmax that reads a row once. The row waits in registers while the block finds its maximum and its sum.

constexpr int THREADS = 256;
constexpr int HELD = 32;  // values that a thread keeps; the rest of a longer row is read a second time

// Some of a row's values: the largest, and the sum of exp(value - largest).
struct Part {
    float top, sum;
};

// Below every score, but finite: exp(-inf - -inf) would be a NaN.
constexpr float LOWEST = -3e38f;

__device__ Part join(Part a, Part b) {
    float top = fmaxf(a.top, b.top);
    return {top, a.sum * __expf(a.top - top) + b.sum * __expf(b.top - top)};
}

__device__ Part join_warp(Part part) {
    for (int gap = 16; gap > 0; gap /= 2) {
        part = join(part, {__shfl_xor_sync(0xffffffff, part.top, gap), __shfl_xor_sync(0xffffffff, part.sum, gap)});
    }
    return part;
}

__global__ void __launch_bounds__(THREADS)
softmax(const float* __restrict__ scores, float* __restrict__ shares, int cols) {
    int t = threadIdx.x, lane = t % 32;
    const float* in = scores + size_t(blockIdx.x) * cols;
    float* out = shares + size_t(blockIdx.x) * cols;

    // All of a thread's loads are on their way before it uses the first.
    float held[HELD], top = LOWEST, sum = 0;
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        held[i] = t + i * THREADS < cols ? in[t + i * THREADS] : -INFINITY;
    }
    for (float value : held) {
        top = fmaxf(top, value);
    }
    for (float& value : held) {
        value = __expf(value - top);
        sum += value;
    }
    Part part = {top, sum};
    for (int col = t + HELD * THREADS; col < cols; col += THREADS) {
        part = join(part, {in[col], 1});
    }

    __shared__ Part of_warp[THREADS / 32];
    part = join_warp(part);
    if (lane == 0) {
        of_warp[t / 32] = part;
    }
    __syncthreads();
    Part row = join_warp(lane < THREADS / 32 ? of_warp[lane] : Part{LOWEST, 0});

    float scale = __expf(top - row.top) / row.sum;
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        if (t + i * THREADS < cols) {
            out[t + i * THREADS] = held[i] * scale;
        }
    }
    for (int col = t + HELD * THREADS; col < cols; col += THREADS) {
        out[col] = __expf(in[col] - row.top) / row.sum;
    }
}
