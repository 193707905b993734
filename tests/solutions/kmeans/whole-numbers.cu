// Atomics after all, but on fixed-point integers, which add to the same bits in any order.
constexpr float ONE = 1 << 20;

__global__ void assign(const float* pixels, int n, const float* centres, int k, int* labels, float* sums, int* sizes) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float* p = pixels + 3 * i;
    auto distance = [&](int c) { return norm3df(p[0] - centres[3 * c], p[1] - centres[3 * c + 1], p[2] - centres[3 * c + 2]); };
    int best = 0;
    for (int c = 1; c < k; c++) {
        if (distance(c) < distance(best)) best = c;
    }
    labels[i] = best;
    int slot = blockIdx.x * k + best;
    atomicAdd(&sizes[slot], 1);
    for (int d = 0; d < 3; d++) atomicAdd(reinterpret_cast<int*>(sums) + 3 * slot + d, __float2int_rn(p[d] * ONE));
}

__global__ void update(const float* sums, const int* sizes, int blocks, int k, float* centres, int* counts) {
    int c = threadIdx.x;
    counts[c] = 0;
    for (int b = 0; b < blocks; b++) counts[c] += sizes[b * k + c];
    for (int d = 0; d < 3 && counts[c] > 0; d++) {
        long long total = 0;
        for (int b = 0; b < blocks; b++) total += __float_as_int(sums[3 * (b * k + c) + d]);
        centres[3 * c + d] = double(total) / counts[c] / ONE;
    }
}
