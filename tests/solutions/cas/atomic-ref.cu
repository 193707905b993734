// The loop of the C++ library.
#include <cuda/atomic>

__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    cuda::atomic_ref<float, cuda::thread_scope_device> record(records[stations[i]]);
    float seen = record.load(cuda::memory_order_relaxed);
    while (readings[i] > seen && !record.compare_exchange_weak(seen, readings[i], cuda::memory_order_relaxed)) {
    }
}
