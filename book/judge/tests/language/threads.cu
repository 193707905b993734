TEST {
    START
    __shared__ int sum, least, lock;
    __shared__ unsigned bits, wraps;
    __shared__ unsigned long long wide;
    __shared__ float total;
    if (t == 0) sum = least = lock = bits = wraps = wide = total = 0;
    __syncthreads();
    atomicAdd(&sum, a >> 8); atomicSub(&sum, t); atomicXor(&bits, a); atomicInc(&wraps, 9); atomicAdd_block(&total, t);
    atomicMax(&wide, (unsigned long long)a * b);
    if (int(b) < least) atomicMin(&least, b);
    atomicCAS(&lock, 0, 7);
    WHOLE(__syncthreads_count(a & 1)); WHOLE(__syncthreads_and(a > 99999999)); WHOLE(__syncthreads_or(a < 99999999));
    WHOLE(sum); WHOLE(least); WHOLE(lock); WHOLE(bits); WHOLE(wraps); WHOLE(wide >> 20); REAL(total);

    WHOLE(__shfl_sync(~0u, a, b % 32)); WHOLE(__shfl_sync(~0u, a, 3, 8)); WHOLE(__shfl_up_sync(~0u, a, 3, 16));
    WHOLE(__shfl_down_sync(~0u, a, 5)); WHOLE(__shfl_xor_sync(~0u, (long long)a << 20, 9) >> 24); WHOLE(__shfl_sync(~0u, (short)a, 1));
    REAL(__shfl_down_sync(~0u, a / 3.0, 1)); REAL(__shfl_xor_sync(~0u, a / 3.0f, 1, warpSize));
    WHOLE(__ballot_sync(~0u, a & 1)); WHOLE(__all_sync(~0u, a > 99999999)); WHOLE(__any_sync(~0u, a < 99999999));
    WHOLE(__match_any_sync(~0u, a % 5));
    int all;
    WHOLE(__match_all_sync(~0u, t / 32, &all) + all);
    __syncwarp();
    __threadfence();
}
