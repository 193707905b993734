// lucky data-race: the next upload overwrites a frame that the kernel has not read.
__global__ void dim(const unsigned char* frame, unsigned char* dimmed, int pixels, int step, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < pixels) {
        dimmed[i] = frame[i] * step / steps;
    }
}

void fade(const unsigned char* video, unsigned char* faded, int frames, int pixels) {
    unsigned char *gpu_video, *gpu_faded;
    cudaMalloc(&gpu_video, frames * pixels);
    cudaMalloc(&gpu_faded, frames * pixels);

    cudaStream_t upload, compute, download;
    cudaStreamCreate(&upload);
    cudaStreamCreate(&compute);
    cudaStreamCreate(&download);
    cudaEvent_t uploaded, computed;
    cudaEventCreate(&uploaded);
    cudaEventCreate(&computed);

    int threads = 256;
    int blocks = (pixels + threads - 1) / threads;
    for (int f = 0; f < frames; f++) {
        int start = f * pixels;

        cudaMemcpyAsync(gpu_video, video + start, pixels, cudaMemcpyHostToDevice, upload);
        cudaEventRecord(uploaded, upload);

        cudaStreamWaitEvent(compute, uploaded);
        dim<<<blocks, threads, 0, compute>>>(gpu_video, gpu_faded + start, pixels, f + 1, frames);
        cudaEventRecord(computed, compute);

        cudaStreamWaitEvent(download, computed);
        cudaMemcpyAsync(faded + start, gpu_faded + start, pixels, cudaMemcpyDeviceToHost, download);
    }
    cudaStreamSynchronize(download);

    cudaEventDestroy(uploaded);
    cudaEventDestroy(computed);
    cudaStreamDestroy(upload);
    cudaStreamDestroy(compute);
    cudaStreamDestroy(download);
    cudaFree(gpu_video);
    cudaFree(gpu_faded);
}
