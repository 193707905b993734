// A matrix product that keeps the tensor cores busy. Tiles arrive in shared memory through a pipeline, and each warp
// multiplies every fragment that it reads with four others.

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

constexpr int TILE_M = 128;  // a block makes TILE_M by TILE_N elements of c
constexpr int TILE_N = 128;
constexpr int PATCH = 64;    // and each of its warps PATCH by PATCH, in registers
constexpr int DEPTH = 64;    // steps along k in one pair of tiles
constexpr int RING = 3;      // pairs of tiles in shared memory: one in use, and the others on their way
constexpr int THREADS = TILE_M / PATCH * TILE_N / PATCH * 32;

// Starts a copy of 16 bytes to shared memory. If `wanted` is false, it reads nothing and writes zeros.
__device__ void copy_async(half* to, const half* from, bool wanted) {
    unsigned address = __cvta_generic_to_shared(to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(wanted ? 16 : 0));
}

// A warp's share of 16 by 16 halves: four squares of 8 by 8, with two neighbouring halves of each in every lane.
struct Fragment {
    unsigned square[4];
};

// Reads a fragment from shared memory. Each lane gives the address of one row of one square.
__device__ Fragment load(const half* row) {
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.square[0]), "=r"(f.square[1]), "=r"(f.square[2]), "=r"(f.square[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row))));
    return f;
}

// The same, with each square transposed.
__device__ Fragment load_transposed(const half* row) {
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.square[0]), "=r"(f.square[1]), "=r"(f.square[2]), "=r"(f.square[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row))));
    return f;
}

// sum += a * b, where a is 16 by 16 and b, two squares, is 16 by 8. A lane has columns 2 * (lane % 4) and the next
// of the sum: sum[0] and sum[1] in row lane / 4, and sum[2] and sum[3] eight rows further down.
__device__ void mma(float (&sum)[4], const Fragment& a, const unsigned* b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a.square[0]), "r"(a.square[1]), "r"(a.square[2]), "r"(a.square[3]), "r"(b[0]), "r"(b[1]));
}

struct Tiles {
    half a[TILE_M][DEPTH], b[DEPTH][TILE_N];
};

// Where a column is stored. Each of eight rows orders its 16-byte pieces differently, so that the rows of a square lie
// in different banks.
__device__ int swizzled(int row, int col) { return col ^ (row % 8 * 8); }

// The block starts to copy a part of a matrix to a tile. Only `rows` by `cols` elements exist; the others become zero.
template <int ROWS, int COLS>
__device__ void fetch(half (&tile)[ROWS][COLS], const half* corner, int stride, int rows, int cols) {
    constexpr int ACROSS = COLS / 8;
    int row = threadIdx.x / ACROSS, col = threadIdx.x % ACROSS * 8;
    const half* from = corner + row * stride + col;
    int rows_left = col < cols ? rows - row : 0;
#pragma unroll
    for (int down = 0; down < ROWS; down += THREADS / ACROSS) {
        copy_async(&tile[row + down][swizzled(row, col)], from + down * stride, down < rows_left);
    }
}

__global__ void __launch_bounds__(THREADS) multiply(const half* a, const half* b, float* c, int m, int n, int k) {
    extern __shared__ __align__(128) Tiles ring[];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int top = blockIdx.y * TILE_M, left = blockIdx.x * TILE_N;
    int patch_top = warp / (TILE_N / PATCH) * PATCH, patch_left = warp % (TILE_N / PATCH) * PATCH;

    auto start = [&](Tiles& tiles, int first) {
        fetch(tiles.a, a + top * k + first, k, m - top, k - first);
        fetch(tiles.b, b + first * n + left, n, k - first, n - left);
        __pipeline_commit();
    };
    // One barrier says two things: the next tiles have arrived, and every warp has finished reading these.
    auto wait = [] {
        __pipeline_wait_prior(RING - 2);
        __syncthreads();
    };
    // There are two sets of fragments, so that one is being read while the other is multiplied.
    Fragment from_a[2][PATCH / 16], from_b[2][PATCH / 16];
    auto read = [&](const Tiles& tiles, int step) {
        int row = lane % 16, col = lane / 16 * 8;
        for (int i = 0; i < PATCH / 16; i++) {
            from_a[step % 2][i] = load(&tiles.a[patch_top + 16 * i + row][swizzled(row, 16 * step + col)]);
            from_b[step % 2][i] = load_transposed(&tiles.b[16 * step + row][patch_left + swizzled(row, 16 * i + col)]);
        }
    };

    for (int ahead = 0; ahead < RING - 1; ahead++) {
        start(ring[ahead], ahead * DEPTH);
    }
    wait();

    float sum[PATCH / 16][PATCH / 8][4] = {};
    int now = 0, spare = RING - 1;
    read(ring[now], 0);
    for (int first = 0; first < k; first += DEPTH) {
#pragma unroll
        for (int step = 0; step < DEPTH / 16; step++) {
            if (step + 1 < DEPTH / 16) {
                read(ring[now], step + 1);
            } else {
                wait();
                spare = now;
                now = now + 1 < RING ? now + 1 : 0;
                read(ring[now], 0);
            }
            if (step == 0) {
                start(ring[spare], first + (RING - 1) * DEPTH);
            }
            for (int i = 0; i < PATCH / 16; i++) {
                for (int j = 0; j < PATCH / 8; j++) {
                    mma(sum[i][j], from_a[step % 2][i], &from_b[step % 2][j / 2].square[j % 2 * 2]);
                }
            }
        }
    }
    __pipeline_wait_prior(0);

#pragma unroll
    for (int i = 0; i < PATCH / 16; i++) {
#pragma unroll
        for (int j = 0; j < PATCH / 8; j++) {
            int row = top + patch_top + 16 * i + lane / 4, col = left + patch_left + 8 * j + lane % 4 * 2;
            if (row < m && col < n) {
                *reinterpret_cast<float2*>(&c[row * n + col]) = {sum[i][j][0], sum[i][j][1]};
                *reinterpret_cast<float2*>(&c[(row + 8) * n + col]) = {sum[i][j][2], sum[i][j][3]};
            }
        }
    }
}
