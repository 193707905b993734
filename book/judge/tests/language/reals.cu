#include <cfloat>
#include <cmath>

TEST {
    START
    float x = int(a) / 1e8f, y = b / 4e9f + 0.01f;
    double u = x, v = y;
    float odd[] = {0.0f, -0.0f, INFINITY, -INFINITY, NAN, FLT_MIN / 4, -1.0f, 1.0f};
    float edge = odd[c % 8];
    REAL(x * y); REAL(x / y); REAL(-x); REAL(fabsf(x)); REAL(fminf(x, edge)); REAL(max(x, y)); REAL(sqrtf(y)); REAL(rsqrtf(y));
    REAL(floorf(x)); REAL(ceil(u)); REAL(roundf(x)); REAL(rintf(x)); REAL(copysignf(y, x)); REAL(fmaf(x, y, 1)); REAL(u * v + 3);
    REAL(expf(x)); REAL(expf(5 * x)); REAL(exp2f(x)); REAL(expm1f(y - 0.5f)); REAL(logf(y)); REAL(logf(1e-40f * y)); REAL(log2f(a | 1));
    REAL(log10f(y)); REAL(log1pf(y / 1000)); REAL(powf(x, 2)); REAL(powf(x, -3)); REAL(powf(y, x / 8)); REAL(pow(x, 2)); REAL(tanhf(x / 4));
    REAL(sinf(x)); REAL(cosf(x)); REAL(norm3df(x, y, 2)); REAL(std::exp(u)); REAL(log(v)); REAL(pow(v, u / 8)); REAL(sin(u)); REAL(cos(u));
    REAL(expf(edge)); REAL(logf(edge)); REAL(tanhf(edge)); REAL(powf(edge, 2)); REAL(sqrtf(t)); REAL(__expf(y)); REAL(__saturatef(x));
    REAL(a); REAL((signed char)a); REAL((long long)int(a) * b); REAL(a > b);
    WHOLE(int(x)); WHOLE(unsigned(y * 1000)); WHOLE((short)x); WHOLE((long long)(u * 1e12) >> 20); WHOLE(__float2int_rn(x));
    WHOLE(__float_as_uint(x)); WHOLE(isnan(edge)); WHOLE(isinf(edge)); WHOLE(isfinite(edge)); WHOLE(signbit(x));
    WHOLE(edge < x); WHOLE(!(edge >= x)); WHOLE(edge != 0); WHOLE(edge == 0 || edge == INFINITY); WHOLE(edge != edge || edge == -INFINITY);
    WHOLE(log2f(1 << t % 31) == t % 31);
}
