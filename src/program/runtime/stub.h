/* Defines a CUDA call that the runtime does not, whatever its parameters. It leaves the arguments where they are, puts
   its own name in the register of an eighth floating-point argument, and jumps to `warplings_stub`. */
#if defined(__x86_64__)
#define ENTER "leaq 1f(%rip), %rax\n movq %rax, %xmm7\n jmp warplings_stub\n"
#else
#define ENTER "adr x9, 1f\n fmov d7, x9\n b warplings_stub\n"
#endif

#define STUB(name)                                                               \
    __asm__(".text\n .p2align 2\n .weak " #name "\n .type " #name ", %function\n" \
            #name ":\n" ENTER "1: .asciz \"" #name "\"\n");
