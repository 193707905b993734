// Connects a process to warplings: when it starts, and again in a child that it forks before it has used the device.

#define TEXT(words) #words
#define TEXT_OF(macro) TEXT(macro)

namespace {

// What the program's constructors have said of its modules, which such a child must say again.
struct Registration {
    const char* name;
    Word words[WORDS];
};
Registration* registrations;
size_t registration_count;
bool has_used_device, must_rejoin;

bool connect_to_warplings() {
    const char *session = getenv("WARPLINGS_SESSION"), *addresses = getenv("WARPLINGS_ADDRESSES");
    if (!addresses || sscanf(addresses, "%lu %lu", &device_start, &device_end) != 2) return false;
    // A confined program cannot open a socket, so it is given one.
    if (const char* given = getenv("WARPLINGS_CHANNEL")) return sscanf(given, "%d", &channel) == 1;
    if (!session) return false;
    sockaddr_un address = {AF_UNIX, {}};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", session, TEXT_OF(RUNTIME_VERSION));
    channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return connect(channel, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

void join() {
    if (!connect_to_warplings()) {
        fprintf(stderr,
                "error: this program was built for the warplings simulator, so start it with `warplings exec -- %s`\n"
                "if you did, then another version of warplings built it: delete what was built, and build again\n",
                program_invocation_name);
        _exit(3);
    }
    arena = memfd_create("warplings", MFD_CLOEXEC);
    forward("hello", here(), arena, strings, sizeof strings, printed, sizeof printed, blocks, getpid());

    sigset_t others, before;
    sigfillset(&others);
    for (int fault : FAULTS) sigdelset(&others, fault);
    sigdelset(&others, SIGTRAP);
    pthread_t ticker;
    pthread_sigmask(SIG_SETMASK, &others, &before);
    pthread_create(&ticker, nullptr, tick, nullptr);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

// As with a real driver, the child of a process that has used the device cannot use it.
void after_fork() {
    close(channel);
    channel = -1, must_rejoin = !has_used_device;
    turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

void before_call(const char* name, const Word* words) {
    const auto starts = [name](const char* start) { return strncmp(name, start, strlen(start)) == 0; };
    const bool registers = starts("__cudaRegister"), uses = starts("cu") || starts("__cudaLaunch");
    if ((registers || uses) && must_rejoin) {
        must_rejoin = false;
        join();
        Registration* const earlier = registrations;
        const size_t count = registration_count;
        registrations = nullptr, registration_count = 0;
        for (size_t index = 0; index < count; index++) exchange(earlier[index].name, earlier[index].words, {});
        free(earlier);
    }
    if (uses) has_used_device = true;
    if (!registers) return;
    // The loader runs one constructor at a time, so this needs no lock.
    registrations = static_cast<Registration*>(realloc(registrations, (registration_count + 1) * sizeof *registrations));
    registrations[registration_count].name = name;
    memcpy(registrations[registration_count++].words, words, sizeof registrations->words);
}

// Before the program's own constructors, which register its kernels and may crash.
__attribute__((constructor(101))) void start() {
    join();
    pthread_atfork(nullptr, nullptr, after_fork);
    catch_signals();
}

}  // namespace
