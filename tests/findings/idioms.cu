// The idioms that are spared, each beside the nearest shapes that are not.
#include <cuda_fp16.h>

#include <cuda/atomic>

#include "kernel.h"

// The first guess of a compare-and-swap loop.

KERNEL(guess, 4, 64) {
    int old = zeroed[0], assumed;
    do {
        assumed = old;
        old = atomicCAS(zeroed, assumed, max(assumed, I));
    } while (old != assumed);
}

KERNEL(guess_that_is_used_once_it_is_confirmed, 2, 32) {
    int old = zeroed[0], seen;
    while ((seen = atomicCAS(zeroed, old, (old + 1) % 500)) != old) old = seen;
    unwritten[I] = old;
}

KERNEL(guess_that_is_read_again_for_each_try, 2, 32) {
    int old;
    do {
        old = zeroed[0];
    } while (atomicCAS(zeroed, old, old + 3) != old);
}

KERNEL(guess_of_a_float_in_shared_memory, 2, 64) {
    __shared__ float product;
    if (T == 0) product = 1;
    __syncthreads();
    float old = product, assumed;
    do {
        assumed = old;
        old = __int_as_float(atomicCAS((int*)&product, __float_as_int(assumed), __float_as_int(assumed * 1.5f)));
    } while (old != assumed);
}

KERNEL(guess_for_a_compare_exchange, 2, 32) {
    cuda::atomic_ref<int, cuda::thread_scope_device> word(zeroed[0]);
    int old = zeroed[0];
    while (!word.compare_exchange_weak(old, old + T)) {
    }
    unwritten[I] = old;
}

__device__ __noinline__ long long add_to(unsigned long long* sum, unsigned long long guess, int more) {
    for (unsigned long long seen; (seen = atomicCAS(sum, guess, guess + more)) != guess;) guess = seen;
    return guess;
}

KERNEL(guess_field_by_field_through_a_helper, 2, 32) {
    unsigned long long high = (unsigned)zeroed[1];
    unwritten[I] = add_to((unsigned long long*)zeroed, high << 32 | (unsigned)zeroed[0], T);
}

KERNEL(guess_with_no_retry, 2, 32) {
    for (int i = I; i < 200; i += 64) {
        int old = zeroed[0];              //~ error data-race
        atomicCAS(zeroed, old, old + i);  //~ error data-race
    }
}

KERNEL(guess_that_gives_up_when_it_is_wrong, 2, 32) {
    for (int i = I; i < 200 + zeroed[1]; i += 64) {
        int old = zeroed[0];                                 //~ error data-race
        if (atomicCAS(zeroed, old, old + 1) != old) return;  //~ error data-race
    }
}

KERNEL(guess_with_a_stale_new_value, 2, 32) {
    int old = zeroed[0], wanted = old + 1, seen;                        //~ error data-race
    while ((seen = atomicCAS(zeroed, old, wanted)) != old) old = seen;  //~ error data-race
}

KERNEL(guess_that_is_used_though_it_may_be_wrong, 2, 32) {
    int guess = zeroed[0], old = guess, seen;                            //~ error data-race
    while ((seen = atomicCAS(zeroed, old, old + 1)) != old) old = seen;  //~ error data-race
    unwritten[I] = guess;
}

KERNEL(plain_reset_beside_a_swap_loop, 1, 64) {
    if (T == 0) zeroed[0] = -1;                                                              //~ error data-race
    for (int old = 0, seen; (seen = atomicCAS(zeroed, old, old + 2)) != old;) old = seen;  //~ error data-race
}

// A plain read that guards an atomic.

KERNEL(guard_of_a_maximum, 4, 64) {
    if (I > zeroed[0])         //~ warning data-race
        atomicMax(zeroed, I);  //~ warning data-race
}

KERNEL(guard_that_returns_early_in_shared_memory, 1, 64) {
    __shared__ unsigned long long bits;
    if (T == 0) bits = 0;
    __syncthreads();
    if (bits >> T % 40 & 1) return;      //~ warning data-race
    atomicOr(&bits, 1ull << T % 40);  //~ warning data-race
}

KERNEL(guard_of_a_swap_loop, 2, 32) {
    int old = zeroed[0];                                                                 //~ warning data-race
    for (int seen; I > old && (seen = atomicCAS(zeroed, old, I)) != old;) old = seen;  //~ warning data-race
}

KERNEL(guard_of_a_claim_that_is_checked, 2, 32) {
    if (zeroed[T % 4] == 0 && atomicExch(zeroed + T % 4, 1) == 0) atomicAdd(zeroed + 9, 1);  //~ warning data-race
}

KERNEL(guard_of_a_slot_in_a_hash_table, 2, 32) {
    for (int key = 1 + T % 5, slot = key % 2;; slot++) {
        int found = zeroed[slot];                                  //~ warning data-race
        if (found == 0) found = atomicCAS(zeroed + slot, 0, key);  //~ warning data-race
        if (found == 0 || found == key) return void(atomicAdd(zeroed + 64 + slot, 1));
    }
}

KERNEL(guard_of_a_claim_that_is_not_checked, 2, 32) {
    if (zeroed[T % 4] != 0) return;  //~ error data-race
    atomicExch(zeroed + T % 4, 1);   //~ error data-race
    unwritten[atomicAdd(zeroed + 9, 1)] = T;
}

KERNEL(guard_of_an_exchange_of_a_variable, 2, 32) {
    if (I > zeroed[0])          //~ error data-race
        atomicExch(zeroed, I);  //~ error data-race
}

KERNEL(guard_of_an_add, 2, 32) {
    if (zeroed[0] < 40)        //~ error data-race
        atomicAdd(zeroed, 1);  //~ error data-race
}

KERNEL(guard_of_another_word, 2, 32) {
    if (I > zeroed[0]) atomicMax(zeroed + 1, I);  //~ error data-race
    atomicMax(zeroed, I);                         //~ error data-race
}

KERNEL(guard_that_is_stored_too, 2, 32) {
    int best = zeroed[0];                //~ error data-race
    if (I > best) atomicMax(zeroed, I);  //~ error data-race
    unwritten[I] = best;
}

// A read whose value is thrown away.

KERNEL(clamped_read_that_is_dropped, 1, 64) {
    int value = __ldcg(zeroed + min(T, 49));
    if (T < 50) zeroed[T] = value + 1;
}

KERNEL(clamped_read_that_is_not_chosen, 1, 64) {
    int value = __ldcg(zeroed + min(T, 49));
    zeroed[T] = T < 50 ? value + 1 : 7;
}

KERNEL(clamped_read_that_one_thread_too_many_uses, 1, 64) {
    int value = __ldcg(zeroed + min(T, 49));       //~ error data-race
    if (T < 50 || T == 60) zeroed[T] = value + 1;  //~ error data-race
}

KERNEL(read_that_is_used_after_a_barrier, 1, 64) {
    zeroed[T] = T + 1;                   //~ error data-race
    int value = __ldcg(zeroed + 63 - T);  //~ error data-race
    __syncthreads();
    if (T < 5) unwritten[T] = value;
}

KERNEL(read_before_a_barrier_and_write_after_it, 1, 64) {
    int value = __ldcg(zeroed + 63 - T);
    __syncthreads();
    zeroed[T] = T + 1;
    if (T < 5) unwritten[T] = value;
}

// A counter.

KERNEL(counter_that_the_last_thread_resets, 8, 32) {
    if (atomicAdd(zeroed, 1) == 255) zeroed[0] = 0;
}

KERNEL(ticket_that_is_an_index_and_resets_its_counter, 8, 32) {
    int ticket = atomicAdd(zeroed, 1);
    unwritten[ticket] = I;
    if (ticket == 255) zeroed[0] = 0;
}

KERNEL(counter_that_is_read_while_others_add, 1, 64) {
    int slot = atomicAdd(zeroed, 1);  //~ error data-race
    if (slot < 60) unwritten[slot] = T;
    if (T == 63) zeroed[1] = zeroed[0];  //~ error data-race
}

// Atomics on a part of a word.

KERNEL(atomic_byte_beside_plain_bytes, 1, 64) {
    cuda::atomic_ref<char, cuda::thread_scope_device> count(*(char*)zeroed);
    if (T < 61) count.fetch_add(1, cuda::memory_order_relaxed);
    if (T >= 61) ((char*)zeroed)[T - 60] = T;
}

KERNEL(atomic_byte_beside_a_plain_write_of_that_byte, 1, 64) {
    cuda::atomic_ref<char, cuda::thread_scope_device> count(((char*)zeroed)[1]);
    if (T < 61) count.fetch_add(1, cuda::memory_order_relaxed);  //~ error data-race
    if (T >= 61) ((char*)zeroed)[T - 60] = T;                    //~ error data-race
}

// The read-only cache.

KERNEL(cached_read_of_what_the_launch_leaves_alone, 1, 64) {
    zeroed[2 * T] = __ldg(zeroed + 2 * T + 1) + 1;
}

KERNEL(cached_read_of_what_the_launch_writes, 1, 64) {
    zeroed[T] = T + 1;  //~ error data-race
    __syncthreads();
    unwritten[T] = __ldg(zeroed + 63 - T);  //~ error data-race
}

// CUDA's headers.

KERNEL(same_value_through_an_intrinsic, 4, 64) {
    __stcg(zeroed, 1);  //~ warning data-race
}

KERNEL(lost_update_through_the_operators_of_half, 1, 32) {
    *(__half*)zeroed += __float2half(1);  //~ error data-race
}
