// A shared library in place of cudart. It sends each call to warplings as a name and raw words, and does what
// warplings asks until the answer comes. `process.rs` is the other end. The calls here are those that need C++ to lay
// out their arguments; every other one gets a generated stub that goes straight to `warplings_stub`.

#undef _FORTIFY_SOURCE
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>
#include <unwind.h>

using Word = uint64_t;

#include "blocks.inc"

namespace {

constexpr int INTEGERS = 24, WORDS = INTEGERS + 4;

constexpr int FRAMES = 48;

struct Stack {
    Word returns[FRAMES], pointers[FRAMES];
};

struct Call {
    char name[96];
    Word thread;
    Word words[WORDS];
    Stack stack;
};

enum class Order : Word { Return, Map, Unmap, Protect, Print, CallBack, Quit, Repeat };

struct Reply {
    Order order;
    Word words[4];
};

struct Configuration {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
    Stack stack;
};

pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
int channel = -1, arena = -1;
Word device_start, device_end;
// All registered memory that has ever been watched lies between these.
Word registered_start = UINT64_MAX, registered_end;
// warplings writes error strings into the first, and what kernels print into the second.
char strings[1 << 15], printed[1 << 16];
// A launch's arguments may themselves launch kernels, so configurations nest.
thread_local Configuration configurations[16];
thread_local int depth;

Stack here() {
    struct Walk {
        Stack stack;
        int count;
    } walk = {};
    const auto visit = [](_Unwind_Context* frame, void* raw) {
        auto& [stack, count] = *static_cast<Walk*>(raw);
        // Where a signal struck, the address is that of the instruction itself. One more makes it like the others.
        int is_exact;
        const Word address = _Unwind_GetIPInfo(frame, &is_exact);
        stack.returns[count] = address + is_exact, stack.pointers[count] = _Unwind_GetCFA(frame);
        return ++count < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &walk);
    return walk.stack;
}

Word obey(const Reply& reply) {
    const Word* w = reply.words;
    void* address = reinterpret_cast<void*>(w[0]);
    switch (reply.order) {
        case Order::Map:
            return mmap(address, w[1], PROT_READ | PROT_WRITE, MAP_SHARED, arena, w[0]) == address;
        case Order::Unmap:
            fallocate(arena, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, w[0], w[1]);
            return munmap(address, w[1]) == 0;
        case Order::Protect: {
            if (w[0] < device_start || w[0] >= device_end) {
                if (w[0] < registered_start) registered_start = w[0];
                if (w[0] + w[1] > registered_end) registered_end = w[0] + w[1];
            }
            const int rights[] = {PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
            return mprotect(address, w[1], rights[w[2]]) == 0;
        }
        case Order::Print:
            return fwrite(printed, 1, w[0], stdout) == w[0];
        case Order::CallBack:
            reinterpret_cast<void (*)(Word, Word, Word)>(address)(w[1], w[2], w[3]);
            return 1;
        default:
            // A thread that has crashed may hold the lock.
            if (ftrylockfile(stdout) == 0) fflush(stdout);
            _exit(1);
    }
}

void transmit(const char* name, const Word* words, const Stack& stack) {
    Call call = {{}, Word(syscall(SYS_gettid)), {}, stack};
    strncpy(call.name, name, sizeof call.name - 1);
    memcpy(call.words, words, sizeof call.words);
    while (send(channel, &call, sizeof call, MSG_NOSIGNAL) < 0 && errno == EINTR) {}
}

Word exchange(const char* name, const Word* words, const Stack& stack) {
    if (channel < 0) return cudaErrorInitializationError;
    const int saved = errno;
    pthread_mutex_lock(&turn);
    transmit(name, words, stack);
    Reply reply;
    for (;;) {
        const ssize_t received = recv(channel, &reply, sizeof reply, MSG_WAITALL);
        if (received < 0 && errno == EINTR) continue;
        if (received != sizeof reply) _exit(1);
        if (reply.order == Order::Return) break;
        if (reply.order == Order::Repeat) {
            pthread_mutex_unlock(&turn);
            usleep(2000);
            pthread_mutex_lock(&turn);
            transmit(name, words, stack);
            continue;
        }
        const Word done[WORDS] = {obey(reply)};
        transmit("done", done, {});
    }
    pthread_mutex_unlock(&turn);
    errno = saved;
    return reply.words[0];
}

// Lets queued work go on while the program waits for it by other means than a CUDA call.
void* tick(void*) {
    for (const Word none[WORDS] = {};;) {
        usleep(250000);
        exchange("tick", none, {});
    }
}

template <class... Arguments>
cudaError_t forward(const char* name, const Stack& stack, Arguments... arguments) {
    const Word words[WORDS] = {Word(arguments)...};
    return cudaError_t(exchange(name, words, stack));
}

}  // namespace

#include "watching.inc"

namespace {

#define TEXT(words) #words
#define TEXT_OF(macro) TEXT(macro)

bool connect_to_warplings() {
    const char *session = getenv("WARPLINGS_SESSION"), *addresses = getenv("WARPLINGS_ADDRESSES");
    if (!session || !addresses || sscanf(addresses, "%lu %lu", &device_start, &device_end) != 2) return false;
    sockaddr_un address = {AF_UNIX, {}};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", session, TEXT_OF(RUNTIME_VERSION));
    channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return connect(channel, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

// Before the program's own constructors, which register its kernels and may crash.
__attribute__((constructor(101))) void start() {
    if (!connect_to_warplings()) {
        fprintf(stderr,
                "error: this program was built for the warplings simulator, so start it with `warplings exec -- %s`\n"
                "if you did, then another version of warplings built it: delete what was built, and build again\n",
                program_invocation_name);
        _exit(3);
    }
    pthread_atfork(nullptr, nullptr, [] { close(channel), channel = -1; });
    arena = memfd_create("warplings", MFD_CLOEXEC);
    const Word words[WORDS] = {Word(arena), Word(strings), sizeof strings, Word(printed), sizeof printed, Word(blocks),
                               Word(getpid())};
    exchange("hello", words, here());

    catch_signals();
    sigset_t others, before;
    sigfillset(&others);
    for (int fault : FAULTS) sigdelset(&others, fault);
    sigdelset(&others, SIGTRAP);

    pthread_t ticker;
    pthread_sigmask(SIG_SETMASK, &others, &before);
    pthread_create(&ticker, nullptr, tick, nullptr);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

cudaError_t launch(const char* name, const void* kernel, void** arguments, const Configuration& c) {
    return forward(name, c.stack, kernel, arguments, &c.grid, &c.block, c.shared, c.stream);
}

}  // namespace

extern "C" {

// Integers and pointers all travel as words, and reading more of them than the caller passed is harmless.
#define SIX(Type, x) Type x##0, Type x##1, Type x##2, Type x##3, Type x##4, Type x##5
__attribute__((visibility("hidden"))) Word warplings_stub(SIX(Word, a), SIX(Word, b), SIX(Word, c), SIX(Word, d),
                                                          SIX(double, f), double, double name) {
    const double floats[] = {f0, f1, f2, f3};
    Word words[WORDS] = {SIX(, a), SIX(, b), SIX(, c), SIX(, d)};
    memcpy(words + INTEGERS, floats, sizeof floats);
    const char* text;
    memcpy(&text, &name, sizeof text);
    return exchange(text, words, here());
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    if (depth == sizeof configurations / sizeof *configurations) return cudaErrorInvalidConfiguration;
    configurations[depth++] = {grid, block, shared, stream, here()};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, cudaStream_t* stream) {
    if (depth == 0) return cudaErrorMissingConfiguration;
    const Configuration& c = configurations[--depth];
    *grid = c.grid, *block = c.block, *shared = c.shared, *stream = c.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* kernel) { return *handle = kernel, cudaSuccess; }

// The stack from the push is the one that holds the line of the `<<<…>>>`.
#define LAUNCH(name, stack)                                                                                     \
    cudaError_t name(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t s) { \
        return launch(#name, kernel, arguments, {grid, block, shared, s, stack});                               \
    }
LAUNCH(__cudaLaunchKernel, configurations[depth].stack)
LAUNCH(__cudaLaunchKernel_ptsz, configurations[depth].stack)
LAUNCH(cudaLaunchKernel, here())
LAUNCH(cudaLaunchKernel_ptsz, here())
LAUNCH(cudaLaunchCooperativeKernel, here())
LAUNCH(cudaLaunchCooperativeKernel_ptsz, here())

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* c, const void* kernel, void** arguments) {
    const char* name = "cudaLaunchKernel";
    for (const cudaLaunchAttribute* a = c->attrs; a != c->attrs + c->numAttrs; a++) {
        if (a->id == cudaLaunchAttributeCooperative && a->val.cooperative) name = "cudaLaunchCooperativeKernel";
        if (a->id == cudaLaunchAttributeClusterDimension) return forward("cudaLaunchAttributeClusterDimension", here());
    }
    return launch(name, kernel, arguments, {c->gridDim, c->blockDim, c->dynamicSmemBytes, c->stream, here()});
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* out, cudaExtent e) { return forward(__func__, here(), out, &e); }

cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent e) { return forward(__func__, here(), &to, byte, &e); }

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent e, cudaStream_t stream) {
    return forward(__func__, here(), &to, byte, &e, stream);
}

// The layout of this struct changes between versions of CUDA, and the numbers of the attributes do not.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* out, int device) {
    cudaDeviceProp p = {};
    if (cudaError_t code = forward(__func__, here(), out, device, p.name, &p.totalGlobalMem)) return code;
#define FIELD(field, attribute) \
    if (int value; !forward("cudaDeviceGetAttribute", {}, &value, cudaDevAttr##attribute, device)) p.field = value;
#include "properties.inc"
    *out = p;
    return cudaSuccess;
}
}
