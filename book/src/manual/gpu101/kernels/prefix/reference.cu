__global__ void serial_scan(const int* values, int* totals, int n) {
    for (int i = 0, sum = 0; i < n; i++) totals[i] = sum += values[i];
}
