// Layer normalisation that reads a row once. All three passes go over a copy of the row in registers.

constexpr int THREADS = 256;
constexpr int HELD = 32;   // values that a thread keeps; the rest of a longer row is read again in each pass
constexpr int BLOCKS = 3;  // that should fit on a multiprocessor, so that one loads while another adds
constexpr float EPSILON = 1e-5f;

__device__ float warp_sum(float value) {
    for (int gap = 16; gap > 0; gap /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, gap);
    }
    return value;
}

// Each call gets its own array, so one barrier is enough.
__device__ float block_sum(float value, float* of_warp) {
    int lane = threadIdx.x % 32;
    value = warp_sum(value);
    if (lane == 0) {
        of_warp[threadIdx.x / 32] = value;
    }
    __syncthreads();
    return warp_sum(lane < THREADS / 32 ? of_warp[lane] : 0);
}

__global__ void __launch_bounds__(THREADS, BLOCKS)
layernorm(const float* __restrict__ x, const float* __restrict__ gain, const float* __restrict__ bias,
          float* __restrict__ y, int cols) {
    int t = threadIdx.x;
    const float* in = x + size_t(blockIdx.x) * cols;
    float* out = y + size_t(blockIdx.x) * cols;

    // All of a thread's loads are on their way before it uses the first.
    float held[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        held[i] = t + i * THREADS < cols ? in[t + i * THREADS] : 0;
    }

    // One pass: calls `visit` with each of this thread's columns and its value.
    auto pass = [&](auto visit) {
#pragma unroll
        for (int i = 0; i < HELD; i++) {
            if (t + i * THREADS < cols) {
                visit(t + i * THREADS, held[i]);
            }
        }
        for (int col = t + HELD * THREADS; col < cols; col += THREADS) {
            visit(col, in[col]);
        }
    };

    __shared__ float sums[THREADS / 32], squares[THREADS / 32];
    float sum = 0, square = 0;
    pass([&](int, float value) { sum += value; });
    float mean = block_sum(sum, sums) / cols;
    pass([&](int, float value) { square += (value - mean) * (value - mean); });
    float scale = rsqrtf(block_sum(square, squares) / cols + EPSILON);
    pass([&](int col, float value) { out[col] = (value - mean) * scale * gain[col] + bias[col]; });
}
