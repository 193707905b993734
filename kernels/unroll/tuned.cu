// Nearest neighbours as a matrix product. |q - v|² = |q|² - 2 q·v + |v|², and |q|² is the same for
// every v, so the nearest v has the least cost |v|²/2 - q·v: one multiply-add a dimension, where the
// difference takes two instructions. The price is rounding: vectors far from the origin whose
// distances differ only in the last bits of |v|² can change places.

constexpr int DIMS = 64;
constexpr int TILE = 128;                // a block compares TILE queries with TILE vectors at a time
constexpr int PATCH = 8;                 // and a thread, PATCH with PATCH
constexpr int SIDE = TILE / PATCH;       // so a block is SIDE by SIDE threads
constexpr int THREADS = SIDE * SIDE;

// Lays vectors out as the search wants them: tile by tile, with a row for each dimension and a last
// row of |v|²/2. The last tile is padded with vectors of infinite cost, so the search needs no guards.
__global__ void pack(const float* vectors, int count, float* tiles) {
    int vector = blockIdx.x * TILE + threadIdx.x;
    float* column = tiles + blockIdx.x * (DIMS + 1) * TILE + threadIdx.x;
    float squares = 0;
    for (int d = 0; d < DIMS; d++) {
        float value = vector < count ? vectors[vector * DIMS + d] : 0;
        column[d * TILE] = value;
        squares += value * value;
    }
    column[DIMS * TILE] = vector < count ? squares / 2 : INFINITY;
}

// The whole block copies a tile's dimensions to shared memory, 16 bytes a load.
__device__ void copy_tile(float* to, const float* from) {
    for (int first = 0; first < DIMS * TILE / 4; first += THREADS) {
        int i = first + threadIdx.y * SIDE + threadIdx.x;
        reinterpret_cast<float4*>(to)[i] = reinterpret_cast<const float4*>(from)[i];
    }
}

// Where in a row the i-th element of a thread's patch lies. A patch is made of runs of four, so that
// neighbouring threads read neighbouring 16 bytes, and no two meet in a bank.
__device__ int place(int thread, int i) { return (i / 4 * SIDE + thread) * 4 + i % 4; }

__device__ void read_patch(float* patch, const float* row, int thread) {
    for (int i = 0; i < PATCH; i += 4) {
        *reinterpret_cast<float4*>(&patch[i]) = *reinterpret_cast<const float4*>(&row[place(thread, i)]);
    }
}

struct Match {
    float cost;
    int index;
};

// The best match of the SIDE neighbouring lanes that share a query; the lowest index on a tie.
__device__ Match best_of_row(Match best) {
    for (int gap = SIDE / 2; gap > 0; gap /= 2) {
        Match other = {__shfl_xor_sync(0xffffffff, best.cost, gap), __shfl_xor_sync(0xffffffff, best.index, gap)};
        if (other.cost < best.cost || (other.cost == best.cost && other.index < best.index)) {
            best = other;
        }
    }
    return best;
}

// The launch bounds hold a thread to 128 registers, so that two blocks fit on a multiprocessor and one
// can compute while the other waits for its tile.
__global__ void __launch_bounds__(THREADS, 2)
search(const float* __restrict__ queries, int nq, const float* __restrict__ database, int nd, int* nearest) {
    extern __shared__ __align__(16) float shared[];  // 64 KiB: more than a fixed-size array may have
    float* query_tile = shared;
    float* vector_tile = shared + DIMS * TILE;
    copy_tile(query_tile, queries + blockIdx.x * (DIMS + 1) * TILE);

    Match best[PATCH];
    for (Match& match : best) {
        match = {INFINITY, 0};
    }

    for (int first = 0; first < nd; first += TILE) {
        const float* tile = database + first * (DIMS + 1);
        copy_tile(vector_tile, tile);
        __align__(16) float query[PATCH], vector[PATCH], cost[PATCH][PATCH];
        for (int q = 0; q < PATCH; q++) {
            read_patch(cost[q], tile + DIMS * TILE, threadIdx.x);
        }
        __syncthreads();

        // All the time goes here: 64 multiply-adds on registers for every four loads.
#pragma unroll
        for (int d = 0; d < DIMS; d++) {
            read_patch(query, query_tile + d * TILE, threadIdx.y);
            read_patch(vector, vector_tile + d * TILE, threadIdx.x);
            for (int q = 0; q < PATCH; q++) {
                for (int v = 0; v < PATCH; v++) {
                    cost[q][v] = fmaf(-query[q], vector[v], cost[q][v]);
                }
            }
        }
        __syncthreads();

        for (int q = 0; q < PATCH; q++) {
            for (int v = 0; v < PATCH; v++) {
                if (cost[q][v] < best[q].cost) {
                    best[q] = {cost[q][v], first + place(threadIdx.x, v)};
                }
            }
        }
    }

    for (int q = 0; q < PATCH; q++) {
        int query = blockIdx.x * TILE + place(threadIdx.y, q);
        Match match = best_of_row(best[q]);
        if (threadIdx.x == 0 && query < nq) {
            nearest[query] = match.index;
        }
    }
}

// The winners' distances, from the differences, which lose nothing to cancellation.
__global__ void measure(const float* queries, int nq, const float* database, const int* nearest, float* distances) {
    int query = blockIdx.x * blockDim.x + threadIdx.x;
    if (query >= nq) {
        return;
    }
    float distance = 0;
    for (int d = 0; d < DIMS; d++) {
        float difference = queries[query * DIMS + d] - database[nearest[query] * DIMS + d];
        distance += difference * difference;
    }
    distances[query] = distance;
}
