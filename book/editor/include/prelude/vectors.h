// `float4`, `make_float4` and their kin, with CUDA's alignments.

#define WARPLINGS_VECTORS(name, T)                                                          \
    struct name##1 { T x; };                                                                \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                    \
    struct name##3 { T x, y, z; };                                                          \
    struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };         \
    WARPLINGS_INLINE name##1 make_##name##1(T x) { return {x}; }                            \
    WARPLINGS_INLINE name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
    WARPLINGS_INLINE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
    WARPLINGS_INLINE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

WARPLINGS_VECTORS(char, signed char)
WARPLINGS_VECTORS(uchar, unsigned char)
WARPLINGS_VECTORS(short, short)
WARPLINGS_VECTORS(ushort, unsigned short)
WARPLINGS_VECTORS(int, int)
WARPLINGS_VECTORS(uint, unsigned)
WARPLINGS_VECTORS(long, long)
WARPLINGS_VECTORS(ulong, unsigned long)
WARPLINGS_VECTORS(longlong, long long)
WARPLINGS_VECTORS(ulonglong, unsigned long long)
WARPLINGS_VECTORS(float, float)
WARPLINGS_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    WARPLINGS_INLINE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    WARPLINGS_INLINE constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
    WARPLINGS_INLINE constexpr operator uint3() const { return {x, y, z}; }
};
