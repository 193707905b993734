// What each atomic does, as a plain read and a plain write. This goes in front of a mutant that has lost an atomic.
#define PLAIN(Name, result)                                            \
    template <typename T, typename V>                                  \
    __device__ T plain##Name(T* address, V operand) {                  \
        T old = *address, value = operand;                             \
        *address = result;                                             \
        return old;                                                    \
    }
PLAIN(Add, old + value)
PLAIN(Sub, old - value)
PLAIN(Exch, value)
PLAIN(Min, value < old ? value : old)
PLAIN(Max, value > old ? value : old)
PLAIN(Inc, old >= value ? 0 : old + 1)
PLAIN(Dec, old == 0 || old > value ? value : old - 1)
PLAIN(And, old & value)
PLAIN(Or, old | value)
PLAIN(Xor, old ^ value)
#undef PLAIN

template <typename T, typename C, typename V>
__device__ T plainCAS(T* address, C expected, V value) {
    T old = *address;
    if (old == T(expected)) *address = value;
    return old;
}
#line 1
