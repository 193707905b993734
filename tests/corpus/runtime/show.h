// Prints a runtime call beside the code that it returned and the last error that it left.
#include <cstdio>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) ((__VA_ARGS__), show(#__VA_ARGS__, cudaPeekAtLastError()))

inline void show(const char* call, cudaError_t code) {
    const cudaError_t last = cudaGetLastError();
    printf("%s: %s", call, cudaGetErrorName(code));
    if (last != code) printf(", then %s", cudaGetErrorName(last));
    printf("\n");
    fflush(stdout);
}
