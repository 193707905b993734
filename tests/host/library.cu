// CUB computes with variables that it never set. That is no fault, but the same in the user's own function is.
#include <thrust/device_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include "cases.h"

CASE(a_scan_of_pairs_by_key) {
    thrust::device_vector<unsigned> keys(300, 1), numbers(300, 2);
    thrust::device_vector<float> weights(300, 1);
    auto pairs = thrust::make_zip_iterator(weights.begin(), numbers.begin());
    auto smaller = cuda::minimum<thrust::tuple<float, unsigned>>();
    thrust::inclusive_scan_by_key(keys.begin(), keys.end(), pairs, pairs, cuda::std::equal_to<unsigned>(), smaller);
    return numbers[299] != 2;
}

void find_last_set();

CASE(a_function_of_the_users_with_an_unset_variable) {
    find_last_set();
    return 0;
}

struct LastSet {
    const int *flags;
    __device__ int operator()(int count) const {
        int last;
#pragma unroll 1
        for (int i = 0; i < count; i++)
            if (flags[i]) last = flags[flags[i]];
        return flags[last];  // error: before it is given a value
    }
};

void find_last_set() {
    thrust::device_vector<int> flags(4, 0), counts(4, 3);
    thrust::transform(counts.begin(), counts.end(), counts.begin(), LastSet{flags.data().get()});
}
