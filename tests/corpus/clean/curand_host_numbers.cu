// The numbers of cuRAND's host API, in calls of odd lengths that follow one another.
// flags: -lcurand
#include <curand.h>

#include "../support.h"

constexpr int MOST = 300000;

// The GPU's fast sine makes normal numbers differ in their last digits.
template <class T> void show_roughly(const char *name, const T *pointer, int count) {
    const std::vector<T> values = download(pointer, count);
    printf("%s %.2f %.2f %.2f\n", name, values[0], values[1], values.back());
}

int main() {
    unsigned *raw = unwritten<unsigned>(MOST);
    float *narrow = unwritten<float>(MOST);
    double *wide = unwritten<double>(MOST);
    for (curandRngType_t type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
        curandGenerator_t numbers;
        curandCreateGenerator(&numbers, type);
        curandGenerate(numbers, raw, 5), show("unseeded", raw, 5);
        for (unsigned long long offset : {0ull, 7ull, 123456789012ull}) {
            curandSetPseudoRandomGeneratorSeed(numbers, 0x123456789ull + offset);
            if (offset) curandSetGeneratorOffset(numbers, offset);
            for (int count : {6, 4102, MOST}) {
                curandGenerate(numbers, raw, count - 1), show("raw", raw, count - 1);
                curandGenerateUniform(numbers, narrow, count), show("uniform", narrow, count);
                curandGenerateNormal(numbers, narrow, count, 1, 2), show_roughly("normal", narrow, count);
                curandGenerateUniformDouble(numbers, wide, count - 3), show("uniform double", wide, count - 3);
                curandGenerateNormalDouble(numbers, wide, count, -1, 3), show_roughly("normal double", wide, count);
                curandGenerateLogNormal(numbers, narrow, count, 0, 0.5f), show_roughly("log-normal", narrow, count);
                curandGenerateLogNormalDouble(numbers, wide, count, 1, 0.25), show_roughly("log-normal double", wide, count);
            }
        }
        curandSetPseudoRandomGeneratorSeed(numbers, 5);
        curandGenerate(numbers, raw, 9), show("seeded again", raw, 9);
        curandSetGeneratorOffset(numbers, 0);
        curandGenerateSeeds(numbers);
        curandGenerate(numbers, raw, 9), show("from the start", raw, 9);
        curandDestroyGenerator(numbers);

        float on_host[3];
        curandCreateGeneratorHost(&numbers, type);
        curandGenerateUniform(numbers, on_host, 3);
        printf("on the host %a %a\n", on_host[0], on_host[2]);
        curandDestroyGenerator(numbers);
    }
}
