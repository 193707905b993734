// Padding, bit fields, unions and half-filled vectors, which pass through copies, calls, shuffles and shared memory.
#include <cstring>

#include "../support.h"

struct Particle {
    char kind;
    double mass;
    short charge;
    float3 place;
};
struct Flags {
    unsigned alive : 1, age : 6;
    int drift : 9;
};
struct Maybe {
    bool has;
    union {
        int small;
        double large;
    };
};
struct Settings {
    char tag;
    long long scale;
    int table[40];
};

__device__ __noinline__ Particle heavier(Particle a, Particle b) { return a.mass >= b.mass ? a : b; }
__device__ __noinline__ Maybe root(int value) {
    Maybe maybe;
    if ((maybe.has = value % 3 == 0)) maybe.small = value / 3;
    return maybe;
}

template <class T> __device__ T from_lane(T value, int lane) {
    int words[sizeof(T) / 4];
    memcpy(words, &value, sizeof value);
    for (int &word : words) word = __shfl_sync(~0u, word, lane);
    memcpy(&value, words, sizeof value);
    return value;
}

__global__ void make(Particle *particles, Flags *flags, Maybe *maybes, float4 *points,
                     const __grid_constant__ Settings settings, bool on, char by) {
    int i = threadIdx.x, value = settings.table[i % 40] * settings.scale + by;
    Particle p;
    p.kind = settings.tag + i % 3, p.mass = value * 0.25, p.charge = -i, p.place = make_float3(i, 2 * i, 0);
    particles[i] = heavier(p, from_lane(p, i ^ 5));
    flags[i].alive = on, flags[i].age = i, flags[i].drift = -value;
    maybes[i] = root(value);
    float4 point;
    point.x = i, point.y = value, point.z = 1;
    points[i] = point;
}

__global__ void use(const Particle *particles, Flags *flags, const Maybe *maybes, const float4 *points, int *out) {
    __shared__ Particle best[64];
    int i = threadIdx.x;
    best[i] = particles[i];
    for (int half = 32; half; half /= 2) {
        __syncthreads();
        if (i < half) best[i] = heavier(best[i], best[i + half]);
    }
    __syncthreads();
    Maybe maybe = maybes[i];
    float4 point = points[63 - i];
    char name[12];
    memset(name, 'a' + i % 7, 5 + i % 6);
    flags[i].age++;
    out[i] = best[0].kind + best[0].charge + (maybe.has ? maybe.small : -1) + point.x * point.y + name[i % 5];
    if (flags[i].alive && flags[i].age > 9) out[i] += flags[i].drift;
}

int main() {
    Settings settings;
    settings.tag = 'p', settings.scale = 3;
    for (int &entry : settings.table) entry = next_random() % 80;
    Particle *particles = unwritten<Particle>(64);
    Flags *flags = unwritten<Flags>(64);
    Maybe *maybes = unwritten<Maybe>(64);
    float4 *points = unwritten<float4>(64);
    int *out = unwritten<int>(64);
    make<<<1, 64>>>(particles, flags, maybes, points, settings, true, -2);
    use<<<1, 64>>>(particles, flags, maybes, points, out);
    show("out", out, 64);
}
