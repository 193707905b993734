// Tells cuRAND the size of an array, where it wants the count.
// expect: out-of-bounds
// flags: -lcurand
#include <curand.h>

#include "../support.h"

int main() {
    float *noise = unwritten<float>(1000);
    curandGenerator_t numbers;
    curandCreateGenerator(&numbers, CURAND_RNG_PSEUDO_DEFAULT);
#ifdef FIXED
    curandGenerateUniform(numbers, noise, 1000);
#else
    curandGenerateUniform(numbers, noise, 1000 * sizeof(float));  // FAULT
#endif
    show("noise", noise, 1000);
}
