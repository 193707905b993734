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
// Whether the next launch is that of a `<<<…>>>`, whose configuration is `configurations[depth]`.
thread_local bool is_configured;

void before_call(const char* name, const Word* words);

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
    before_call(name, words);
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
#include "joining.inc"

namespace {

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
    is_configured = true;
    *grid = c.grid, *block = c.block, *shared = c.shared, *stream = c.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* kernel) { return *handle = kernel, cudaSuccess; }

// The stack from the push is the one that holds the line of the `<<<…>>>`.
#define LAUNCH(name)                                                                                              \
    cudaError_t name(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t s) { \
        const Stack stack = is_configured ? configurations[depth].stack : here();                                 \
        is_configured = false;                                                                                    \
        return launch(#name, kernel, arguments, {grid, block, shared, s, stack});                                 \
    }
LAUNCH(__cudaLaunchKernel)
LAUNCH(__cudaLaunchKernel_ptsz)
LAUNCH(cudaLaunchKernel)
LAUNCH(cudaLaunchKernel_ptsz)
LAUNCH(cudaLaunchCooperativeKernel)
LAUNCH(cudaLaunchCooperativeKernel_ptsz)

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

cudaError_t cudaMalloc3DArray(cudaArray_t* out, const cudaChannelFormatDesc* channels, cudaExtent e, unsigned flags) {
    return forward(__func__, here(), out, channels, &e, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* out, const cudaChannelFormatDesc* channels, cudaExtent e,
                                     unsigned levels, unsigned flags) {
    return forward(__func__, here(), out, channels, &e, levels, flags);
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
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
