// Tiles with idle halos: sequence alignment along diagonals, a pyramid of path costs, and an LU factorisation.
#include "../support.h"

constexpr int TILE = 16, SIDE = 4 * TILE + 1;

__global__ void align(const int *match, int *score, int diagonal) {
    __shared__ int tile[TILE + 1][TILE + 1];
    int t = threadIdx.x, across = blockIdx.x, down = diagonal - across;
    if (down < 0 || down > 3) return;
    int corner = down * TILE * SIDE + across * TILE;
    if (t == 0) tile[0][0] = score[corner];
    tile[0][t + 1] = score[corner + t + 1], tile[t + 1][0] = score[corner + (t + 1) * SIDE];
    __syncthreads();
    for (int wave = 0; wave < 2 * TILE - 1; wave++) {
        int x = t + 1, y = wave - t + 1;
        if (y >= 1 && y <= TILE)
            tile[y][x] =
                max(tile[y - 1][x - 1] + match[corner + y * SIDE + x] - 4, max(tile[y][x - 1], tile[y - 1][x]) - 2);
        __syncthreads();
    }
    for (int y = 1; y <= TILE; y++) score[corner + y * SIDE + t + 1] = tile[y][t + 1];
}

__global__ void descend(const int *wall, int *out, int columns, int rows) {
    __shared__ int above[64], below[64];
    int t = threadIdx.x, start = blockIdx.x * (64 - 2 * rows) - rows, x = start + t;
    int first = max(0, -start), last = min(63, columns - 1 - start);
    bool inside = t >= first && t <= last, computed;
    if (inside) above[t] = wall[x];
    __syncthreads();
    for (int row = 1; row <= rows; row++) {
        computed = inside && t >= row && t < 64 - row;
        if (computed)
            below[t] = min(above[t], min(above[max(t - 1, first)], above[min(t + 1, last)])) + wall[row * columns + x];
        __syncthreads();
        if (row == rows) break;
        if (computed) above[t] = below[t];
        __syncthreads();
    }
    if (computed) out[x] = below[t];
}

__global__ void factorise(float *matrix) {
    __shared__ float a[TILE][TILE];
    int t = threadIdx.x;
    for (int i = 0; i < TILE; i++) a[i][t] = matrix[i * TILE + t] + (i == t) * 200;
    __syncthreads();
    for (int i = 0; i < TILE - 1; i++) {
        if (t > i) {
            for (int j = 0; j < i; j++) a[t][i] = fmaf(-a[t][j], a[j][i], a[t][i]);
            a[t][i] /= a[i][i];
        }
        __syncthreads();
        if (t > i)
            for (int j = 0; j <= i; j++) a[i + 1][t] = fmaf(-a[i + 1][j], a[j][t], a[i + 1][t]);
        __syncthreads();
    }
    for (int i = 0; i < TILE; i++) matrix[i * TILE + t] = a[i][t];
}

// Threads in the halo load what they can and compute on the rest, but never store it.
__global__ void smooth(const int *in, int *out, int side) {
    __shared__ int tile[6][6][6];
    int x = blockIdx.x * 4 + threadIdx.x - 1, y = blockIdx.y * 4 + threadIdx.y - 1,
        z = blockIdx.z * 4 + threadIdx.z - 1;
    int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z;
    if (min(x, min(y, z)) >= 0 && max(x, max(y, z)) < side) tile[k][j][i] = in[(z * side + y) * side + x];
    __syncthreads();
    if (min(i, min(j, k)) < 1 || max(i, max(j, k)) > 4) return;
    int sum = tile[k][j][i - 1] + tile[k][j][i + 1] + tile[k][j - 1][i] + tile[k][j + 1][i] + tile[k - 1][j][i] +
              tile[k + 1][j][i];
    if (max(x, max(y, z)) < side)
        out[(z * side + y) * side + x] = min(x, min(y, z)) >= 1 && max(x, max(y, z)) < side - 1 ? sum : 0;
}

int main() {
    int *data = upload(random_values<int>(SIDE * SIDE, 10)), *score = zeroed<int>(SIDE * SIDE),
        *out = unwritten<int>(1000);
    for (int diagonal = 0; diagonal < 7; diagonal++) align<<<4, TILE>>>(data, score, diagonal);
    show("alignment", score, SIDE * SIDE);
    descend<<<4, 64>>>(data, out, 200, 5), show("paths", out, 200);
    float *matrix = upload(random_values<float>(TILE * TILE, 10));
    factorise<<<1, TILE>>>(matrix), show("factors", matrix, TILE * TILE);
    smooth<<<dim3(3, 3, 3), dim3(6, 6, 6)>>>(data, out, 10), show("smooth", out, 1000);
}
