// Loaded into the compiler's processes while they work on a submission. To the preprocessor, the front end and
// the assembler, a file outside the folders of WARPLINGS_READABLE then does not exist, however its name was put together.

#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

namespace {

bool ends_with(const char* text, const char* end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

// The drivers only pass names along. These are the programs that act on what a source says.
bool reads_source() {
    const char* self = program_invocation_short_name;
    const bool assembles = strcmp(self, "as") == 0 || ends_with(self, "-as");
    return assembles || strncmp(self, "cc1", 3) == 0 || strcmp(self, "cicc") == 0 || strcmp(self, "cudafe++") == 0;
}

bool in_readable_folder(const char* real) {
    for (const char* folder = getenv("WARPLINGS_READABLE"); folder && *folder;) {
        const size_t length = strcspn(folder, "\n");
        if (strncmp(real, folder, length) == 0 && (real[length] == '/' || real[length] == '\0')) return true;
        folder += length + (folder[length] != '\0');
    }
    return false;
}

bool may_read(const char* path) {
    if (!reads_source()) return true;
    char real[PATH_MAX];
    if (realpath(path, real) && (in_readable_folder(real) || ends_with(real, "/libdevice.10.bc"))) {
        // Proof for warplings that this program's files do pass through here.
        if (ends_with(real, ".cu")) mkdir("confined-preprocessor", 0700);
        if (ends_with(real, ".ii")) mkdir("confined-front-end", 0700);
        return true;
    }
    errno = ENOENT;
    return false;
}

int guarded_open(const char* name, const char* path, int flags, va_list rest) {
    const int mode = (flags & O_CREAT) ? va_arg(rest, int) : 0;
    if (!(flags & O_CREAT) && !may_read(path)) return -1;
    return reinterpret_cast<int (*)(const char*, int, ...)>(dlsym(RTLD_NEXT, name))(path, flags, mode);
}

void* guarded_fopen(const char* name, const char* path, const char* mode) {
    if (mode[0] == 'r' && !may_read(path)) return nullptr;
    return reinterpret_cast<void* (*)(const char*, const char*)>(dlsym(RTLD_NEXT, name))(path, mode);
}

}  // namespace

#define GUARD_OPEN(name)                                        \
    extern "C" int name(const char* path, int flags, ...) {     \
        va_list rest;                                           \
        va_start(rest, flags);                                  \
        const int file = guarded_open(#name, path, flags, rest); \
        va_end(rest);                                           \
        return file;                                            \
    }

GUARD_OPEN(open)
GUARD_OPEN(open64)
extern "C" void* fopen(const char* path, const char* mode) { return guarded_fopen("fopen", path, mode); }
extern "C" void* fopen64(const char* path, const char* mode) { return guarded_fopen("fopen64", path, mode); }
