/* Defines a CUDA call that the runtime does not, whatever its parameters: integers and pointers all travel as words,
   and reading more of them than the caller passed is harmless. */
typedef unsigned long Word;
Word warplings_call(const char* name, const Word* words);

#define STUB(name)                                                                                        \
    __attribute__((weak)) Word name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i) { \
        const Word words[12] = {a, b, c, d, e, f, g, h, i};                                               \
        return warplings_call(#name, words);                                                              \
    }
