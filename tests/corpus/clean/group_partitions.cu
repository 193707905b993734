// Coalesced, labelled and multi-warp groups, their scans and reductions, and a group's copy into shared memory.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <algorithm>

#include "../support.h"
namespace cg = cooperative_groups;

__global__ void keep_odd(const int *in, int *out, int *count) {
    int value = in[cg::this_grid().thread_rank()];
    if (value % 2 == 0) return;
    cg::coalesced_group active = cg::coalesced_threads();
    int base;
    if (active.thread_rank() == 0) base = atomicAdd(count, active.size());
    out[active.shfl(base, 0) + active.thread_rank()] = value;
}

__global__ void by_label(const int *in, int *sums, int *ranks) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int i = cg::this_grid().thread_rank(), label = in[i] % 5;
    auto peers = cg::labeled_partition(warp, label);
    int sum = cg::reduce(peers, in[i], cg::plus<int>());
    cg::invoke_one(peers, [&] { atomicAdd(&sums[label], sum); });
    ranks[i] = cg::exclusive_scan(cg::binary_partition(warp, in[i] > 500), in[i]);
}

__global__ void wide_tiles(const int *in, int *out) {
    __shared__ cg::block_tile_memory<256> scratch;
    __shared__ int staged[256];
    auto block = cg::this_thread_block(scratch);
    cg::memcpy_async(block, staged, in + blockIdx.x * 256, sizeof staged);
    cg::wait(block);
    auto tile = cg::tiled_partition<128>(block);
    int mine = staged[255 - threadIdx.x];
    out[cg::this_grid().thread_rank()] = cg::inclusive_scan(tile, mine) + cg::reduce(tile, mine, cg::greater<int>());
}

__device__ int sum_of(cg::thread_group group, int *room, int value) {
    for (int rank = group.thread_rank(), half = group.size() / 2; half > 0; half /= 2) {
        room[rank] = value;
        group.sync();
        if (rank < half) value += room[rank + half];
        group.sync();
    }
    return value;
}

__global__ void sized_at_run_time(const int *in, int *out, int size) {
    extern __shared__ int room[];
    cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), size);
    int sum = sum_of(tile, room + threadIdx.x / size * size, in[threadIdx.x]);
    if (tile.thread_rank() == 0) out[threadIdx.x / size] = sum;
}

int main() {
    int *in = upload(random_values<int>(512, 1000)), *out = unwritten<int>(512), *counts = zeroed<int>(6);
    keep_odd<<<4, 128>>>(in, out, counts + 5);
    auto kept = download(out, download(counts + 5, 1)[0]);
    std::sort(kept.begin(), kept.end());
    printf("kept %zu, median %d\n", kept.size(), kept[kept.size() / 2]);
    by_label<<<4, 128>>>(in, counts, out);
    show("sums", counts, 5), show("ranks", out, 512);
    wide_tiles<<<2, 256>>>(in, out);
    show("wide", out, 512);
    sized_at_run_time<<<1, 64, 64 * sizeof(int)>>>(in, out, 16);
    show("tiles", out, 4);
}
