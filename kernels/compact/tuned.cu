// One launch, which reads each value once. A block publishes its count at once, and then looks back
// over the blocks before it until it meets one that already knows its running total.

constexpr int WARPS = 8;
constexpr int EACH = 16;  // values per thread
constexpr unsigned ALL = 0xffffffff;

// A tile's state is one word, so the number cannot arrive later than its flag. 0 means "nothing yet".
constexpr unsigned COUNT = 1u << 30;  // the number is what this tile keeps
constexpr unsigned TOTAL = 1u << 31;  // the number is what this tile and all before it keep

// How many values the tiles before this one keep. One warp calls it, and looks at 32 tiles at a time.
__device__ int look_back(const volatile unsigned* states, int tile, int lane) {
    int before = 0;
    for (int other = tile - 1 - lane;; other -= 32) {
        unsigned state = TOTAL;
        if (other >= 0) {
            do {
                state = states[other];
            } while (state == 0);
        }
        unsigned totals = __ballot_sync(ALL, state & TOTAL);
        int part = totals == 0 || lane < __ffs(totals) ? state % COUNT : 0;
        for (int half = 16; half > 0; half /= 2) {
            part += __shfl_xor_sync(ALL, part, half);
        }
        before += part;
        if (totals != 0) {
            return before;
        }
    }
}

__global__ void compact(const int* __restrict__ values, int n, int limit, int* tickets, unsigned* states,
                        int* __restrict__ kept, int* total) {
    __shared__ int tile, start, of_warp[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

    // Tiles go to blocks in the order in which they start, so a block waits only for blocks that are running.
    if (threadIdx.x == 0) {
        tile = atomicAdd(tickets, 1);
    }
    __syncthreads();

    int first = (tile * WARPS + warp) * EACH * 32 + lane;
    int mine[EACH], count = 0;
    for (int j = 0; j < EACH; j++) {
        mine[j] = first + 32 * j < n ? values[first + 32 * j] : limit;
    }
    for (int value : mine) {
        count += __popc(__ballot_sync(ALL, value > limit));
    }
    if (lane == 0) {
        of_warp[warp] = count;
    }
    __syncthreads();

    int place = 0, of_tile = 0;
    for (int w = 0; w < WARPS; w++) {
        place += w < warp ? of_warp[w] : 0;
        of_tile += of_warp[w];
    }
    if (warp == 0) {
        if (lane == 0) {
            atomicExch(&states[tile], COUNT | of_tile);
        }
        __syncwarp();
        int before = look_back(states, tile, lane);
        if (lane == 0) {
            atomicExch(&states[tile], TOTAL | (before + of_tile));
            start = before;
            if (tile == gridDim.x - 1) {
                *total = before + of_tile;
            }
        }
    }
    __syncthreads();

    place += start;
    for (int value : mine) {
        unsigned keepers = __ballot_sync(ALL, value > limit);
        if (value > limit) {
            kept[place + __popc(keepers & ((1u << lane) - 1))] = value;
        }
        place += __popc(keepers);
    }
}
