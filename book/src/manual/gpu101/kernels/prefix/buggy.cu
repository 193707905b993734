void scan(const int* values, int* totals, int n) {
    // Launch your kernels in place of this copy.
    cudaMemcpy(totals, values, n * sizeof(int), cudaMemcpyDeviceToDevice);
}
