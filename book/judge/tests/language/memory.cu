#include <cassert>
#include <cstdio>
struct Pair { int first, second; };
struct Pixel { unsigned char r, g, b; };
struct Mixed { char tag; double value; short parts[3]; };
struct Shape { __device__ virtual int sides() const { return 0; } };
struct Square : Shape { __device__ int sides() const override { return 4; } };

__constant__ short table[2][3] = {{1, -2, 3}, {4, 5, -6}};
__device__ Mixed global = {'x', 2.5, {7, 8, 9}};
__device__ short* within = &global.parts[1];
extern __shared__ int dynamic[];

__device__ __noinline__ Mixed deepen(Mixed it, int depth, bool flip) {
    if (depth == 0) return it;
    it.parts[depth % 3] += flip ? -depth : depth;
    Mixed inner = deepen(it, depth - 1, !flip);
    inner.value += it.parts[0];
    return inner;
}
__device__ __noinline__ int sides(const Shape* shape) { return shape->sides(); }

TEST {
    START
    __shared__ float4 vectors[64];
    __shared__ Pair pairs[64];
    __shared__ Pixel pixels[64];
    __shared__ int buffers[2][64];
    uint4 four = reinterpret_cast<const uint4*>(in)[id];
    uchar4 bytes = reinterpret_cast<const uchar4*>(in)[id];
    vectors[t] = make_float4(four.x, four.y, bytes.z, bytes.w + bytes.x + bytes.y);
    pairs[t] = {int(a), int(four.z ^ four.w)};
    pixels[t] = {(unsigned char)a, (unsigned char)b, (unsigned char)c};
    dynamic[t] = buffers[0][t] = b;
    __syncthreads();
    *reinterpret_cast<float4*>(real) = vectors[63 - t];
    real += 4;
    Pair pair = pairs[a % 64];
    Pixel pixel = pixels[b % 64];
    WHOLE(pair.first - pair.second); WHOLE(pixel.r + pixel.g * pixel.b); WHOLE(dynamic[threadIdx.x ^ 1]);
    int *from = buffers[0], *to = buffers[1];
    for (int step = 0; step < in[0] % 4 + 3; step++) {
        to[t] = from[t] ^ from[(t + 1) % 64] >> 1;
        __syncthreads();
        int* swap = from;
        from = to, to = swap;
    }
    const int* either = a & 1 ? from + t : reinterpret_cast<const int*>(in);
    WHOLE(*either); WHOLE(from - to); WHOLE(table[a & 1][b % 3]); WHOLE(*within); WHOLE("kernel"[c % 6]); WHOLE(__ldg(in + 5));

    int counts[300] = {}, primes[] = {2, 3, 5, 7, 11};
    for (int k = 0; k < 9; k++) counts[(a >> k) % 5] += primes[(b >> k) % 5];
    memcpy(counts + 5, counts, c % 20);
    WHOLE(counts[c % 10]);
    Mixed deep = deepen(global, a % 5, b & 1);
    WHOLE(deep.tag + deep.parts[1]); REAL(deep.value);
    Shape plain;
    Square square;
    WHOLE(sides(a & 2 ? &square : &plain));
    switch (c % 7) {
        case 0: a++;
        case 2: WHOLE(a); break;
        case 5: WHOLE(in[b % 9]); break;
        default: WHOLE(dim3(blockDim).x);
    }
    assert(t < 64);
    if (id == 0) printf("%d %s %f\n", t, "and", 1.5f);
}
