// lucky data-race: there is no fence between the atomic sum and the ticket.
__device__ int acc;
__global__ void total(const int* values, int n, int* partial, int* finished, int* result) {
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    __shared__ int s;
    if (!t) s = 0;
    __syncthreads();
    if (i < n) atomicAdd(&s, values[i]);
    __syncthreads();
    if (!t) {
        atomicAdd(&acc, s);
        if (atomicAdd(finished, 1) == gridDim.x - 1) *result = atomicExch(&acc, 0);
    }
}
