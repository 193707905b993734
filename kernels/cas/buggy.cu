// Raises *record to the value, if that is higher. CUDA has no atomicMax for floats.
__device__ void atomic_max(float* record, float value) {
    int* bits = reinterpret_cast<int*>(record);
    int seen = *reinterpret_cast<volatile int*>(bits);
    if (value > __int_as_float(seen)) {
        atomicCAS(bits, seen, __float_as_int(value));
    }
}

// Keeps each weather station's highest temperature. One thread per reading.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        atomic_max(&records[stations[i]], readings[i]);
    }
}
