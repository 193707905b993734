// What CUDA has and these headers lack. A kernel that uses one gets no verdict, and not the blame for a compile error.

#define MISSING(name) __device__ __attribute__((unavailable("not in the page"))) int name(...);
#define BOTH(name) MISSING(name) MISSING(name##f)
BOTH(acos) BOTH(acosh) BOTH(asin) BOTH(asinh) BOTH(atan) BOTH(atan2) BOTH(atanh) BOTH(cbrt) BOTH(cosh) BOTH(cospi)
BOTH(erf) BOTH(erfc) BOTH(erfcinv) BOTH(erfcx) BOTH(erfinv) BOTH(exp10) BOTH(fdim) BOTH(fmod) BOTH(frexp) BOTH(ilogb)
BOTH(ldexp) BOTH(lgamma) BOTH(logb) BOTH(modf) BOTH(nan) BOTH(nextafter) BOTH(norm) BOTH(norm4d) BOTH(normcdf)
BOTH(normcdfinv) BOTH(rcbrt) BOTH(remainder) BOTH(remquo) BOTH(rhypot) BOTH(rnorm) BOTH(rnorm3d) BOTH(rnorm4d)
BOTH(scalbn) BOTH(sincos) BOTH(sincospi) BOTH(sinh) BOTH(sinpi) BOTH(tgamma)
MISSING(hypot) MISSING(norm3d) MISSING(lrint) MISSING(lround) MISSING(llmin) MISSING(llmax) MISSING(ullmin)
MISSING(ullmax) MISSING(__exp10f) MISSING(__log10f) MISSING(__sincosf) MISSING(__tanf) MISSING(__frsqrt_rn)
MISSING(__dp2a_lo) MISSING(__dp2a_hi) MISSING(__dp4a) MISSING(__fns) MISSING(__hadd) MISSING(__rhadd) MISSING(__uhadd)
MISSING(__urhadd) MISSING(__sad) MISSING(__usad) MISSING(__double2hiint) MISSING(__double2loint)
MISSING(__hiloint2double) MISSING(__ddiv_rn) MISSING(__dsub_rn) MISSING(__dsqrt_rn) MISSING(__drcp_rn)
MISSING(__fma_rn) MISSING(__int2double_rn) MISSING(__ll2double_rn) MISSING(__ull2float_rn) MISSING(__stcg)
MISSING(__stcs) MISSING(__stwb) MISSING(__stwt) MISSING(__isGlobal) MISSING(__isShared) MISSING(__isLocal)
MISSING(__isConstant) MISSING(__cvta_generic_to_global) MISSING(__vadd2) MISSING(__vadd4) MISSING(__vsub2)
MISSING(__vsub4) MISSING(__vmaxu4) MISSING(__vminu4)
#undef BOTH
#undef MISSING
