// Pairs of halves, bfloat16 and 8-bit floats: arithmetic, comparisons, shuffles, atomics and conversions.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "../support.h"

__global__ void pairs(const float *in, __half2 *out, __half *bins, float *rough) {
    int i = threadIdx.x;
    __half2 a = __floats2half2_rn(in[i] / 37 - 9, in[i + 64] / 11), b = __lowhigh2highlow(a);
    __half2 c = __hfma2(a, b, __habs2(a)), d = __hmax2(__hmul2_sat(a, b), __hneg2(__hgt2(a, b)));
    out[i] = __hbge2(a, b) ? h2floor(c) : __hadd2(__shfl_sync(__activemask(), c, i), d);
    out[i + 64] = __hcmadd(a, b, __shfl_down_sync(~0u, h2rint(d), 3));
    atomicAdd(&bins[i % 3], __int2half_rn(i % 4));
    atomicAdd((__half2 *)bins + 2, __float2half2_rn(0.5f));
    if (i == 5) {
        __half x = __high2half(a) / __half(16);
        __half all[] = {hexp(x), hlog(x), hsqrt(x), hrsqrt(x), hsin(x), hcos(x), hrcp(x), htanh(x)};
        for (int k = 0; k < 8; k++) rough[k] = all[k];
    }
}

__global__ void brains(const float *in, float *out, __nv_bfloat16 *total) {
    int i = threadIdx.x;
    __nv_bfloat16 a = __float2bfloat16(in[i] / 7), b = __float2bfloat16_rz(in[i + 64] / 3);
    out[i] = __bfloat162float(a * b + __hmax(a, b) - a);
    out[i + 64] = float(__nv_fp8_e4m3(in[i] / 9)) + float(__nv_fp8_e5m2(in[i])) + __bfloat162int_rn(b);
    atomicAdd(total, __nv_bfloat16(1.0f));
}

int main() {
    float *in = upload(random_values<float>(128, 700)), *out = unwritten<float>(128), *rough = unwritten<float>(8);
    __half *bins = (__half *)zeroed<short>(6);
    pairs<<<1, 64>>>(in, (__half2 *)out, bins, rough);
    show("pairs", out, 128), show("bins", bins, 6);
    for (float value : download(rough, 8)) printf("%.2f ", value);
    __nv_bfloat16 *total = (__nv_bfloat16 *)zeroed<short>(2);
    brains<<<1, 64>>>(in, out, total);
    show("\nbrains", out, 128), show("total", total, 1);
}
