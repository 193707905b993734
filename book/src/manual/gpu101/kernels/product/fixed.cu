#include <lab.h>

constexpr int TILE = 16;

__global__ void multiply(const float* a, const float* b, float* c, int m, int k, int n) {
    __shared__ float from_a[TILE][TILE], from_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        from_a[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        from_b[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += from_a[y][i] * from_b[i][x];
        __syncthreads();  // Nobody loads the next tile while this one is in use.
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

int main(int, char** argv) {
    Matrix a = read_matrix(argv[1]), b = read_matrix(argv[2]), c = new_matrix(a.rows, b.cols);
    float *gpu_a, *gpu_b, *gpu_c;
    cudaMalloc(&gpu_a, a.bytes());
    cudaMalloc(&gpu_b, b.bytes());
    cudaMalloc(&gpu_c, c.bytes());
    cudaMemcpy(gpu_a, a.values, a.bytes(), cudaMemcpyHostToDevice);
    cudaMemcpy(gpu_b, b.values, b.bytes(), cudaMemcpyHostToDevice);
    dim3 grid((c.cols + TILE - 1) / TILE, (c.rows + TILE - 1) / TILE);
    multiply<<<grid, dim3(TILE, TILE)>>>(gpu_a, gpu_b, gpu_c, a.rows, a.cols, b.cols);
    cudaMemcpy(c.values, gpu_c, c.bytes(), cudaMemcpyDeviceToHost);
    write_matrix(argv[3], c);
}
