// Remembers the sizes of the host's heap blocks, so that a copy can be checked against its buffer. A block may be
// forgotten when another takes its slot, but none is remembered once it is freed.

extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);
}

namespace {

// One word a slot, so that threads need no lock: the slot's index gives the address's low bits, the word's upper
// half holds the rest, and its lower half the size. `Process::block_bytes` reads them.
constexpr Word SLOTS = 1 << 16;
Word blocks[SLOTS];

void* remember(void* block, size_t bytes) {
    const Word number = Word(block) / 16;
    Word* slot = &blocks[number % SLOTS];
    if (block && bytes <= UINT32_MAX) __atomic_store_n(slot, number / SLOTS << 32 | bytes, __ATOMIC_RELAXED);
    return block;
}

void* forget(void* block) {
    const Word number = Word(block) / 16;
    Word* slot = &blocks[number % SLOTS];
    if (__atomic_load_n(slot, __ATOMIC_RELAXED) >> 32 == number / SLOTS) __atomic_store_n(slot, 0, __ATOMIC_RELAXED);
    return block;
}

// The C library hands its buffers to the system without our seeing it, which fails on a watched page. So a block of
// such a size shares no page with memory that the program may register.
void* allocate(size_t bytes) {
    if (bytes != 1024 && bytes != 4096 && bytes != BUFSIZ) return __libc_malloc(bytes);
    const size_t page = getpagesize();
    return __libc_memalign(page, (bytes + page - 1) / page * page);
}

}  // namespace

extern "C" {
__attribute__((weak)) void* malloc(size_t bytes) noexcept { return remember(allocate(bytes), bytes); }
__attribute__((weak)) void* calloc(size_t count, size_t size) noexcept {
    return remember(__libc_calloc(count, size), count * size);
}
__attribute__((weak)) void* realloc(void* block, size_t bytes) noexcept {
    return remember(__libc_realloc(forget(block), bytes), bytes);
}
__attribute__((weak)) void free(void* block) noexcept { __libc_free(forget(block)); }
}
