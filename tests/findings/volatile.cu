// What `volatile` and relaxed atomics are good for, and what they are not.
#include <cuda/atomic>

#include "kernel.h"

#define V(word) (*(volatile int*)&(word))
#define RELAXED(word) cuda::atomic_ref<int, cuda::thread_scope_device>(word).load(cuda::memory_order_relaxed)

KERNEL(counter, 2, 32) {
    V(zeroed[0]) += 1;  //~ error data-race
}

KERNEL(counter_in_shared_memory, 1, 64) {
    __shared__ volatile int count;
    if (T == 0) count = 0;
    __syncthreads();
    count += 1;  //~ error data-race
}

KERNEL(maximum, 2, 32) {
    if (V(zeroed[0]) < 100 - I)  //~ error data-race
        V(zeroed[0]) = 100 - I;  //~ error data-race
}

KERNEL(tree_within_a_warp, 1, 32) {
    __shared__ volatile int tree[64];
    tree[T] = tree[T + 32] = T;
    __syncwarp();
    tree[T] += tree[T + 4];  //~ error data-race
    tree[T] += tree[T + 2];  //~ error data-race
    tree[T] += tree[T + 1];  //~ error data-race
}

KERNEL(tree_with_barriers, 1, 64) {
    for (int half = 32; half > 0; half /= 2) {
        if (T < half) V(zeroed[T]) += V(zeroed[T + half]);
        __syncthreads();
    }
}

KERNEL(flag_that_carries_no_data, 4, 64) {
    if (V(zeroed[0])) return;
    unwritten[I] = T;
    if (T % 9 == 8) V(zeroed[0]) = 1;
}

KERNEL(flag_that_one_thread_reads_for_its_block, 4, 64) {
    __shared__ int stop;
    if (T == 0) stop = V(zeroed[0]);
    __syncthreads();
    if (stop) return;
    if (T == 9) V(zeroed[0]) = 1;
}

KERNEL(count_that_one_thread_reads_for_its_block, 4, 64) {
    __shared__ int count;
    if (T == 0) count = V(zeroed[0]);  //~ error data-race
    __syncthreads();
    unwritten[I] = count;
    if (T == 9) atomicAdd(zeroed, 1);  //~ error data-race
}

KERNEL(flag_in_shared_memory_that_many_raise, 1, 64) {
    __shared__ volatile int found;
    if (T == 0) found = 0;
    __syncthreads();
    if (T % 9 == 8) found = 1;
    __syncthreads();
    if (found) unwritten[T] = 1;
}

KERNEL(flag_in_shared_memory_that_is_cleared_meanwhile, 1, 64) {
    __shared__ volatile int flag;
    if (T == 0) flag = 0;  //~ error data-race
    flag = 1;              //~ error data-race
}

KERNEL(value_that_only_feeds_an_atomic, 4, 64) {
    atomicMin(zeroed + (I + 1) % 256, V(zeroed[I]) - 1);
}

KERNEL(guard_of_an_atomic, 4, 64) {
    if (I > V(zeroed[0])) atomicMax(zeroed, I);
}

KERNEL(word_that_is_polled_and_holds_its_own_data, 30, 1) {
    int before = 1;
    while (I > 0 && (before = V(zeroed[I - 1])) == 0) {
    }
    V(zeroed[I]) = before + 1;
}

__device__ __noinline__ int peek(int* word) {
    return V(*word);
}

KERNEL(turns_that_are_polled_through_a_helper, 10, 1) {
    int turn;
    while ((turn = peek(zeroed)) != I) {
    }
    V(zeroed[0]) = turn + 1;
}

KERNEL(data_behind_a_flag_with_no_fence, 2, 1) {
    if (I == 0) {
        V(zeroed[1]) = 42;  //~ error data-race
        V(zeroed[0]) = 1;
    } else {
        while (V(zeroed[0]) == 0) {
        }
        unwritten[0] = V(zeroed[1]);  //~ error data-race
    }
}

KERNEL(atomic_data_behind_a_flag_with_no_fence, 2, 1) {
    if (I == 0) {
        atomicExch(zeroed + 1, 42);  //~ error data-race
        atomicExch(zeroed, 1);
    } else {
        while (atomicAdd(zeroed, 0) == 0) {
        }
        atomicAdd(zeroed + 2, RELAXED(zeroed[1]));  //~ error data-race
    }
}

KERNEL(atomic_sum_behind_a_ticket_with_no_fence, 6, 64) {
    __shared__ int ticket;
    atomicAdd(zeroed + 1, T);  //~ error data-race
    __syncthreads();
    if (T == 0) ticket = atomicAdd(zeroed, 1);
    __syncthreads();
    if (ticket == 5 && T == 40) unwritten[0] = atomicAdd(zeroed + 1, 0);  //~ error data-race
}

KERNEL(atomic_sum_behind_a_ticket_with_no_acquire, 6, 1) {
    atomicAdd(zeroed + 1, I);  //~ warning data-race
    __threadfence();
    if (atomicAdd(zeroed, 1) == 5) unwritten[0] = atomicExch(zeroed + 1, 0);  //~ warning data-race
}

KERNEL(atomic_sum_behind_a_ticket_with_both_fences, 6, 1) {
    atomicAdd(zeroed + 1, I);
    __threadfence();
    if (atomicAdd(zeroed, 1) != 5) return;
    __threadfence();
    unwritten[0] = atomicExch(zeroed + 1, 0);
}

KERNEL(data_behind_a_ticket_that_is_only_tested, 6, 1) {
    V(zeroed[1 + I]) = 1;  //~ error data-race
    if (atomicInc((unsigned*)zeroed, 5) != 5) return;
    for (int b = 0; b < gridDim.x; b++) {
        if (V(zeroed[1 + b]) == 0) return;  //~ error data-race
    }
    unwritten[0] = 1;
}

KERNEL(states_of_a_graph_that_are_only_tested, 6, 1) {
    V(zeroed[I + 8]) = 1;
    V(zeroed[I]) = 1;
    if (I > 0 && V(zeroed[I - 1]) && V(zeroed[I + 7])) unwritten[I] = 1;
}

KERNEL(queue_of_work_whose_tickets_announce_nothing, 4, 32) {
    for (int item; (item = atomicAdd(zeroed, 1)) < 500;) atomicMin(zeroed + 1 + item % 7, RELAXED(zeroed[1 + item % 5]) - 1);
}

KERNEL(search_that_stops_at_a_flag_which_announces_nothing, 4, 32) {
    for (int i = 0; i < 5 && !V(zeroed[0]); i++) atomicMin(zeroed + 1 + T % 7, V(zeroed[1 + T % 5]) - 1);
}

KERNEL(flag_in_shared_memory_with_block_fences, 2, 64) {
    __shared__ int data;
    __shared__ volatile int ready;
    if (T == 0) ready = 0;
    __syncthreads();
    if (T == 0) {
        data = 42;
        __threadfence_block();
        ready = 1;
    } else if (T >= 32) {
        while (ready == 0) {
        }
        __threadfence_block();
        unwritten[I] = data;
    }
}

KERNEL(flag_in_shared_memory_with_no_fences, 2, 64) {
    __shared__ volatile int data, ready;
    if (T == 0) ready = 0;
    __syncthreads();
    if (T == 0) {
        data = 42;  //~ error data-race
        ready = 1;
    } else if (T >= 32) {
        while (ready == 0) {
        }
        unwritten[I] = data;  //~ error data-race
    }
}
