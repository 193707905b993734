// The arithmetic that is one instruction, or a few.

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF __builtin_inff()
#define HUGE_VAL __builtin_inf()
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

// A function that is one instruction, by the types of its result and arguments.
#define WARPLINGS_1(R, r, name, opcode, T, t) \
    WARPLINGS_INLINE R name(T a) { R d; asm(opcode " %0, %1;" : "=" r(d) : t(a)); return d; }
#define WARPLINGS_2(T, t, name, opcode) \
    WARPLINGS_INLINE T name(T a, T b) { T d; asm(opcode " %0, %1, %2;" : "=" t(d) : t(a), t(b)); return d; }
#define WARPLINGS_3(T, t, name, opcode) \
    WARPLINGS_INLINE T name(T a, T b, T c) { T d; asm(opcode " %0, %1, %2, %3;" : "=" t(d) : t(a), t(b), t(c)); return d; }

#define WARPLINGS_ORDERED(R, A, B)                                    \
    WARPLINGS_INLINE R min(A a, B b) { return (R)a < (R)b ? a : b; }  \
    WARPLINGS_INLINE R max(A a, B b) { return (R)a > (R)b ? a : b; }
#define WARPLINGS_WHOLE(T)                                                                          \
    WARPLINGS_ORDERED(T, T, T) WARPLINGS_ORDERED(unsigned T, unsigned T, unsigned T)                \
    WARPLINGS_ORDERED(unsigned T, T, unsigned T) WARPLINGS_ORDERED(unsigned T, unsigned T, T)       \
    WARPLINGS_INLINE T abs(T a) { return a < 0 ? -a : a; }
WARPLINGS_WHOLE(int)
WARPLINGS_WHOLE(long)
WARPLINGS_WHOLE(long long)
WARPLINGS_INLINE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
WARPLINGS_INLINE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
WARPLINGS_INLINE long labs(long a) { return abs(a); }
WARPLINGS_INLINE long long llabs(long long a) { return abs(a); }

WARPLINGS_INLINE int __popc(unsigned a) { return __builtin_popcount(a); }
WARPLINGS_INLINE int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
WARPLINGS_INLINE int __clz(int a) { return __builtin_clzg(unsigned(a), 32); }
WARPLINGS_INLINE int __clzll(long long a) { return __builtin_clzg((unsigned long long)a, 64); }
WARPLINGS_INLINE int __ffs(int a) { return __builtin_ffs(a); }
WARPLINGS_INLINE int __ffsll(long long a) { return __builtin_ffsll(a); }
WARPLINGS_1(unsigned, "r", __brev, "brev.b32", unsigned, "r")
WARPLINGS_1(unsigned long long, "l", __brevll, "brev.b64", unsigned long long, "l")
WARPLINGS_2(int, "r", __mulhi, "mul.hi.s32")
WARPLINGS_2(unsigned, "r", __umulhi, "mul.hi.u32")
WARPLINGS_2(long long, "l", __mul64hi, "mul.hi.s64")
WARPLINGS_2(unsigned long long, "l", __umul64hi, "mul.hi.u64")
WARPLINGS_2(int, "r", __mul24, "mul24.lo.s32")
WARPLINGS_2(unsigned, "r", __umul24, "mul24.lo.u32")
WARPLINGS_3(unsigned, "r", __byte_perm, "prmt.b32")
WARPLINGS_3(unsigned, "r", __funnelshift_l, "shf.l.wrap.b32")
WARPLINGS_3(unsigned, "r", __funnelshift_r, "shf.r.wrap.b32")

#define WARPLINGS_BITS(R, name, T) WARPLINGS_INLINE R name(T a) { return __builtin_bit_cast(R, a); }
WARPLINGS_BITS(int, __float_as_int, float)
WARPLINGS_BITS(unsigned, __float_as_uint, float)
WARPLINGS_BITS(float, __int_as_float, int)
WARPLINGS_BITS(float, __uint_as_float, unsigned)
WARPLINGS_BITS(long long, __double_as_longlong, double)
WARPLINGS_BITS(double, __longlong_as_double, long long)

#define WARPLINGS_ROUNDED(mode, ptx)                                                                \
    WARPLINGS_1(int, "r", __float2int_##mode, "cvt." ptx "i.s32.f32", float, "f")                   \
    WARPLINGS_1(unsigned, "r", __float2uint_##mode, "cvt." ptx "i.u32.f32", float, "f")             \
    WARPLINGS_1(long long, "l", __float2ll_##mode, "cvt." ptx "i.s64.f32", float, "f")              \
    WARPLINGS_1(unsigned long long, "l", __float2ull_##mode, "cvt." ptx "i.u64.f32", float, "f")    \
    WARPLINGS_1(int, "r", __double2int_##mode, "cvt." ptx "i.s32.f64", double, "d")                 \
    WARPLINGS_1(long long, "l", __double2ll_##mode, "cvt." ptx "i.s64.f64", double, "d")            \
    WARPLINGS_1(float, "f", __int2float_##mode, "cvt." ptx ".f32.s32", int, "r")                    \
    WARPLINGS_1(float, "f", __uint2float_##mode, "cvt." ptx ".f32.u32", unsigned, "r")              \
    WARPLINGS_1(float, "f", __ll2float_##mode, "cvt." ptx ".f32.s64", long long, "l")               \
    WARPLINGS_1(float, "f", __double2float_##mode, "cvt." ptx ".f32.f64", double, "d")              \
    WARPLINGS_1(float, "f", __frcp_##mode, "rcp." ptx ".f32", float, "f")                           \
    WARPLINGS_1(float, "f", __fsqrt_##mode, "sqrt." ptx ".f32", float, "f")                         \
    WARPLINGS_2(float, "f", __fadd_##mode, "add." ptx ".f32")                                       \
    WARPLINGS_2(float, "f", __fsub_##mode, "sub." ptx ".f32")                                       \
    WARPLINGS_2(float, "f", __fmul_##mode, "mul." ptx ".f32")                                       \
    WARPLINGS_2(float, "f", __fdiv_##mode, "div." ptx ".f32")                                       \
    WARPLINGS_3(float, "f", __fmaf_##mode, "fma." ptx ".f32")                                       \
    WARPLINGS_2(double, "d", __dadd_##mode, "add." ptx ".f64")                                      \
    WARPLINGS_2(double, "d", __dmul_##mode, "mul." ptx ".f64")
WARPLINGS_ROUNDED(rn, "rn")
WARPLINGS_ROUNDED(rz, "rz")
WARPLINGS_ROUNDED(ru, "rp")
WARPLINGS_ROUNDED(rd, "rm")

WARPLINGS_1(float, "f", __exp2f, "ex2.approx.f32", float, "f")
WARPLINGS_1(float, "f", __log2f, "lg2.approx.f32", float, "f")
WARPLINGS_1(float, "f", __sinf, "sin.approx.f32", float, "f")
WARPLINGS_1(float, "f", __cosf, "cos.approx.f32", float, "f")
WARPLINGS_1(float, "f", __saturatef, "cvt.sat.f32.f32", float, "f")
WARPLINGS_2(float, "f", __fdividef, "div.approx.f32")
WARPLINGS_INLINE float __expf(float x) { return __exp2f(x * float(M_LOG2E)); }
WARPLINGS_INLINE float __logf(float x) { return __log2f(x) * float(M_LN2); }
WARPLINGS_INLINE float __powf(float x, float y) { return __exp2f(y * __log2f(x)); }

// C gives the `float` form of a function an `f`. C++ overloads the plain name too, and takes mixed types as `double`.
#define WARPLINGS_OVERLOAD_1(name) WARPLINGS_INLINE float name##f(float a) { return name(a); }
#define WARPLINGS_OVERLOAD_2(name)                                              \
    WARPLINGS_INLINE float name##f(float a, float b) { return name(a, b); }     \
    template <class A, class B> WARPLINGS_INLINE decltype(A() + B() + 0.0) name(A a, B b) { return name(double(a), double(b)); }

#define WARPLINGS_REAL(T, t, type)                                                                  \
    WARPLINGS_1(T, t, sqrt, "sqrt.rn" type, T, t)                                                   \
    WARPLINGS_1(T, t, rsqrt, "rsqrt.approx" type, T, t)                                             \
    WARPLINGS_1(T, t, floor, "cvt.rmi" type type, T, t)                                             \
    WARPLINGS_1(T, t, ceil, "cvt.rpi" type type, T, t)                                              \
    WARPLINGS_1(T, t, trunc, "cvt.rzi" type type, T, t)                                             \
    WARPLINGS_1(T, t, rint, "cvt.rni" type type, T, t)                                              \
    WARPLINGS_1(T, t, fabs, "abs" type, T, t)                                                       \
    WARPLINGS_2(T, t, fmin, "min" type)                                                             \
    WARPLINGS_2(T, t, fmax, "max" type)                                                             \
    WARPLINGS_3(T, t, fma, "fma.rn" type)                                                           \
    WARPLINGS_INLINE T abs(T a) { return fabs(a); }                                                 \
    WARPLINGS_INLINE T min(T a, T b) { return fmin(a, b); }                                         \
    WARPLINGS_INLINE T max(T a, T b) { return fmax(a, b); }                                         \
    WARPLINGS_INLINE T nearbyint(T a) { return rint(a); }                                           \
    WARPLINGS_INLINE T copysign(T a, T b) { return __builtin_elementwise_copysign(a, b); }          \
    WARPLINGS_INLINE T round(T a) { return trunc(a) + copysign(T(fabs(a - trunc(a)) >= T(0.5)), a); } \
    WARPLINGS_INLINE bool isnan(T a) { return a != a; }                                             \
    WARPLINGS_INLINE bool isinf(T a) { return fabs(a) == T(INFINITY); }                             \
    WARPLINGS_INLINE bool isfinite(T a) { return fabs(a) < T(INFINITY); }                           \
    WARPLINGS_INLINE bool signbit(T a) { return __builtin_signbit(a); }
WARPLINGS_REAL(float, "f", ".f32")
WARPLINGS_REAL(double, "d", ".f64")
WARPLINGS_OVERLOAD_1(sqrt) WARPLINGS_OVERLOAD_1(rsqrt) WARPLINGS_OVERLOAD_1(fabs) WARPLINGS_OVERLOAD_1(nearbyint)
WARPLINGS_OVERLOAD_1(floor) WARPLINGS_OVERLOAD_1(ceil) WARPLINGS_OVERLOAD_1(trunc) WARPLINGS_OVERLOAD_1(rint)
WARPLINGS_OVERLOAD_1(round) WARPLINGS_OVERLOAD_2(fmin) WARPLINGS_OVERLOAD_2(fmax) WARPLINGS_OVERLOAD_2(copysign)
WARPLINGS_INLINE double min(float a, double b) { return fmin(a, b); }
WARPLINGS_INLINE double min(double a, float b) { return fmin(a, b); }
WARPLINGS_INLINE double max(float a, double b) { return fmax(a, b); }
WARPLINGS_INLINE double max(double a, float b) { return fmax(a, b); }
WARPLINGS_INLINE float fmaf(float a, float b, float c) { return fma(a, b, c); }
WARPLINGS_INLINE float fdividef(float a, float b) { return a / b; }
WARPLINGS_INLINE long lrintf(float a) { return __float2ll_rn(a); }
WARPLINGS_INLINE long long llrintf(float a) { return __float2ll_rn(a); }
WARPLINGS_INLINE long long llrint(double a) { return __double2ll_rn(a); }
WARPLINGS_INLINE long lroundf(float a) { return __float2ll_rz(round(a)); }
WARPLINGS_INLINE long long llroundf(float a) { return __float2ll_rz(round(a)); }
WARPLINGS_INLINE long long llround(double a) { return __double2ll_rz(round(a)); }
