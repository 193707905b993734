// The corners of the device's printf: lengths, stars, flags, what it returns, and formats that it does not know.
#include <cstdio>

__constant__ char in_constant[] = "constant";

__global__ void print(double nan, const char *null) {
    __shared__ char in_shared[4];
    char in_local[4] = {'l', char('a' + threadIdx.x), 0};
    in_shared[0] = 's', in_shared[1] = 0;
    printf("%s %s %s %s|%.3s|%-6s|%6s|\n", in_constant, in_shared, in_local, null, "abcdef", "ab", "ab");
    printf("%hd %hu %ld %llu %lx %#o %#x %#X %+d % d %05d %-5d| %.3d\n",
           -3, 65537, -1l << 40, ~0ull, 255l, 8, 0, 171, 1, 2, -3, 4, 5);
    printf("%zu %zd\n", sizeof(int), size_t(7));
    printf("%f %f %e %G %5.1f %010f %-8f|\n",
           nan, -nan, 1 / (nan != nan ? 0.0 : 1), -1 / (nan != nan ? 0.0 : 1), nan, nan, -0.0);
    printf("%g %g %g %#g %.0f %.0f %#.0f %.0e %a %.1A %lf\n",
           1e-5, 123456789.0, 0.0001, 1.0, 0.5, 1.5, 2.0, 25.0, 0.1, 255.0, 1e15);
    printf("%*d|%-*d|\n", 5, 1, 4, 2);
    printf("%.*f|\n", 2, 3.14159);
    printf("%c%c%5c|%% %p %p\n", 'o', 'k', '!', (void *)0x1234, (void *)0);
    int none = printf("none\n"), two = printf("%d %d\n", 1, 2), bad = printf(null);
    printf("returns %d %d %d\n", none, two, bad);
    printf("%d %d\n", 1.5f, 7);
    printf("%d %d\n", 1ll << 32 | 5, 7);
    printf("%y %d\n", 3);
}

__global__ void in_lane_order() { printf("%d.%d ", threadIdx.y, threadIdx.x); }

int main() {
    printf("before\n");
    print<<<1, 1>>>(__builtin_nan(""), nullptr);
    printf("queued\n");
    in_lane_order<<<1, dim3(4, 3)>>>();
    cudaDeviceSynchronize();
    printf("\nafter\n");
}
