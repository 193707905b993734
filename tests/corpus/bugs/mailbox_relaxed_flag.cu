// A message is announced with a relaxed store, which orders nothing.
// expect: data-race
#include <cuda/atomic>

#include "../support.h"

#ifdef FIXED
constexpr auto ORDER = cuda::memory_order_release;
#else
constexpr auto ORDER = cuda::memory_order_relaxed;
#endif

__global__ void post(int *message, int *flag, int *out) {
    cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
    if (blockIdx.x == 1) {
        *message = 42; // FAULT
        ready.store(1, ORDER);
    } else {
        while (!ready.load(cuda::memory_order_acquire)) {
        }
        *out = *message; // FAULT
    }
}

int main() {
    int *out = unwritten<int>(1);
    post<<<2, 1>>>(zeroed<int>(1), zeroed<int>(1), out);
    printf("%d\n", download(out, 1)[0]);
}
