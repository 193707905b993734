// Thrust's algorithms, which stand on CUB's device-wide calls.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cstdio>

int main() {
    const int n = 20000;
    thrust::host_vector<int> host(n);
    for (int i = 0; i < n; i++) host[i] = i * 7919 % 1009;
    thrust::device_vector<int> values = host, sums(n), odd(n);
    printf("sum %d\n", thrust::reduce(values.begin(), values.end()));
    printf("largest at %d\n", int(thrust::max_element(values.begin(), values.end()) - values.begin()));
    thrust::inclusive_scan(values.begin(), values.end(), sums.begin());
    printf("prefix %d\n", int(sums[n / 2]));
    auto end = thrust::copy_if(values.begin(), values.end(), odd.begin(), [] __device__(int x) { return x % 2; });
    printf("odd %d\n", int(end - odd.begin()));
    thrust::sort(values.begin(), values.end());
    printf("median %d\n", int(values[n / 2]));
}
