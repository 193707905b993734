// A matrix product that does little but multiply and add. A thread keeps a large patch of c in registers, and asks
// for its data a step before it needs them: from global memory a tile early, and from shared memory a row early.

constexpr int TILE = 128;    // a block makes TILE by TILE elements of c
constexpr int PATCH_M = 8;   // and each of its threads PATCH_M by PATCH_N
constexpr int PATCH_N = 16;
constexpr int DEPTH = 8;     // steps along k in one pair of tiles
constexpr int DOWN = TILE / PATCH_M, ACROSS = TILE / PATCH_N, THREADS = DOWN * ACROSS;
constexpr int QUADS = DEPTH * TILE / 4;  // the float4s in a tile

// Both inputs are first copied into strips that are TILE floats wide, have a row for each step along k, and are padded
// with zeros to `steps` rows. Then every row is aligned, and the product needs no guards.
__global__ void pack_b(const float* __restrict__ b, int k, int n, int steps, float* strips) {
    int col = blockIdx.y * TILE + threadIdx.x;
    for (int i = 0; i < DEPTH; i++) {
        int step = blockIdx.x * DEPTH + i;
        strips[(blockIdx.y * steps + step) * TILE + threadIdx.x] = step < k && col < n ? b[step * n + col] : 0;
    }
}

// The rows of a become columns. They pass through shared memory, so that both the reads and the writes fill their sectors.
__global__ void pack_a(const float* __restrict__ a, int m, int k, int steps, float* strips) {
    __shared__ float tile[TILE][DEPTH + 1];
    int t = threadIdx.x, first = blockIdx.x * DEPTH;
    for (int i = 0; i < DEPTH; i++) {
        int down = i * TILE / DEPTH + t / DEPTH, row = blockIdx.y * TILE + down, step = first + t % DEPTH;
        tile[down][t % DEPTH] = row < m && step < k ? a[row * k + step] : 0;
    }
    __syncthreads();
    for (int i = 0; i < DEPTH; i++) {
        strips[(blockIdx.y * steps + first + i) * TILE + t] = tile[t][i];
    }
}

// Where in a tile the i-th row or column of a thread's patch lies. A patch is made of runs of four, so that
// neighbouring threads read neighbouring 16 bytes, and no two meet in a bank.
__device__ int place(int thread, int threads, int i) { return (i / 4 * threads + thread) * 4 + i % 4; }

template <int COUNT>
__device__ void read_patch(float (&patch)[COUNT], const float4* row, int thread) {
    for (int i = 0; i < COUNT / 4; i++) {
        reinterpret_cast<float4*>(patch)[i] = row[i * (TILE / COUNT) + thread];
    }
}

// A thread needs about 200 registers, so only two blocks fit on a multiprocessor.
__global__ void __launch_bounds__(THREADS, 2)
gemm(const float4* __restrict__ a, const float4* __restrict__ b, float* __restrict__ c, int m, int n, int tiles) {
    __shared__ float4 tile_a[2][QUADS], tile_b[2][QUADS];
    // Shared memory serves 16-byte reads twice as fast when the lanes ask in pairs, as they do in this order.
    int t = threadIdx.x, x = t / 2 % ACROSS, y = t / (2 * ACROSS) * 2 + t % 2;
    a += blockIdx.y * tiles * QUADS + t;
    b += blockIdx.x * tiles * QUADS + t;

    float4 next_a[QUADS / THREADS], next_b[QUADS / THREADS];
    auto fetch = [&](int tile) {
        for (int i = 0; i < QUADS / THREADS; i++) {
            next_a[i] = a[tile * QUADS + i * THREADS];
            next_b[i] = b[tile * QUADS + i * THREADS];
        }
    };
    auto publish = [&](int tile) {
        for (int i = 0; i < QUADS / THREADS; i++) {
            tile_a[tile % 2][t + i * THREADS] = next_a[i];
            tile_b[tile % 2][t + i * THREADS] = next_b[i];
        }
        __syncthreads();
    };
    __align__(16) float from_a[2][PATCH_M], from_b[2][PATCH_N];
    auto read = [&](int tile, int d) {
        read_patch(from_a[d % 2], &tile_a[tile % 2][d * TILE / 4], y);
        read_patch(from_b[d % 2], &tile_b[tile % 2][d * TILE / 4], x);
    };

    float sum[PATCH_M][PATCH_N] = {};
    fetch(0);
    publish(0);
    read(0, 0);
    for (int tile = 0; tile < tiles; tile++) {
        fetch(min(tile + 1, tiles - 1));
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            if (d + 1 < DEPTH) {
                read(tile, d + 1);
            } else {
                publish(tile + 1);
                read(tile + 1, 0);
            }
            // Down one column and up the next, so that each multiply-add shares an operand with the one before.
            for (int j = 0; j < PATCH_N; j++) {
                for (int down = 0; down < PATCH_M; down++) {
                    int i = j % 2 ? PATCH_M - 1 - down : down;
                    sum[i][j] += from_a[d % 2][i] * from_b[d % 2][j];
                }
            }
        }
    }

#pragma unroll
    for (int i = 0; i < PATCH_M; i++) {
        int row = blockIdx.y * TILE + place(y, DOWN, i);
        if (row >= m) {
            break;
        }
        for (int j = 0; j < PATCH_N; j++) {
            int col = blockIdx.x * TILE + place(x, ACROSS, j);
            if (col < n) {
                c[row * n + col] = sum[i][j];
            }
        }
    }
}
