// Atomics, and loads with a hint for the cache.
//
// They are inline PTX, because clang's own atomics also order memory, which CUDA's do not: they would hide a missing
// fence. Our lowering writes `%sN` as the state space of the pointer N, and `%aN` as its address within that space.

#define WARPLINGS_ATOMIC(T, name, opcode, constraint)                                                       \
    WARPLINGS_INLINE T name(T* at, T value) {                                                               \
        T old;                                                                                              \
        asm volatile("atom%s1" opcode " %0, %a1, %2;" : "=" constraint(old) : "l"(at), constraint(value) : "memory"); \
        return old;                                                                                         \
    }
#define WARPLINGS_SWAP(T, name, opcode, constraint)                                                         \
    WARPLINGS_INLINE T name(T* at, T expected, T value) {                                                   \
        T old;                                                                                              \
        asm volatile("atom%s1" opcode " %0, %a1, %2, %3;"                                                   \
                     : "=" constraint(old) : "l"(at), constraint(expected), constraint(value) : "memory");  \
        return old;                                                                                         \
    }
#define WARPLINGS_WHOLE_ATOMICS(T, suffix, scope, sign, bits, constraint)           \
    WARPLINGS_ATOMIC(T, atomicMin##suffix, scope ".min." sign bits, constraint)     \
    WARPLINGS_ATOMIC(T, atomicMax##suffix, scope ".max." sign bits, constraint)     \
    WARPLINGS_ATOMIC(T, atomicAnd##suffix, scope ".and.b" bits, constraint)         \
    WARPLINGS_ATOMIC(T, atomicOr##suffix, scope ".or.b" bits, constraint)           \
    WARPLINGS_ATOMIC(T, atomicXor##suffix, scope ".xor.b" bits, constraint)
#define WARPLINGS_COUNTER_ATOMICS(T, suffix, scope, sign, bits, constraint)         \
    WARPLINGS_WHOLE_ATOMICS(T, suffix, scope, sign, bits, constraint)               \
    WARPLINGS_ATOMIC(T, atomicAdd##suffix, scope ".add.u" bits, constraint)         \
    WARPLINGS_ATOMIC(T, atomicExch##suffix, scope ".exch.b" bits, constraint)       \
    WARPLINGS_SWAP(T, atomicCAS##suffix, scope ".cas.b" bits, constraint)
#define WARPLINGS_ATOMICS(suffix, scope)                                            \
    WARPLINGS_COUNTER_ATOMICS(int, suffix, scope, "s", "32", "r")                   \
    WARPLINGS_COUNTER_ATOMICS(unsigned, suffix, scope, "u", "32", "r")              \
    WARPLINGS_COUNTER_ATOMICS(unsigned long long, suffix, scope, "u", "64", "l")    \
    WARPLINGS_WHOLE_ATOMICS(long long, suffix, scope, "s", "64", "l")               \
    WARPLINGS_ATOMIC(float, atomicAdd##suffix, scope ".add.f32", "f")               \
    WARPLINGS_ATOMIC(double, atomicAdd##suffix, scope ".add.f64", "d")              \
    WARPLINGS_ATOMIC(float, atomicExch##suffix, scope ".exch.b32", "f")             \
    WARPLINGS_ATOMIC(unsigned, atomicInc##suffix, scope ".inc.u32", "r")            \
    WARPLINGS_ATOMIC(unsigned, atomicDec##suffix, scope ".dec.u32", "r")            \
    WARPLINGS_INLINE int atomicSub##suffix(int* at, int value) { return atomicAdd##suffix(at, -(unsigned)value); } \
    WARPLINGS_INLINE unsigned atomicSub##suffix(unsigned* at, unsigned value) { return atomicAdd##suffix(at, -value); }

WARPLINGS_ATOMICS(, "")
WARPLINGS_ATOMICS(_block, ".cta")
WARPLINGS_ATOMICS(_system, ".sys")
WARPLINGS_SWAP(unsigned short, atomicCAS, ".cas.b16", "h")

#define WARPLINGS_CACHED_LOAD(name, hint)                                                                   \
    template <class T> WARPLINGS_INLINE T name(const T* at) {                                               \
        unsigned words[4];                                                                                  \
        if constexpr (sizeof(T) == 1) asm volatile("ld.global." hint ".u8 %0, [%1];" : "=r"(words[0]) : "l"(at));  \
        if constexpr (sizeof(T) == 2) asm volatile("ld.global." hint ".u16 %0, [%1];" : "=r"(words[0]) : "l"(at)); \
        if constexpr (sizeof(T) == 4) asm volatile("ld.global." hint ".u32 %0, [%1];" : "=r"(words[0]) : "l"(at)); \
        if constexpr (sizeof(T) == 8)                                                                       \
            asm volatile("ld.global." hint ".v2.u32 {%0, %1}, [%2];" : "=r"(words[0]), "=r"(words[1]) : "l"(at));  \
        if constexpr (sizeof(T) == 16)                                                                      \
            asm volatile("ld.global." hint ".v4.u32 {%0, %1, %2, %3}, [%4];"                               \
                          : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : "l"(at));      \
        static_assert(16 % sizeof(T) == 0, "CUDA has no such load for this type");                          \
        T value;                                                                                            \
        __builtin_memcpy(&value, words, sizeof(T));                                                         \
        return value;                                                                                       \
    }
WARPLINGS_CACHED_LOAD(__ldg, "nc")
WARPLINGS_CACHED_LOAD(__ldca, "ca")
WARPLINGS_CACHED_LOAD(__ldcg, "cg")
WARPLINGS_CACHED_LOAD(__ldcs, "cs")
WARPLINGS_CACHED_LOAD(__ldlu, "lu")
WARPLINGS_CACHED_LOAD(__ldcv, "cv")

WARPLINGS_INLINE size_t __cvta_generic_to_shared(const void* pointer) {
    size_t address;
    asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(pointer));
    return address;
}
