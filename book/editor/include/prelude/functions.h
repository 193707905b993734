// `exp`, `log`, `pow` and the like. Each works in the precision of its argument, as a lesson's budgets expect, and is
// right to a few units in the last place. The last bits are not those of NVIDIA's library.

namespace warplings {

// How many terms of a series reach the precision of T.
template <class T> constexpr int TERMS = sizeof(T) == 4 ? 7 : 14;

// ln 2 in two parts, the first of which has an exact product with any exponent.
constexpr double LN2_HIGH = 0.693145751953125, LN2_LOW = 1.4286068203094173e-6;

WARPLINGS_INLINE float power_of_two(float, int n) { return __int_as_float((n + 127) << 23); }
WARPLINGS_INLINE double power_of_two(double, int n) { return __longlong_as_double((n + 1023ll) << 52); }
WARPLINGS_INLINE int exponent(float x) { return (__float_as_int(x) >> 23) - 127; }
WARPLINGS_INLINE int exponent(double x) { return (__double_as_longlong(x) >> 52) - 1023; }

// x times 2 to the n, in two steps so that the result can be subnormal or infinite.
template <class T> WARPLINGS_INLINE T scaled(T x, int n) { return x * power_of_two(x, n / 2) * power_of_two(x, n - n / 2); }

// e to the x, less 1, for |x| up to ln 2 / 2.
template <class T> WARPLINGS_INLINE T small_expm1(T x) {
    T sum = 1;
#pragma unroll
    for (int k = TERMS<T>; k > 1; k--) sum = fma(sum * x, T(1) / k, T(1));
    return sum * x;
}

template <class T> WARPLINGS_INLINE T exp(T x) {
    T limit = sizeof(T) == 4 ? 110 : 750, near = fmin(fmax(x, -limit), limit), n = rint(near * T(M_LOG2E));
    T rest = fma(n, T(-LN2_LOW), fma(n, T(-LN2_HIGH), near));
    return isnan(x) ? x : scaled(1 + small_expm1(rest), int(n));
}

template <class T> WARPLINGS_INLINE T expm1(T x) { return fabs(x) < T(0.34) ? small_expm1(x) : exp(x) - 1; }

// With x = m * 2^n and m near 1, ln m is 2 atanh((m - 1) / (m + 1)).
template <class T> WARPLINGS_INLINE T log(T x) {
    if (!(x > 0) || isinf(x)) return x == 0 ? -T(INFINITY) : x < 0 ? T(NAN) : x;
    int lift = x < 1 ? 60 : -1, n = exponent(scaled(x, lift) * T(M_SQRT2)) - lift;
    T m = scaled(x, -n), s = (m - 1) / (m + 1), sum = 0;
#pragma unroll
    for (int k = TERMS<T> - 2; k >= 0; k--) sum = fma(sum, s * s, T(2) / (2 * k + 1));
    return fma(T(n), T(LN2_HIGH), fma(T(n), T(LN2_LOW), s * sum));
}

template <class T> WARPLINGS_INLINE T log1p(T x) { T u = 1 + x; return u == 1 || isinf(x) ? x : log(u) * (x / (u - 1)); }

// The whole part of y goes by repeated squaring, so that a square is exact.
template <class T> WARPLINGS_INLINE T pow(T x, T y) {
    if (x == 1 || y == 0) return 1;
    T whole = fabs(y) < T(1 << 30) ? trunc(y) : 0, result = 1, factor = x;
    for (unsigned n = fabs(whole); n != 0; n /= 2, factor *= factor) result *= n % 2 ? factor : 1;
    result = whole < 0 ? 1 / result : result;
    return y == whole ? result : result * exp((y - whole) * log(y == trunc(y) ? fabs(x) : x));
}

// The sine of x plus so many quarter turns.
template <class T> WARPLINGS_INLINE T sine(T x, int quarters) {
    constexpr T HIGH = M_PI_2, LOW = (M_PI_2 - HIGH) + 6.123233995736766e-17;
    T n = rint(x * T(1 / M_PI_2)), rest = fma(-n, LOW, fma(-n, HIGH, x)), sum = 1;
    int quadrant = (long long)n + quarters, odd = 1 - (quadrant & 1);
#pragma unroll
    for (int k = TERMS<T> - 2; k > 0; k--) sum = fma(sum * rest, -rest / T((2 * k + odd) * (2 * k + odd - 1)), T(1));
    return (odd ? sum * rest : sum) * (quadrant & 2 ? -1 : 1);
}

}  // namespace warplings

#define WARPLINGS_FUNCTION(name, value)                                   \
    WARPLINGS_INLINE float name(float x) { using T [[maybe_unused]] = float; return value; }    \
    WARPLINGS_INLINE double name(double x) { using T [[maybe_unused]] = double; return value; } \
    WARPLINGS_OVERLOAD_1(name)
WARPLINGS_FUNCTION(exp, warplings::exp(x))
WARPLINGS_FUNCTION(expm1, warplings::expm1(x))
WARPLINGS_FUNCTION(exp2, warplings::pow(T(2), x))
WARPLINGS_FUNCTION(log, warplings::log(x))
WARPLINGS_FUNCTION(log1p, warplings::log1p(x))
WARPLINGS_FUNCTION(log10, log(x) / T(M_LN10))
WARPLINGS_FUNCTION(log2, x > 0 && x == warplings::scaled(T(1), warplings::exponent(x)) && isfinite(x) ? warplings::exponent(x) : log(x) * T(M_LOG2E))
WARPLINGS_FUNCTION(sin, warplings::sine(x, 0))
WARPLINGS_FUNCTION(cos, warplings::sine(x, 1))
WARPLINGS_FUNCTION(tan, sin(x) / cos(x))
WARPLINGS_FUNCTION(tanh, copysign(-expm1(-2 * fabs(x)) / (expm1(-2 * fabs(x)) + 2), x))

WARPLINGS_INLINE float pow(float x, float y) { return warplings::pow(x, y); }
WARPLINGS_INLINE double pow(double x, double y) { return warplings::pow(x, y); }
WARPLINGS_OVERLOAD_2(pow)
WARPLINGS_INLINE float norm3df(float x, float y, float z) { return sqrt(x * x + y * y + z * z); }
WARPLINGS_INLINE float hypotf(float x, float y) { return norm3df(x, y, 0); }

namespace std {
using ::size_t, ::ptrdiff_t, ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::sqrt, ::floor, ::ceil, ::trunc, ::rint, ::round,
    ::copysign, ::isnan, ::isinf, ::isfinite, ::signbit, ::exp, ::expm1, ::exp2, ::log, ::log1p, ::log2, ::log10, ::pow,
    ::sin, ::cos, ::tan, ::tanh;
}
