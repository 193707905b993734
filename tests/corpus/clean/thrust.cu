// Thrust as forum answers use it.
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "../support.h"
struct Item {
    char tag;
    double weight;
};
struct Lighter {
    __host__ __device__ bool operator()(Item a, Item b) const { return a.weight < b.weight; }
};
struct Make {
    __host__ __device__ Item operator()(int i) const {
        thrust::default_random_engine r;
        r.discard(i);
        return {char(i), double(r() % 10007)};
    }
};
int main() {
    using namespace thrust::placeholders;
    auto host = random_values<int>(5000, 60);
    thrust::device_vector<int> keys(host.begin(), host.end()), values(5000), a(60), b(60);
    thrust::sequence(values.begin(), values.end());
    thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin());
    thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), a.begin(), b.begin());
    show("by key", b.data().get(), 60);
    thrust::inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), values.begin());
    printf("%d\n", int(thrust::max_element(values.begin(), values.end()) - values.begin()));
    printf("%d\n", int(thrust::unique(keys.begin(), keys.end()) - keys.begin()));
    printf("%d\n", int(thrust::remove_if(values.begin(), values.end(), _1 % 2 == 0) - values.begin()));
    printf("%d\n", int(thrust::find(a.begin(), a.end(), 17) - a.begin()));
    thrust::device_vector<Item> items(3000);
    thrust::tabulate(items.begin(), items.end(), Make());
    thrust::sort(items.begin(), items.end(), Lighter());
    printf("%g\n", Item(items[1500]).weight);
}
