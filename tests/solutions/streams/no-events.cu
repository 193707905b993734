// All of a frame's steps are in one stream, and the frames take turns between two streams, each with memory of its own.
__global__ void dim(unsigned char* frame, int pixels, int step, int steps) {
    for (int i = threadIdx.x; i < pixels; i += blockDim.x) frame[i] = frame[i] * step / steps;
}

void fade(const unsigned char* video, unsigned char* faded, int frames, int pixels) {
    cudaStream_t streams[2];
    unsigned char* memory[2];
    for (int s = 0; s < 2; s++) {
        cudaStreamCreateWithFlags(&streams[s], cudaStreamNonBlocking);
        cudaMalloc(&memory[s], pixels);
    }
    for (int f = 0; f < frames; f++) {
        cudaMemcpyAsync(memory[f % 2], video + f * pixels, pixels, cudaMemcpyHostToDevice, streams[f % 2]);
        dim<<<1, 96, 0, streams[f % 2]>>>(memory[f % 2], pixels, f + 1, frames);
        cudaMemcpyAsync(faded + f * pixels, memory[f % 2], pixels, cudaMemcpyDeviceToHost, streams[f % 2]);
    }
    cudaDeviceSynchronize();
    for (unsigned char* frame : memory) cudaFree(frame);
}
