// Races between streams, each beside the nearest program that has none.
#include <atomic>
#include <thread>

#include "cases.h"

CASE(two_streams_write_one_array) {
    int *values = on_device(32);
    cudaStream_t left = new_stream(), right = new_stream();
    fill<<<1, 32, 0, left>>>(values, 1);
    fill<<<1, 16, 0, right>>>(values + 16, 2);  // error: `cudaEventRecord` in stream `left` after `fill`, and `cudaStreamWaitEvent` in stream `right`
    return cudaDeviceSynchronize();
}

__global__ void fill_bytes(char *out, int stride) { out[threadIdx.x * stride] = 1; }

CASE(interleaved_bytes) {
    char *bytes = (char *)on_device(16);
    fill_bytes<<<1, 32, 0, new_stream()>>>(bytes, 2);
    fill_bytes<<<1, 32, 0, new_stream()>>>(bytes + 1, 2);
    return cudaDeviceSynchronize();
}

CASE(one_shared_byte) {
    char *bytes = (char *)on_device(16);
    fill_bytes<<<1, 32, 0, new_stream()>>>(bytes, 1);
    cudaMemsetAsync(bytes + 31, 0, 33, new_stream());  // error: race on `bytes[31]`
    return cudaDeviceSynchronize();
}

CASE(columns_of_one_image) {
    int *image = on_device(64);
    cudaMemset2DAsync(image, 32, 1, 16, 8, new_stream());
    cudaMemset2DAsync(image + 4, 32, 2, 16, 8, new_stream());
    return cudaDeviceSynchronize();
}

CASE(atomics_in_two_streams) {
    int *total = on_device(1);
    count<<<1, 32, 0, new_stream()>>>(total);
    count<<<1, 32, 0, new_stream()>>>(total);
    return cudaDeviceSynchronize();
}

CASE(atomics_and_a_read) {
    int *total = on_device(1), *seen = on_device(1);
    count<<<1, 32, 0, new_stream()>>>(total);
    copy<<<1, 1, 0, new_stream()>>>(seen, total);  // error: `count` atomically updates it
    return cudaDeviceSynchronize();
}

CASE(each_stream_is_waited_for_too_late) {
    int *values = on_device(32);
    cudaStream_t streams[2] = {new_stream(), new_stream()};
    for (cudaStream_t stream : streams) fill<<<1, 32, 0, stream>>>(values, 1);  // error: streams[1]
    return cudaStreamSynchronize(streams[1]) || cudaStreamSynchronize(streams[0]);
}

CASE(the_default_stream_takes_turns) {
    int *values = on_device(32);
    fill<<<1, 32, 0, new_stream()>>>(values, 1);
    cudaMemset(values, 0, 128);
    fill<<<1, 32, 0, new_stream()>>>(values, 2);
    return cudaDeviceSynchronize();
}

CASE(but_not_with_a_non_blocking_one) {
    int *values = on_device(32);
    cudaStream_t apart = new_stream(cudaStreamNonBlocking);
    cudaMemset(values, 0, 128);  // error: stream `apart` is non-blocking
    fill<<<1, 32, 0, apart>>>(values, 2);
    return cudaDeviceSynchronize();
}

CASE(a_threads_own_stream_is_like_any_other) {
    int *values = on_device(32);
    fill<<<1, 32, 0, cudaStreamPerThread>>>(values, 1);  // error: its thread's default stream
    fill<<<1, 32, 0, new_stream()>>>(values, 2);
    return cudaDeviceSynchronize();
}

__constant__ int scale;
__global__ void scaled(int *out) { *out = scale; }

CASE(a_constant_is_changed_under_a_kernel) {
    int *out = on_device(1), value = 3;
    scaled<<<1, 1, 0, new_stream()>>>(out);
    cudaMemcpyToSymbolAsync(scale, &value, 4, 0, cudaMemcpyHostToDevice, new_stream());  // error: race on `scale`
    return cudaDeviceSynchronize();
}

CASE(memory_is_used_before_its_stream_has_allocated_it) {
    cudaStream_t owner = new_stream(), user = new_stream();
    int *values;
    cudaMallocAsync(&values, 128, owner);  // error: `cudaMallocAsync` allocates it
    fill<<<1, 32, 0, user>>>(values, 1);
    return cudaDeviceSynchronize();
}

CASE(memory_is_freed_under_another_stream) {
    cudaStream_t owner = new_stream(), user = new_stream();
    int *values = on_device(32);
    fill<<<1, 32, 0, user>>>(values, 1);
    cudaFreeAsync(values, owner);  // error: `cudaFreeAsync` frees it
    return cudaStreamSynchronize(owner) || cudaDeviceSynchronize();
}

CASE(a_large_copy_from_ordinary_memory_is_no_wait) {
    static int big[1 << 19];
    int *values = on_device(1 << 19);
    cudaMemcpyAsync(values, big, sizeof big, cudaMemcpyHostToDevice, new_stream());  // error: race on `values[0]`
    fill<<<1, 32, 0, new_stream()>>>(values, 1);
    return cudaDeviceSynchronize();
}

void fill_and_wait(int *values) {
    fill<<<1, 32, 0, cudaStreamPerThread>>>(values, 1);
    cudaStreamSynchronize(cudaStreamPerThread);
}

CASE(host_threads_that_run_at_once) {
    int *values = on_device(32);
    std::atomic<int> queued{0};
    auto work = [&] {
        fill<<<1, 32, 0, cudaStreamPerThread>>>(values, 1);  // error: each host thread has a default stream of its own
        for (queued++; queued < 2;) std::this_thread::yield();
        cudaStreamSynchronize(cudaStreamPerThread);
    };
    std::thread first(work), second(work);
    first.join(), second.join();
    return 0;
}

CASE(host_threads_that_take_turns) {
    int *values = on_device(32);
    std::atomic<bool> done{false};
    std::thread first([&] { fill_and_wait(values), done = true; });
    std::thread second([&] {
        while (!done) std::this_thread::yield();
        fill_and_wait(values);
    });
    first.join(), second.join();
    return 0;
}

__global__ void await(volatile int *flag, int *data) {
    while (!*flag) {}
    __threadfence();
    *data += 1;
}

__global__ void announce(volatile int *flag, int *data) {
    *data = 6;
    __threadfence();
    *flag = 1;
}

CASE(kernels_that_signal) {
    int *flag = on_device(1), *data = on_device(1), result;
    await<<<1, 1, 0, new_stream()>>>(flag, data);  // warning: not checked
    announce<<<1, 1, 0, new_stream()>>>(flag, data);
    cudaMemcpy(&result, data, 4, cudaMemcpyDeviceToHost);
    return result != 7;
}

CASE(a_signal_that_is_queued_behind_its_wait) {
    int *flag = on_device(1), *data = on_device(1);
    cudaStream_t only = new_stream();
    await<<<1, 1, 0, only>>>(flag, data);  // error: a loop never ends
    announce<<<1, 1, 0, only>>>(flag, data);
    return cudaDeviceSynchronize();
}

CASE(thousands_of_launches_in_one_stream) {
    int *total = on_device(1), result;
    for (int i = 0; i < 3000; i++) count<<<1, 1>>>(total);
    cudaMemcpy(&result, total, 4, cudaMemcpyDeviceToHost);
    return result != 3000;
}
