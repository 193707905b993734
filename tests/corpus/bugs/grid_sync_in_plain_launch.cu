// A kernel that synchronises its grid is launched in the ordinary way.
// expect: assert|api-error
#include <cooperative_groups.h>

#include "../support.h"

__global__ void reverse(int *values) {
    auto grid = cooperative_groups::this_grid();
    int other = values[grid.size() - 1 - grid.thread_rank()];
    grid.sync(); // FAULT
    values[grid.thread_rank()] = other;
}

int main() {
    int *values = upload(random_values<int>(128, 99));
#ifdef FIXED
    void *arguments[] = {&values};
    cudaLaunchCooperativeKernel((void *)reverse, 4, 32, arguments);
#else
    reverse<<<4, 32>>>(values);
#endif
    show("reversed", values, 128);
}
