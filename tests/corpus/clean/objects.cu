// Virtual functions, recursion, function pointers, lambdas and the device's heap.
#include "../support.h"

struct Term {
    __device__ virtual int at(int x) const = 0;
    __device__ virtual ~Term() {}
};
struct Constant : Term {
    char value;
    __device__ Constant(char value) : value(value) {}
    __device__ int at(int) const override { return value; }
};
struct Unknown : Term {
    __device__ int at(int x) const override { return x; }
};
struct Pair : Term {
    bool multiplies;
    Term *left, *right;
    __device__ Pair(bool multiplies, Term *left, Term *right) : multiplies(multiplies), left(left), right(right) {}
    __device__ ~Pair() { delete left, delete right; }
    __device__ int at(int x) const override {
        return (multiplies ? left->at(x) * right->at(x) : left->at(x) + right->at(x)) % 1009;
    }
};

__device__ Term *grow(unsigned seed, int depth) {
    if (depth == 0 || seed % 7 == 0) return seed % 2 ? (Term *)new Unknown : new Constant(seed % 100);
    return new Pair(seed % 3, grow(seed * 5 + 1, depth - 1), grow(seed * 11 + 4, depth - 1));
}

__global__ void plant(Term **trees) { trees[threadIdx.x] = grow(threadIdx.x + 1, 4); }
__global__ void evaluate(Term **trees, int *out) {
    out[blockIdx.x * 40 + threadIdx.x] = trees[threadIdx.x]->at(blockIdx.x);
}
__global__ void fell(Term **trees) { delete trees[39 - threadIdx.x]; }

__device__ void quicksort(int *values, int count) {
    if (count < 2) return;
    int low = 0;
    for (int i = 0; i < count; i++)
        if (values[i] < values[count - 1] || i == count - 1) {
            int was = values[low];
            values[low++] = values[i], values[i] = was;
        }
    quicksort(values, low - 1), quicksort(values + low, count - low);
}

using Step = int (*)(int);
__device__ int halve(int x) { return x / 2; }
__device__ int triple(int x) { return 3 * x + 1; }
__device__ Step steps[] = {halve, triple};

template <class Finish> __global__ void medians(const int *in, int *out, Step first, Finish finish) {
    __shared__ int *scratch;
    if (threadIdx.x == 0) scratch = (int *)malloc(blockDim.x * sizeof(int));
    __syncthreads();
    int window[9];
    auto step = [&](int x) { return steps[x % 2](first(x)); };
    for (int k = 0; k < 9; k++) window[k] = step(in[threadIdx.x + k]);
    quicksort(window, 9);
    scratch[threadIdx.x] = window[4];
    __syncthreads();
    out[blockIdx.x * 40 + threadIdx.x] = finish(scratch[39 - threadIdx.x]);
    __syncthreads();
    if (threadIdx.x == 0) free(scratch);
}

__global__ void too_much() { printf("%s\n", malloc(64 << 20) ? "granted" : "refused"); }

int main() {
    cudaDeviceSetLimit(cudaLimitStackSize, 8192);
    Term **trees = unwritten<Term *>(40);
    int *out = unwritten<int>(120), offset = 5;
    plant<<<1, 40>>>(trees), evaluate<<<3, 40>>>(trees, out), fell<<<1, 40>>>(trees);
    show("trees", out, 120);
    Step first;
    cudaMemcpyFromSymbol(&first, steps, sizeof first, sizeof first);
    medians<<<3, 40>>>(upload(random_values<int>(48, 500)), out, first, [=] __device__(int x) { return x + offset; });
    show("medians", out, 120);
    too_much<<<1, 1>>>();
    cudaDeviceSynchronize();
}
