// Raises *record to the value, if that is higher. CUDA has no atomicMax for floats.
__device__ void atomic_max(float* record, float value) {
    // A record only rises, so most readings can stop here, even if this value is already old.
    if (value <= *reinterpret_cast<volatile float*>(record)) {
        return;
    }
    // The bits of positive floats are in the same order as signed ints. Among negative floats, the
    // higher one is the smaller unsigned int, and every positive float is smaller still.
    if (signbit(value)) {
        atomicMin(reinterpret_cast<unsigned*>(record), __float_as_uint(value));
    } else {
        atomicMax(reinterpret_cast<int*>(record), __float_as_int(value));
    }
}

// Keeps each weather station's highest temperature. One thread per reading.
__global__ void update_records(const int* stations, const float* readings, int n, float* records) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        atomic_max(&records[stations[i]], readings[i]);
    }
}
