__global__ void serial(const unsigned char* photo, unsigned char* grey, int* counts, unsigned char* even, int pixels) {
    int below[256];
    for (int level = 0; level < 256; level++) counts[level] = 0;
    for (int i = 0; i < pixels; i++) {
        grey[i] = (77 * photo[3 * i] + 150 * photo[3 * i + 1] + 29 * photo[3 * i + 2]) / 256;
        counts[grey[i]]++;
    }
    for (int level = 0, sum = 0; level < 256; level++) below[level] = sum += counts[level];
    for (int i = 0; i < pixels; i++) even[i] = 255 * below[grey[i]] / pixels;
}
