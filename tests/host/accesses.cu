// The host's accesses to memory that queued work uses, each beside the nearest program that is right.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>
#include <vector>

#include "cases.h"

CASE(a_result_is_read_too_early) {
    int *values = managed(32);
    fill<<<1, 32>>>(values, 1);
    printf("%d\n", values[3]);  // error: the host reads `values[3]` without waiting for `fill`
    return cudaDeviceSynchronize();
}

CASE(an_input_is_changed_too_early) {
    int *in = managed(32), *out = on_device(32);
    copy<<<1, 32>>>(out, in);
    in[31] = 0;  // error: the host writes `in[31]`
    return cudaDeviceSynchronize();
}

CASE(an_input_is_read_meanwhile) {
    int *in = managed(100000), *out = on_device(32), sum = 0;
    copy<<<1, 32>>>(out, in);
    for (int i = 0; i < 100000; i++) sum += in[i];
    return cudaDeviceSynchronize() || sum;
}

CASE(other_elements_are_used_meanwhile) {
    int *values = managed(1024);
    fill<<<1, 32>>>(values + 992, 1);
    for (int i = 0; i < 992; i++) values[i] = 2;
    return cudaDeviceSynchronize() || values[991] != 2 || values[992] != 1;
}

CASE(one_element_too_many) {
    int *values = managed(1024);
    fill<<<1, 32>>>(values + 992, 1);
    for (int i = 0; i <= 992; i++) values[i] = 2;  // error: `values[992]`
    return cudaDeviceSynchronize();
}

CASE(only_the_tenth_launch_is_not_waited_for) {
    int *total = managed(1), seen = 0;
    for (int i = 0; i < 12; i++) {
        count<<<1, 1>>>(total);
        if (i != 9) cudaDeviceSynchronize();
        seen += *total;  // error: `count` atomically updates it
    }
    return 0;
}

struct Table {
    int *rows;
};
__global__ void fill_rows(Table *table) { table->rows[threadIdx.x] = 1; }

CASE(the_kernel_reaches_it_through_another_pointer) {
    Table *table = (Table *)managed(2);
    table->rows = managed(32);
    fill_rows<<<1, 32>>>(table);
    printf("%d\n", table->rows[5]);  // error: `table->rows[5]`
    return cudaDeviceSynchronize();
}

CASE(sleeping_is_no_wait) {
    int *values = managed(32);
    fill<<<1, 32>>>(values, 1);
    sleep(2);
    printf("%d\n", values[0]);  // error: without waiting for `fill`
    return cudaDeviceSynchronize();
}

CASE(a_query_that_succeeds_is_a_wait) {
    int *values = managed(32);
    fill<<<1, 32>>>(values, 1);
    while (cudaStreamQuery(0) == cudaErrorNotReady) {}
    return values[0] != 1;
}

CASE(a_set_in_the_default_stream_joins_no_streams) {
    int *values = managed(1), *other = on_device(1);
    cudaStream_t apart = new_stream(cudaStreamNonBlocking);
    fill<<<1, 1>>>(values, 7);
    cudaMemset(other, 0, 4);
    cudaStreamSynchronize(apart);
    printf("%d\n", *values);  // error: call `cudaDeviceSynchronize()` before
    return cudaDeviceSynchronize();
}

CASE(the_c_library_refills_the_source_of_a_copy) {
    int *staging = pinned(1024), *values = on_device(1024);
    cudaStream_t upload = new_stream();
    volatile size_t bytes = 4096;
    cudaMemcpyAsync(values, staging, bytes, cudaMemcpyHostToDevice, upload);
    memset(staging, 1, bytes);  // error: call `cudaStreamSynchronize(upload)`
    return cudaDeviceSynchronize();
}

CASE(files_use_the_other_half_meanwhile) {
    int *staging = pinned(1000), *values = on_device(500);
    cudaMemcpyAsync(staging, values, 2000, cudaMemcpyDeviceToHost, new_stream());
    bool right = fread(staging + 500, 4, 500, fopen("/dev/zero", "r")) == 500;
    right &= bool(std::ifstream("/dev/zero").read((char *)(staging + 500), 2000));
    right &= bool(std::ofstream("/dev/null").write((char *)(staging + 500), 2000).flush());
    return cudaDeviceSynchronize() || !right;
}

CASE(a_file_is_written_before_the_copy_is_done) {
    int *staging = pinned(1000), *values = on_device(500);
    cudaMemcpyAsync(staging + 500, values, 2000, cudaMemcpyDeviceToHost, new_stream());
    fwrite(staging, 4, 1000, fopen("/dev/null", "w"));  // error: `staging[500]`
    return cudaDeviceSynchronize();
}

CASE(registered_memory_is_read_too_early) {
    std::vector<int> results(1000);
    int *values = on_device(1000);
    cudaHostRegister(results.data(), 4000, 0);
    cudaMemcpyAsync(results.data(), values, 4000, cudaMemcpyDeviceToHost);
    printf("%d\n", results[2]);  // error: `results[2]`
    return cudaHostUnregister(results.data());
}

CASE(a_kernel_writes_a_registered_static_array) {
    static int results[3000];
    int *mapped;
    cudaHostRegister(results, sizeof results, cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&mapped, results, 0);
    fill<<<1, 32>>>(mapped + 1500, 1);
    printf("%d\n", results[1499]);
    printf("%d\n", results[1501]);  // error: `results[1501]`
    return cudaHostUnregister(results);
}

CASE(registered_memory_on_the_stack) {
    int results[8], *values = on_device(8);
    cudaHostRegister(results, sizeof results, 0);
    cudaMemcpyAsync(results, values, sizeof results, cudaMemcpyDeviceToHost);  // warning: not checked
    return cudaHostUnregister(results) || results[7];
}

CASE(a_handler_of_the_programs_own_sees_no_fault) {
    signal(SIGSEGV, [](int) { _exit(9); });
    int *values = managed(64);
    fill<<<1, 32>>>(values, 1);
    values[40] = 2;
    return cudaDeviceSynchronize();
}

CASE(a_host_function_tells_the_host) {
    static std::atomic<bool> done;
    int *values = managed(32);
    cudaStream_t stream = new_stream();
    fill<<<1, 32, 0, stream>>>(values, 1);
    cudaLaunchHostFunc(stream, [](void *) { done = true; }, nullptr);
    while (!done) usleep(1000);
    return values[0] != 1;
}

__global__ void publish(int *data, volatile int *ready) {
    *data = 7;
    __threadfence_system();
    *ready = 1;
}

CASE(the_host_polls_a_flag) {
    int *data = pinned(2);
    volatile int *ready = data + 1;
    publish<<<1, 1>>>(data, ready);  // warning: not checked
    while (!*ready) {}
    return *data != 7;
}

CASE(the_host_reads_the_data_before_the_flag) {
    int *data = pinned(2);
    publish<<<1, 1>>>(data, data + 1);
    printf("%d\n", *data);  // error: `data[0]`
    return cudaDeviceSynchronize();
}

CASE(the_host_reads_a_volatile_result_once) {
    int *data = pinned(2);
    publish<<<1, 1>>>(data, data + 1);
    printf("%d\n", data[1]);  // error: `data[1]`
    return cudaDeviceSynchronize();
}

__global__ void count_with_the_host(int *total) { atomicAdd_system(total, 1); }

CASE(both_use_system_wide_atomics) {
    int *total = managed(1);
    count_with_the_host<<<1, 32>>>(total);  // warning: not checked
    __sync_fetch_and_add(total, 1);
    return cudaDeviceSynchronize() || *total != 33;
}

CASE(the_host_guesses_for_its_own_compare_and_swap) {
    int *total = managed(1), guess;
    count_with_the_host<<<1, 32>>>(total);  // warning: not checked
    do guess = *total;
    while (!__sync_bool_compare_and_swap(total, guess, guess + 1));
    return cudaDeviceSynchronize() || *total != 33;
}

CASE(the_host_only_reads_a_system_wide_count) {
    int *total = managed(1);
    count_with_the_host<<<1, 32>>>(total);
    int early = *total;  // error: without waiting
    return cudaDeviceSynchronize() || early > 32;
}

__global__ void echo(volatile int *box, int rounds) {
    for (int round = 1; round <= rounds; round++) {
        while (box[0] != round) {}
        box[1] = round;
    }
}

CASE(several_rounds_of_question_and_answer) {
    volatile int *box = pinned(2);
    echo<<<1, 1>>>(box, 3);  // warning: not checked
    for (int round = 1; round <= 3; round++) {
        box[0] = round;
        while (box[1] != round) {}
    }
    return cudaDeviceSynchronize();
}

CASE(another_thread_gives_the_signal) {
    volatile int *box = pinned(2);
    echo<<<1, 1>>>(box, 1);  // warning: not checked
    std::thread other([=] { usleep(300000), box[0] = 1; });
    cudaDeviceSynchronize();
    other.join();
    return box[1] != 1;
}

CASE(nobody_gives_the_signal) {
    echo<<<1, 1>>>(pinned(2), 1);  // error: a loop never ends
    return cudaDeviceSynchronize();
}

__global__ void work_until(volatile int *stop, volatile int *rounds) {
    while (!*stop) *rounds = *rounds + 1;
}

CASE(a_kernel_works_until_it_is_told_to_stop) {
    volatile int *box = pinned(2);
    work_until<<<1, 1>>>(box, box + 1);  // warning: not checked
    while (box[1] < 10) {}
    box[0] = 1;
    return cudaDeviceSynchronize();
}
