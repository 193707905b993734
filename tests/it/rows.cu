// Each line that ends in a comment with an arrow leaves its row, and must be reported in those words. No other line may be.
#include <cstdio>

#define AT(y, x) tile[y][x]

struct Board {
    int cells[4][4];
    __device__ int right_of(int y, int x) const { return cells[y][x + 1]; }  // => reads `cells[0][4]`
};

struct View {
    int* first;
    __device__ int* operator[](int y) const { return first + 4 * y; }
};

__constant__ int weights[3][3];
__device__ int counts[4][4];

constexpr __host__ __device__ int corner() {
    int table[2][2] = {{1, 2}, {3, 4}};
    return table[1][1];
}

template <class T, int N>
__device__ T left_of(T (*rows)[N], int y, int x) {
    return rows[y][x - 1];  // => reads `rows[1][-1]`
}

__global__ void leaves_its_row(int* out, Board* board) {
    __shared__ int tile[4][4], cube[2][2][4];
    unsigned x = threadIdx.x;
    int own[2][4] = {};
    for (int y = 0; y < 4; y++) tile[y][x] = cube[y / 2][y % 2][x] = 0;
    __syncthreads();
    int sum = tile[1][x + 1];  // => reads `tile[1][4]`
    sum += tile[2][x - 1];  // => reads `tile[2][-1]`
    sum += AT(1, 2 * x);  // => reads `tile[1][4]`
    sum += cube[0][x == 3][x] + cube[x < 0][x % 3][0];  // => reads `cube[0][2][0]`
    sum += weights[1][x];  // => reads `weights[1][3]`
    sum += left_of(tile, 1, x) + board->right_of(x / 4, x);
    atomicAdd(&counts[1][x + 1], 1);  // => updates `counts[1][4]`
    own[x / 4][x + 1] = sum;  // => writes `own[0][4]`
#pragma unroll
    for (int k = 0; k <= 4; k++) sum += tile[x % 2][k];  // => reads `tile[0][4]`
    out[x] = sum + own[1][x];
}

__global__ void stays_in_its_row_or_is_flat_on_purpose(int* out) {
    __shared__ __align__(16) int tile[4][4];
    __shared__ int buffers[2][2][4], *rows[4];
    int x = threadIdx.x, sum = corner();
    for (int i = x; i < 16; i += 4) tile[0][i] = i;
    for (int i = x; i < 16; i += 4) buffers[i / 8][0][i % 8] = i;
    rows[x] = tile[x];
    __syncthreads();
    sum += *(&tile[0][0] + 12 + x) + (&tile[1][0])[x + 4] + *(tile[1] + x + 4);
    sum += ((int*)tile)[x + 8] + reinterpret_cast<int4*>(tile)[x].w + reinterpret_cast<int4*>(&tile[1][0])[1].x;
    for (int* at = &tile[x][0]; at != &tile[x][4]; at++) sum += *at;
    for (int* at = tile[1]; at < tile[3]; at++) sum += *at;
    sum += rows[1][x + 4] + View{tile[0]}[1][x + 4];
    View view{tile[0]};
    sum += view[1][x + 4] + sizeof(tile[1][9]) + (buffers[1][2] - buffers[1][0]);
    if (x < 3) sum += tile[1][x + 1];
    sum += x > 0 && tile[1][x - 1] > 0 ? tile[1][x - 1] : 0;
    int next = 0;
    sum += tile[1][next++];
    out[x] = sum + 1000 * next;
}

// A load that only repeats an earlier one is left out, but not after a write or with another address.
__global__ void reads_again(int* out, int one) {
    __shared__ int tile[2][4];
    int x = threadIdx.x, sum = out[x];
    tile[0][x] = tile[1][x] = 3 - x;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 3; k++) sum = 3 * sum + tile[one][x];
#pragma unroll
    for (int k = 0, at = x; k < 3; k++) sum = 3 * sum + (at = tile[one][at]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 3; k++) sum = 3 * sum + tile[one][x], tile[1][x] = sum % 4;
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k <= 4; k++) sum += tile[one - 1][k];  // => reads `tile[0][4]`
    out[x] = sum;
}

int main() {
    int *out, sums[4];
    Board* board;
    cudaMalloc(&out, sizeof(sums));
    cudaMalloc(&board, sizeof(Board));
    cudaMemset(board, 0, sizeof(Board));
    leaves_its_row<<<1, 4>>>(out, board);
    stays_in_its_row_or_is_flat_on_purpose<<<1, 4>>>(out);
    reads_again<<<1, 4>>>(out, 1);
    cudaMemcpy(sums, out, sizeof(sums), cudaMemcpyDeviceToHost);
    printf("%d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]);
}
