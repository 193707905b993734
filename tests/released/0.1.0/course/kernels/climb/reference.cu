// The right answer, worked out by one thread.
__global__ void serial_climb(const int* heights, int n, int* total) {
    int sum = 0;
    for (int i = 1; i < n; i++) {
        sum += max(heights[i] - heights[i - 1], 0);
    }
    *total = sum;
}
