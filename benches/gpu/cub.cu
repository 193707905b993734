// Times CUB on the work of the `max`, `reduce` or `histogram` lesson. ratios.py builds this, runs it as
// `cub LESSON N BINS`, and reads the median time as JSON.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <string>
#include <vector>

constexpr int WARM_UPS = 400;
constexpr int RUNS = 51;

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    exit(1);
}

// Spreads the values evenly over the bins, in no order that a warp could profit from.
__global__ void fill(int* values, int n, int bins) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned hash = i;
    for (int round = 0; round < 3; round++) hash = (hash ^ hash >> 15) * 2654435761u;
    if (i < n) values[i] = (hash >> 16) % bins;
}

// `call` takes CUB's scratch pointer and size. The scratch is allocated outside the timing.
template <typename Call>
float median_ms(Call call) {
    void* scratch = nullptr;
    size_t bytes = 0;
    check(call(scratch, bytes));
    check(cudaMalloc(&scratch, bytes));

    // As in `warplings bench`, every run is queued before any is awaited, so the GPU never waits for the host.
    std::vector<cudaEvent_t> starts(RUNS), stops(RUNS);
    for (int run = 0; run < RUNS; run++) {
        check(cudaEventCreate(&starts[run]));
        check(cudaEventCreate(&stops[run]));
    }
    for (int run = 0; run < WARM_UPS; run++) check(call(scratch, bytes));
    for (int run = 0; run < RUNS; run++) {
        check(cudaEventRecord(starts[run]));
        check(call(scratch, bytes));
        check(cudaEventRecord(stops[run]));
    }
    check(cudaDeviceSynchronize());
    std::vector<float> times(RUNS);
    for (int run = 0; run < RUNS; run++) check(cudaEventElapsedTime(&times[run], starts[run], stops[run]));
    check(cudaFree(scratch));
    std::sort(times.begin(), times.end());
    return times[RUNS / 2];
}

int main(int argc, char** argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: cub max|reduce|histogram N BINS\n");
        return 2;
    }
    std::string lesson = argv[1];
    int n = std::stoi(argv[2]), bins = std::stoi(argv[3]);
    int *values, *out;
    check(cudaMalloc(&values, n * sizeof(int)));
    check(cudaMalloc(&out, bins * sizeof(int)));
    fill<<<(n + 255) / 256, 256>>>(values, n, bins);
    check(cudaGetLastError());

    float ms = median_ms([&](void* scratch, size_t& bytes) {
        if (lesson == "max") return cub::DeviceReduce::Max(scratch, bytes, values, out, n);
        if (lesson == "reduce") return cub::DeviceReduce::Sum(scratch, bytes, values, out, n);
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, values, out, bins + 1, 0, bins, n);
    });
    printf(R"({"version": "%d.%d.%d", "median_ms": %g})", CUB_MAJOR_VERSION, CUB_MINOR_VERSION,
           CUB_SUBMINOR_VERSION, ms);
}
