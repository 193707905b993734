// Guards plain data with a ticket lock, locks for each bucket, a lock in shared memory, and libcu++'s semaphore.
#include <cuda/atomic>
#include <cuda/semaphore>

#include "../support.h"

struct Tickets {
    unsigned next, serving;
};
__device__ Tickets tickets;
__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

__global__ void by_ticket(int *total) {
    if (threadIdx.x % 16) return;
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> next(tickets.next), serving(tickets.serving);
    unsigned mine = next.fetch_add(1, cuda::memory_order_relaxed);
    while (serving.load(cuda::memory_order_acquire) != mine) __nanosleep(20);
    *total += blockIdx.x + threadIdx.x;
    serving.store(mine + 1, cuda::memory_order_release);
}

__global__ void by_semaphore(int *total) {
    if (threadIdx.x % 32) return;
    semaphore.acquire();
    *total += 3;
    semaphore.release();
}

struct Entry {
    int key;
    Entry *next;
};
struct Table {
    Entry *heads[7];
    int locks[7];
};

__global__ void insert(Table *table, Entry *pool, const int *keys) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, bucket = keys[i] % 7;
    for (bool done = false; !done;) {
        if (atomicCAS(&table->locks[bucket], 0, 1) != 0) continue;
        __threadfence();
        pool[i] = {keys[i], table->heads[bucket]};
        table->heads[bucket] = &pool[i];
        __threadfence();
        atomicExch(&table->locks[bucket], 0);
        done = true;
    }
}

__global__ void walk(const Table *table, int *sums) {
    int sum = 0;
    for (const Entry *entry = table->heads[threadIdx.x]; entry; entry = entry->next) sum += entry->key;
    sums[threadIdx.x] = sum;
}

__global__ void within_block(const int *keys, int *out) {
    __shared__ int lock, best, where;
    if (threadIdx.x == 0) lock = 0, best = -1;
    __syncthreads();
    int key = keys[threadIdx.x] * 64 + threadIdx.x;
    while (atomicCAS_block(&lock, 0, 1)) {
    }
    __threadfence_block();
    if (key > best) best = key, where = threadIdx.x;
    __threadfence_block();
    atomicExch_block(&lock, 0);
    __syncthreads();
    if (threadIdx.x == 63) *out = where;
}

int main() {
    int *totals = zeroed<int>(3), *keys = upload(random_values<int>(192, 999)), *sums = unwritten<int>(7);
    Table *table = zeroed<Table>(1);
    by_ticket<<<6, 64>>>(totals);
    by_semaphore<<<6, 64>>>(totals + 1);
    within_block<<<1, 64>>>(keys, totals + 2);
    insert<<<3, 64>>>(table, unwritten<Entry>(192), keys);
    walk<<<1, 7>>>(table, sums);
    for (int total : download(totals, 3)) printf("%d\n", total);
    show("buckets", sums, 7);
}
