// wrong: a thread that has seen only -INFINITY computes exp(NaN)
// Some of a row's values: the largest, and the sum of exp(value - largest).
struct Part {
    float top, sum;
};

constexpr float LOWEST = -INFINITY;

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

// One pass finds the maximum and the sum together, so a row is read twice and not three times.
__global__ void softmax(const float* scores, float* shares, int cols) {
    __shared__ Part of_warp[32];
    int lane = threadIdx.x % 32;
    const float* in = scores + blockIdx.x * cols;
    float* out = shares + blockIdx.x * cols;

    Part part = {LOWEST, 0};
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        part = join(part, {in[col], 1});
    }
    part = join_warp(part);
    if (lane == 0) {
        of_warp[threadIdx.x / 32] = part;
    }
    __syncthreads();
    Part row = join_warp(lane < blockDim.x / 32 ? of_warp[lane] : Part{LOWEST, 0});

    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        out[col] = __expf(in[col] - row.top) / row.sum;
    }
}
