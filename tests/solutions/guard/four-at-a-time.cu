// A quarter of the threads mix four samples each, and the first few mix what is left over.
__global__ void mix(const float* voice, const float* music, float* mixed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) {
        float4 v = reinterpret_cast<const float4*>(voice)[i];
        float4 m = reinterpret_cast<const float4*>(music)[i];
        reinterpret_cast<float4*>(mixed)[i] = {v.x + m.x / 2, v.y + m.y / 2, v.z + m.z / 2, v.w + m.w / 2};
    }
    if (i < n % 4) {
        mixed[n - 1 - i] = fmaf(music[n - 1 - i], 0.5f, voice[n - 1 - i]);
    }
}
