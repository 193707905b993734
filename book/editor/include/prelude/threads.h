// A thread's position, and the calls at which threads meet.

#define WARPLINGS_AXIS(special, axis)                       \
    __declspec(property(get = read_##axis)) unsigned axis;  \
    static WARPLINGS_INLINE unsigned read_##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); }
#define WARPLINGS_POSITION(name, special)                                                 \
    struct name##_t {                                                                     \
        WARPLINGS_AXIS(special, x) WARPLINGS_AXIS(special, y) WARPLINGS_AXIS(special, z)  \
        WARPLINGS_INLINE operator uint3() const { return {x, y, z}; }                     \
        WARPLINGS_INLINE operator dim3() const { return {x, y, z}; }                      \
    };                                                                                    \
    extern const __device__ name##_t name;

WARPLINGS_POSITION(threadIdx, tid)
WARPLINGS_POSITION(blockIdx, ctaid)
WARPLINGS_POSITION(blockDim, ntid)
WARPLINGS_POSITION(gridDim, nctaid)
__device__ const int warpSize = 32;

// clang knows `__syncthreads` itself.
WARPLINGS_INLINE void __syncwarp(unsigned mask = ~0u) { asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory"); }
WARPLINGS_INLINE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
WARPLINGS_INLINE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
WARPLINGS_INLINE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }
WARPLINGS_INLINE void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" ::"r"(time)); }
WARPLINGS_INLINE void __trap() { __builtin_trap(); }

#define WARPLINGS_READ(T, name, code, constraint) \
    WARPLINGS_INLINE T name() { T value; asm volatile(code : constraint(value)); return value; }
WARPLINGS_READ(unsigned, __activemask, "activemask.b32 %0;", "=r")
WARPLINGS_READ(long long, clock64, "mov.u64 %0, %%clock64;", "=l")
WARPLINGS_READ(long, clock, "mov.u64 %0, %%clock64;", "=l")

// Each runs `code` with the predicate `p` set from `vote`. One that answers in `p` ends with WARPLINGS_ANSWER.
#define WARPLINGS_VOTE(code, mask)                                                                   \
    unsigned result;                                                                                 \
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; " code " }" : "=r"(result) : "r"(vote), "r"(mask) : "memory"); \
    return result;
#define WARPLINGS_ANSWER " selp.u32 %0, 1, 0, p;"
WARPLINGS_INLINE int __syncthreads_count(int vote) { WARPLINGS_VOTE("bar.red.popc.u32 %0, 0, p;", 0) }
WARPLINGS_INLINE int __syncthreads_and(int vote) { WARPLINGS_VOTE("bar.red.and.pred p, 0, p;" WARPLINGS_ANSWER, 0) }
WARPLINGS_INLINE int __syncthreads_or(int vote) { WARPLINGS_VOTE("bar.red.or.pred p, 0, p;" WARPLINGS_ANSWER, 0) }
WARPLINGS_INLINE unsigned __ballot_sync(unsigned mask, int vote) { WARPLINGS_VOTE("vote.sync.ballot.b32 %0, p, %2;", mask) }
WARPLINGS_INLINE int __all_sync(unsigned mask, int vote) { WARPLINGS_VOTE("vote.sync.all.pred p, p, %2;" WARPLINGS_ANSWER, mask) }
WARPLINGS_INLINE int __any_sync(unsigned mask, int vote) { WARPLINGS_VOTE("vote.sync.any.pred p, p, %2;" WARPLINGS_ANSWER, mask) }
WARPLINGS_INLINE int __uni_sync(unsigned mask, int vote) { WARPLINGS_VOTE("vote.sync.uni.pred p, p, %2;" WARPLINGS_ANSWER, mask) }

// The fourth operand packs the width of a group of lanes with the last lane, or for `up` the first, that may be read.
#define WARPLINGS_SHUFFLE(T, name, Lane, mode, edge)                                          \
    WARPLINGS_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) {              \
        unsigned words[sizeof(T) / 4];                                                        \
        __builtin_memcpy(words, &value, sizeof(T));                                           \
        _Pragma("unroll") for (unsigned& word : words)                                        \
            asm volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;"                         \
                         : "=r"(word) : "r"(word), "r"(lane), "r"((32 - width) << 8 | edge), "r"(mask)); \
        return __builtin_bit_cast(T, words);                                                  \
    }
#define WARPLINGS_EXCHANGES(T, bits, constraint)                                              \
    WARPLINGS_SHUFFLE(T, __shfl_sync, int, "idx", 31)                                         \
    WARPLINGS_SHUFFLE(T, __shfl_up_sync, unsigned, "up", 0)                                   \
    WARPLINGS_SHUFFLE(T, __shfl_down_sync, unsigned, "down", 31)                              \
    WARPLINGS_SHUFFLE(T, __shfl_xor_sync, int, "bfly", 31)                                    \
    WARPLINGS_INLINE unsigned __match_any_sync(unsigned mask, T value) {                      \
        unsigned same;                                                                        \
        asm volatile("match.any.sync.b" #bits " %0, %1, %2;" : "=r"(same) : constraint(value), "r"(mask)); \
        return same;                                                                          \
    }                                                                                         \
    WARPLINGS_INLINE unsigned __match_all_sync(unsigned mask, T value, int* all) {            \
        unsigned same;                                                                        \
        asm volatile("match.all.sync.b" #bits " %0, %1, %2;" : "=r"(same) : constraint(value), "r"(mask)); \
        *all = same != 0;                                                                     \
        return same;                                                                          \
    }
WARPLINGS_EXCHANGES(int, 32, "r")
WARPLINGS_EXCHANGES(unsigned, 32, "r")
WARPLINGS_EXCHANGES(float, 32, "f")
WARPLINGS_EXCHANGES(long, 64, "l")
WARPLINGS_EXCHANGES(unsigned long, 64, "l")
WARPLINGS_EXCHANGES(long long, 64, "l")
WARPLINGS_EXCHANGES(unsigned long long, 64, "l")
WARPLINGS_EXCHANGES(double, 64, "d")

#define WARPLINGS_REDUCE(T, name, type)                                                       \
    WARPLINGS_INLINE T __reduce_##name##_sync(unsigned mask, T value) {                       \
        asm volatile("redux.sync." #name type " %0, %1, %2;" : "=r"(value) : "r"(value), "r"(mask)); \
        return value;                                                                         \
    }
WARPLINGS_REDUCE(int, add, ".s32") WARPLINGS_REDUCE(unsigned, add, ".u32") WARPLINGS_REDUCE(unsigned, and, ".b32")
WARPLINGS_REDUCE(int, min, ".s32") WARPLINGS_REDUCE(unsigned, min, ".u32") WARPLINGS_REDUCE(unsigned, or, ".b32")
WARPLINGS_REDUCE(int, max, ".s32") WARPLINGS_REDUCE(unsigned, max, ".u32") WARPLINGS_REDUCE(unsigned, xor, ".b32")
