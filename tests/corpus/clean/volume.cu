// Moves a box of a pitched volume with 3D copies, and sums it with a grid-wide barrier.
#include <cooperative_groups.h>

#include <cstdio>

constexpr int W = 10, H = 6, D = 4;

__global__ void total(cudaPitchedPtr volume, int* planes, int* sum) {
    const char* plane = (const char*)volume.ptr + blockIdx.x * volume.pitch * volume.ysize;
    atomicAdd(&planes[blockIdx.x], ((const int*)(plane + threadIdx.y * volume.pitch))[threadIdx.x]);
    cooperative_groups::this_grid().sync();
    if (blockIdx.x + threadIdx.x + threadIdx.y == 0)
        for (int z = 0; z < D; z++) *sum += planes[z];
}

int main() {
    static int host[D][H][W], back[D][H][W];
    for (int i = 0; i < D * H * W; i++) host[i / W / H][i / W % H][i % W] = i;
    const cudaExtent whole = make_cudaExtent(W * sizeof(int), H, D);
    cudaPitchedPtr volume;
    cudaMalloc3D(&volume, whole);
    cudaMemset3D(volume, 0, whole);

    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host, W * sizeof(int), W, H);
    copy.srcPos = make_cudaPos(2 * sizeof(int), 1, 1);
    copy.dstPtr = volume;
    copy.dstPos = make_cudaPos(sizeof(int), 2, 0);
    copy.extent = make_cudaExtent(5 * sizeof(int), 3, 2);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);

    int *planes, *sum;
    cudaMallocManaged(&planes, D * sizeof(int)), cudaMallocManaged(&sum, sizeof(int));
    cudaMemset(planes, 0, D * sizeof(int)), cudaMemset(sum, 0, sizeof(int));
    void* arguments[] = {&volume, &planes, &sum};
    cudaLaunchCooperativeKernel(total, D, dim3(W, H), arguments);

    copy = {};
    copy.srcPtr = volume;
    copy.dstPtr = make_cudaPitchedPtr(back, W * sizeof(int), W, H);
    copy.extent = whole;
    copy.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&copy);
    printf("pitch %zu, %zu by %zu\n", volume.pitch, volume.xsize, volume.ysize);
    printf("sum %d, corners %d %d %d, %s\n", *sum, back[0][2][1], back[1][4][5], back[1][4][6],
           cudaGetErrorName(cudaGetLastError()));
}
