// Nearly every function of the math library, in both precisions, printed to fewer digits than its error bound.
#include <cuComplex.h>

#include <cuda/std/complex>

#include "../support.h"

#define EACH(F)                                                                                                       \
    F(sin(x)) F(cos(x * 1e9f)) F(tan(x)) F(asin(u)) F(acos(u)) F(atan(x)) F(atan2(x, -u)) F(sinh(x)) F(cosh(x))       \
    F(tanh(u)) F(asinh(x)) F(acosh(x + 1)) F(atanh(u)) F(exp(x)) F(exp2(x)) F(exp10(u)) F(expm1(u)) F(log(x))         \
    F(log2(x)) F(log10(x)) F(log1p(u)) F(logb(x)) F(pow(x, u)) F(pow(-x, 3)) F(sqrt(x)) F(rsqrt(x)) F(cbrt(x))        \
    F(rcbrt(x)) F(hypot(x, u)) F(erf(u)) F(erfc(x)) F(erfinv(u)) F(erfcinv(u)) F(erfcx(x)) F(normcdf(u))              \
    F(normcdfinv(u)) F(lgamma(x)) F(tgamma(x)) F(j0(x)) F(j1(x)) F(y0(x)) F(jn(3, x)) F(cyl_bessel_i0(x))             \
    F(sinpi(x)) F(cospi(x)) F(fmod(x * 99, u)) F(remainder(x * 99, u)) F(fdim(x, u)) F(ldexp(x, 7)) F(round(x))       \
    F(llrint(x * 999)) F(nextafter(x, u)) F(ilogb(u)) F(remquo(x, u, &whole) + whole) F(frexp(x, &whole) + whole)     \
    F(modf(x, &part) - part) F((sincos(x, &part, &other), part / other)) F(abs(exp(cuda::std::complex<T>(u, x))))

template <class T> __global__ void evaluate(const T *in, double *out) {
    T x = in[threadIdx.x], u = x / 16, part, other;
    int whole, k = 0;
#define STORE(value) out[3 * k++ + threadIdx.x] = value;
    EACH(STORE)
}

__global__ void quick(float x) {
    printf("%.4f %.4f %.4f %.4f\n", __sinf(x), __expf(x), __logf(x), __powf(x, 2.5f));
    printf("%.4f %.4f %.4f %.4f\n", __fdividef(1, x), __tanf(x), __frsqrt_rn(x), __saturatef(x));
    printf("%.4f %.9f\n", norm3df(x, x, 1), cuCreal(cuCdiv(make_cuDoubleComplex(x, 1), make_cuDoubleComplex(2, x))));
}

int main() {
    double *doubles = unwritten<double>(300), *singles = unwritten<double>(300);
    evaluate<<<1, 3>>>(upload<double>({0.37, 2.9, 11.3}), doubles);
    evaluate<<<1, 3>>>(upload<float>({0.37f, 2.9f, 11.3f}), singles);
#define NAME(value) #value,
    std::vector<const char *> names = {EACH(NAME)};
    auto d = download(doubles, 3 * names.size()), s = download(singles, 3 * names.size());
    for (size_t k = 0; k < d.size(); k += 3)
        printf("%.20s: %.12g %.12g %.12g, %.4g %.4g %.4g\n",
               names[k / 3], d[k], d[k + 1], d[k + 2], s[k], s[k + 1], s[k + 2]);
    quick<<<1, 1>>>(1.3f);
    cudaDeviceSynchronize();
}
