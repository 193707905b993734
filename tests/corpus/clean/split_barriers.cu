// Warps that hand work to each other through named barriers, libcu++'s barrier and a pipeline.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "../support.h"
namespace cg = cooperative_groups;

__global__ void named(const int *in, int *out) {
    __shared__ int slot[32];
    int lane = threadIdx.x % 32, sum = 0;
    for (int round = 0; round < 4; round++) {
        if (threadIdx.x < 32) {
            if (round) asm volatile("bar.sync 2, 64;" ::: "memory");
            slot[lane] = in[round * 32 + lane];
            asm volatile("bar.arrive 1, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            sum += slot[31 - lane];
            if (round < 3) asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
    out[threadIdx.x] = sum;
}

#pragma nv_diag_suppress static_var_with_dynamic_init
__global__ void phases(const int *in, int *out) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int values[64];
    if (threadIdx.x == 0) init(&barrier, blockDim.x);
    __syncthreads();
    int value = in[threadIdx.x];
    for (int round = 0; round < 3; round++) {
        values[threadIdx.x] = value;
        auto token = barrier.arrive();
        value *= 3;
        barrier.wait(std::move(token));
        value += values[(threadIdx.x + 37) % 64];
        barrier.arrive_and_wait();
    }
    out[threadIdx.x] = value;
}

__global__ void staged(const int *in, int *out) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ int stages[2][64], own[64];
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    __pipeline_memcpy_async(&own[threadIdx.x], &in[threadIdx.x], sizeof(int));
    __pipeline_commit(), __pipeline_wait_prior(0);
    int sum = own[threadIdx.x];
    for (int fetched = 0, used = 0; used < 4; used++) {
        for (; fetched < 4 && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, stages[fetched % 2], in + 64 * fetched, sizeof stages[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        sum += stages[used % 2][63 - threadIdx.x];
        pipeline.consumer_release();
    }
    out[threadIdx.x] = sum;
}

int main() {
    int *in = upload(random_values<int>(256, 100)), *out = unwritten<int>(64);
    named<<<1, 64>>>(in, out), show("named", out, 64);
    phases<<<1, 64>>>(in, out), show("phases", out, 64);
    staged<<<1, 64>>>(in, out), show("staged", out, 64);
}
