// What most programs here need: seeded data, device arrays, and a digest of results.
#pragma once
#include <cstdio>
#include <vector>

inline unsigned next_random() {
    static unsigned state = 2024u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

template <class T> std::vector<T> random_values(int count, unsigned end) {
    std::vector<T> values(count);
    for (T &value : values) value = T(next_random() % end);
    return values;
}

template <class T> T *unwritten(size_t count) {
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    return pointer;
}

template <class T> T *upload(const std::vector<T> &values) {
    T *pointer = unwritten<T>(values.size());
    cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return pointer;
}

template <class T> T *zeroed(size_t count) { return upload(std::vector<T>(count)); }

template <class T> std::vector<T> download(const T *pointer, size_t count) {
    std::vector<T> values(count);
    if (cudaError_t code = cudaMemcpy(values.data(), pointer, count * sizeof(T), cudaMemcpyDeviceToHost))
        printf("%s\n", cudaGetErrorName(code));
    return values;
}

template <class T> void show(const char *name, const T *pointer, size_t count) {
    unsigned hash = 2166136261u;
    for (unsigned char byte : download((const unsigned char *)pointer, count * sizeof(T)))
        hash = (hash ^ byte) * 16777619u;
    printf("%s %08x\n", name, hash);
}
