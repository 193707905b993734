#include <cstdint>
struct Fields { unsigned low : 3; int middle : 11; unsigned high : 17; };

TEST {
    START
    int i = a, j = b | 1;
    signed char small = a, other = b | 1;
    unsigned short half = c;
    long long wide = (long long)i * j;
    uint64_t big = uint64_t(a) << 32 | b;
    WHOLE(a + b); WHOLE(a * b); WHOLE(a / (b >> 20 | 1)); WHOLE(a % 77); WHOLE(i / (j >> 12 | 1)); WHOLE(i % 1000);
    WHOLE(i >> (c & 31)); WHOLE(a >> (c & 31)); WHOLE(a << (c & 31)); WHOLE(a << 5 | a >> 27); WHOLE(a << (c & 31) | a >> (-c & 31));
    WHOLE(small / other); WHOLE(small >> 2); WHOLE(small < other); WHOLE((unsigned char)small < (unsigned char)other);
    WHOLE((short)(half * 7)); WHOLE((unsigned short)(half << 8 | half >> 8)); WHOLE(small < 0 ? -small : small);
    WHOLE(wide >> 29); WHOLE(wide / 12345); WHOLE(big % 1000003); WHOLE(big >> (c & 63)); WHOLE(wide < (long long)big);
    WHOLE(min(i, j)); WHOLE(max(a, b)); WHOLE(min(i, b)); WHOLE(abs(i >> 1)); WHOLE(a > b ? a - b : 0); WHOLE(a + b < a ? ~0u : a + b);
    WHOLE((i > j) - (i < j)); WHOLE(a < b ? -1 : a > b); WHOLE(max(-128, min(127, small + other)));
    WHOLE(a >> 24 | (a >> 8 & 0xff00) | (a << 8 & 0xff0000) | a << 24);
    WHOLE(__popc(a)); WHOLE(__popcll(big)); WHOLE(__clz(a >> (c & 31) >> 1)); WHOLE(__clzll(big >> (c & 63)));
    WHOLE(__ffs(a << (c & 31) << 1)); WHOLE(__ffsll(big << (c & 63))); WHOLE(__brev(a)); WHOLE(__umulhi(a, b));
    WHOLE(__byte_perm(a, b, c & 0x7777)); WHOLE(__funnelshift_r(a, b, c));
    WHOLE((a & 1) != 0 ? b > c : a < c); WHOLE((a > b) != (b > c)); WHOLE(a > b && b > c || a & 4);
    Fields fields = {a & 7, (int)b >> 21, c >> 15};
    fields.middle /= 3;
    WHOLE(fields.low + fields.middle + fields.high);
    unsigned sum = 0;
    for (unsigned k = 0; k < a % 50; k++) sum += k * k;
    WHOLE(sum);
    asm("{ .reg .b32 twice; add.u32 twice, %1, %1; xor.b32 %0, %0, twice; }" : "+r"(sum) : "r"(b));
    WHOLE(sum);
}
