// CUB's block and warp primitives: transposing loads, sorts, scans, histograms and head flags.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "../support.h"

constexpr int THREADS = 96, ITEMS = 4, TILE = THREADS * ITEMS;
struct Less {
    __device__ bool operator()(int a, int b) const { return a < b; }
};
struct Differs {
    __device__ bool operator()(int a, int b) const { return a != b; }
};

__global__ void number_runs(const int *in, int *out, int valid) {
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
    using Heads = cub::BlockDiscontinuity<int, THREADS>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Heads::TempStorage heads;
        Scan::TempStorage scan;
        Store::TempStorage store;
    } room;
    int keys[ITEMS], heads[ITEMS];
    Load(room.load).Load(in, keys, valid, 1 << 20);
    __syncthreads();
    Sort(room.sort).Sort(keys);
    __syncthreads();
    Heads(room.heads).FlagHeads(heads, keys, Differs());
    __syncthreads();
    Scan(room.scan).InclusiveSum(heads, heads);
    __syncthreads();
    Store(room.store).Store(out, heads, valid);
}

template <cub::BlockHistogramAlgorithm HOW> __global__ void count(const int *in, unsigned *out) {
    using Histogram = cub::BlockHistogram<unsigned char, THREADS, ITEMS, 256, HOW>;
    __shared__ typename Histogram::TempStorage room;
    __shared__ unsigned bins[256];
    unsigned char samples[ITEMS];
    for (int k = 0; k < ITEMS; k++) samples[k] = in[threadIdx.x * ITEMS + k];
    Histogram(room).Histogram(samples, bins);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += THREADS) out[bin] = bins[bin];
}

template <cub::BlockReduceAlgorithm REDUCE, cub::BlockScanAlgorithm SCAN>
__global__ void totals(const int *in, int *out) {
    __shared__ typename cub::BlockReduce<double, THREADS, REDUCE>::TempStorage reduce;
    __shared__ typename cub::BlockScan<long long, THREADS, SCAN>::TempStorage scan;
    double sum = cub::BlockReduce<double, THREADS, REDUCE>(reduce).Sum(in[threadIdx.x], 77);
    long long before, all;
    cub::BlockScan<long long, THREADS, SCAN>(scan).ExclusiveSum(in[threadIdx.x], before, all);
    out[threadIdx.x] = threadIdx.x == 0 ? sum : before + all;
}

__global__ void merges(const int *in, int *out) {
    __shared__ cub::BlockMergeSort<int, 64, ITEMS>::TempStorage block;
    __shared__ cub::WarpMergeSort<int, ITEMS, 16>::TempStorage sorts[4];
    __shared__ cub::WarpScan<int, 8>::TempStorage scans[8];
    __shared__ cub::WarpReduce<int>::TempStorage sums[2];
    int keys[ITEMS], t = threadIdx.x;
    for (int k = 0; k < ITEMS; k++) keys[k] = in[t * ITEMS + k];
    cub::WarpMergeSort<int, ITEMS, 16>(sorts[t / 16]).Sort(keys, Less());
    cub::WarpScan<int, 8>(scans[t / 8]).ExclusiveSum(keys[0], keys[1]);
    int segment = cub::WarpReduce<int>(sums[t / 32]).HeadSegmentedSum(keys[2], t % 5 == 0);
    if (t % 5 == 0) keys[3] = segment;
    cub::BlockMergeSort<int, 64, ITEMS>(block).Sort(keys, Less());
    for (int k = 0; k < ITEMS; k++) out[t * ITEMS + k] = keys[k];
}

int main() {
    int *in = upload(random_values<int>(TILE, 200)), *out = unwritten<int>(TILE);
    number_runs<<<1, THREADS>>>(in, out, TILE - 9), show("runs", out, TILE - 9);
    count<cub::BLOCK_HISTO_SORT><<<1, THREADS>>>(in, (unsigned *)out), show("by sorting", out, 256);
    count<cub::BLOCK_HISTO_ATOMIC><<<1, THREADS>>>(in, (unsigned *)out), show("by atomics", out, 256);
    totals<cub::BLOCK_REDUCE_RAKING, cub::BLOCK_SCAN_RAKING_MEMOIZE><<<1, THREADS>>>(in, out),
        show("raking", out, THREADS);
    totals<cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::BLOCK_SCAN_WARP_SCANS><<<1, THREADS>>>(in, out),
        show("warps", out, THREADS);
    merges<<<1, 64>>>(in, out), show("merged", out, 256);
}
