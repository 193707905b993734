// Signals: reports a crash, and lets an access to a page that warplings is watching through.

namespace {

constexpr int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

template <class Function>
Function* in_libc(Function*, const char* name) { return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name)); }
#define REAL(name) ([] { static const auto real = in_libc(name, #name); return real; }())

// What the program has asked to be done on a segmentation fault. Our handler stays, and passes real ones on.
struct sigaction programs_action;
__attribute__((tls_model("initial-exec"))) thread_local bool in_handler, stepping;

#if defined(__x86_64__)
bool is_write(const ucontext_t* context) { return context->uc_mcontext.gregs[REG_ERR] & 2; }

// With the trap flag set, the processor raises SIGTRAP after the next instruction.
void set_stepping(ucontext_t* context, bool on) {
    greg_t& flags = context->uc_mcontext.gregs[REG_EFL];
    flags = (stepping = on) ? flags | 0x100 : flags & ~0x100;
}
#else
// AArch64 gives the cause of a fault among the records that follow the registers, and cannot step by itself: there,
// a page stays open after its first access.
bool is_write(const ucontext_t* context) {
    auto record = reinterpret_cast<const _aarch64_ctx*>(context->uc_mcontext.__reserved);
    while (record->magic && record->magic != ESR_MAGIC) {
        record = reinterpret_cast<const _aarch64_ctx*>(reinterpret_cast<const char*>(record) + record->size);
    }
    return record->magic && reinterpret_cast<const esr_context*>(record)->esr & 1 << 6;
}

void set_stepping(ucontext_t*, bool) {}
#endif

void die_of(int number) {
    if (ftrylockfile(stdout) == 0) fflush(stdout);
    struct sigaction standard = {};
    REAL(sigaction)(number, &standard, nullptr);
    raise(number);
}

void on_step(int number, siginfo_t*, void* context) {
    if (!stepping) return die_of(number);
    set_stepping(static_cast<ucontext_t*>(context), false);
    forward("stepped", {});
}

void on_fault(int number, siginfo_t* info, void* raw) {
    const auto context = static_cast<ucontext_t*>(raw);
    const Word address = info->si_code > 0 ? Word(info->si_addr) : 0;
    // Walking the stack may read the heap, beside registered memory.
    const bool nested = in_handler;
    in_handler = true;
    const Stack stack = nested ? Stack{} : here();
    in_handler = nested;
    if (forward("fault", stack, number, address, is_write(context)) == 1) return set_stepping(context, true);
    if (number != SIGSEGV || programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN) {
        return die_of(number);
    }
    const auto handler = programs_action.sa_sigaction;
    if (programs_action.sa_flags & SA_RESETHAND) programs_action = {};
    handler(number, info, raw);
}

void catch_signals() {
    static char spare_stack[1 << 17];
    const stack_t spare = {spare_stack, 0, sizeof spare_stack};
    sigaltstack(&spare, nullptr);
    struct sigaction action = {};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    action.sa_sigaction = on_fault;
    for (int fault : FAULTS) REAL(sigaction)(fault, &action, nullptr);
    action.sa_sigaction = on_step;
    REAL(sigaction)(SIGTRAP, &action, nullptr);
}

// A system call fails on a watched page, where an ordinary access would be let through. So while one of these lives,
// the pages of its buffers are open.
class Exposure {
    bool open = false;

  public:
    void add(const void* buffer, size_t bytes, bool written) {
        const Word start = Word(buffer), end = start + bytes;
        const bool shared = start >= device_start && start < device_end;
        if (bytes == 0 || !(shared || (start < registered_end && end > registered_start))) return;
        open = true;
        forward("expose", here(), start, bytes, written);
    }

    ~Exposure() {
        if (open) forward("stepped", {});
    }
};

}  // namespace

extern "C" {

int sigaction(int number, const struct sigaction* action, struct sigaction* before) noexcept {
    if (number != SIGSEGV) return REAL(sigaction)(number, action, before);
    const struct sigaction old = programs_action;
    if (action) programs_action = *action;
    if (before) *before = old;
    return 0;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
    if (number != SIGSEGV) return REAL(signal)(number, handler);
    const sighandler_t old = programs_action.sa_handler;
    programs_action = {};
    programs_action.sa_handler = handler;
    return old;
}

#define EXPOSING(Result, name, parameters, arguments, bytes, written) \
    Result name parameters {                                          \
        Exposure exposure;                                            \
        exposure.add(buffer, bytes, written);                         \
        return REAL(name) arguments;                                  \
    }
EXPOSING(ssize_t, read, (int file, void* buffer, size_t n), (file, buffer, n), n, true)
EXPOSING(ssize_t, write, (int file, const void* buffer, size_t n), (file, buffer, n), n, false)
EXPOSING(ssize_t, pread, (int file, void* buffer, size_t n, off_t at), (file, buffer, n, at), n, true)
EXPOSING(ssize_t, pwrite, (int file, const void* buffer, size_t n, off_t at), (file, buffer, n, at), n, false)
EXPOSING(size_t, fread, (void* buffer, size_t size, size_t n, FILE* file), (buffer, size, n, file), size * n, true)
EXPOSING(size_t, fwrite, (const void* buffer, size_t size, size_t n, FILE* file), (buffer, size, n, file), size * n, false)

// An `ofstream` writes a large buffer so.
ssize_t writev(int file, const iovec* buffers, int count) {
    Exposure exposure;
    for (int i = 0; i < count; i++) exposure.add(buffers[i].iov_base, buffers[i].iov_len, false);
    return REAL(writev)(file, buffers, count);
}
}
