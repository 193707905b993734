// The packed, integer and conversion intrinsics, and 128-bit arithmetic.
#include "../support.h"

#define KEEP(value) *out++ = (value);
#define BOTH(name, ...) KEEP(__##name##2(__VA_ARGS__)) KEEP(__##name##4(__VA_ARGS__))

__global__ void apply(const unsigned *in, unsigned long long *out) {
    unsigned a = in[threadIdx.x] * 2654435761u, b = threadIdx.x % 3 ? in[threadIdx.x + 64] * 40503u : a ^ 0xff00;
    out += 128 * threadIdx.x;
    BOTH(vabsdiffs, a, b) BOTH(vabsdiffu, a, b) BOTH(vadd, a, b) BOTH(vaddss, a, b) BOTH(vaddus, a, b)
    BOTH(vavgs, a, b) BOTH(vavgu, a, b) BOTH(vcmpeq, a, b) BOTH(vcmpges, a, b) BOTH(vcmpgeu, a, b)
    BOTH(vcmpgts, a, b) BOTH(vcmpgtu, a, b) BOTH(vcmples, a, b) BOTH(vcmpleu, a, b) BOTH(vcmplts, a, b)
    BOTH(vcmpltu, a, b) BOTH(vcmpne, a, b) BOTH(vhaddu, a, b) BOTH(vmaxs, a, b) BOTH(vmaxu, a, b) BOTH(vmins, a, b)
    BOTH(vminu, a, b) BOTH(vsads, a, b) BOTH(vsadu, a, b) BOTH(vseteq, a, b) BOTH(vsetges, a, b) BOTH(vsetgeu, a, b)
    BOTH(vsetgts, a, b) BOTH(vsetgtu, a, b) BOTH(vsetles, a, b) BOTH(vsetleu, a, b) BOTH(vsetlts, a, b)
    BOTH(vsetltu, a, b) BOTH(vsetne, a, b) BOTH(vsub, a, b) BOTH(vsubss, a, b) BOTH(vsubus, a, b) BOTH(vabs, a)
    BOTH(vabsss, a) BOTH(vneg, a) BOTH(vnegss, a)
    KEEP(__hadd(int(a), int(b))) KEEP(__rhadd(a, b)) KEEP(__uhadd(a, b)) KEEP(__mul24(a, b)) KEEP(__usad(a, b, 3))
    KEEP(__byte_perm(a, b, b >> 3)) KEEP(__funnelshift_lc(a, b, b % 40)) KEEP(__fns(a, 3, 2)) KEEP(__dp4a(a, b, 1u))
    KEEP(__vimax3_s32(a, b, 7)) KEEP(__viaddmax_s16x2_relu(a, b, 9)) KEEP(__vimin3_u16x2(a, b, a + b))
    unsigned long long wide = (unsigned long long)a << 32 | b;
    KEEP(__umul64hi(wide, ~wide)) KEEP(__ffsll(wide << 9)) KEEP(__clzll(wide >> a % 64)) KEEP(__brevll(wide))
    KEEP(__float_as_uint(__ull2float_ru(wide))) KEEP(__double2hiint(__ll2double_rd(wide))) KEEP(__float2ll_rd(a * -.3f))
    unsigned __int128 huge = (unsigned __int128)wide * wide + a;
    KEEP(huge % (wide | 1)) KEEP(huge / 1000003 >> 40) KEEP((__int128)huge >> b % 128) KEEP(double(huge) / 1e22)
}

int main() {
    auto *out = zeroed<unsigned long long>(64 * 128);
    apply<<<1, 64>>>(upload(random_values<unsigned>(128, 1 << 24)), out);
    for (int part = 0; part < 4; part++) show("results", out + part * 2048, 2048);
}
