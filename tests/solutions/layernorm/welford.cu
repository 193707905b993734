// One pass, in which every part of the row keeps its count, its mean, and its squares around that mean.
struct Part {
    float count, mean, squares;
};

__device__ Part join(Part a, Part b) {
    float count = a.count + b.count, step = b.mean - a.mean, share = count > 0 ? b.count / count : 0;
    return {count, a.mean + step * share, a.squares + b.squares + step * step * a.count * share};
}

__global__ void layernorm(const float* x, const float* gain, const float* bias, float* y, int cols) {
    __shared__ Part parts[1024];
    int t = threadIdx.x, row = blockIdx.x * cols;
    Part part = {};
    for (int i = t; i < cols; i += blockDim.x) part = join(part, {1, x[row + i], 0});
    parts[t] = part;
    for (int gap = 512; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap && t + gap < blockDim.x) parts[t] = join(parts[t], parts[t + gap]);
    }
    __syncthreads();
    float mean = parts[0].mean, deviation = sqrtf(parts[0].squares / cols + 1e-5f);
    for (int i = t; i < cols; i += blockDim.x) y[row + i] = (x[row + i] - mean) / deviation * gain[i] + bias[i];
}
