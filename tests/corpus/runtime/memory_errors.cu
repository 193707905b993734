// The codes that allocations, copies and symbols give at their edges.
#include "show.h"

__device__ int table[4];
int not_a_symbol;

static void describe(const char* name, const void* pointer) {
    cudaPointerAttributes a;
    const cudaError_t code = cudaPointerGetAttributes(&a, pointer);
    printf("%s: %s type %d device %d on device %d on host %d\n", name, cudaGetErrorName(code), a.type, a.device,
           a.devicePointer != nullptr, a.hostPointer != nullptr);
}

int main() {
    alignas(4096) static char host[8192], other[8192];
    char *d, *e, *managed, *pinned, *p = host;
    size_t size;
    unsigned flags;
    cudaMalloc(&d, 1024), cudaMalloc(&e, 1024), cudaMallocManaged(&managed, 1024), cudaMallocHost(&pinned, 1024);
    cudaMemset(d, 0, 1024), cudaMemset(e, 0, 1024);

    SHOW(cudaMalloc(&p, 0));
    printf("null %d\n", !p), p = host;
    SHOW(cudaMallocManaged(&p, 0));
    printf("null %d\n", !p), p = host;
    SHOW(cudaMallocHost(&p, 0));
    printf("null %d\n", !p), p = host;
    SHOW(cudaMalloc(&p, size_t(1) << 50));
    printf("null %d\n", !p);
    SHOW(cudaMalloc(&p, size_t(-4)));
    SHOW(cudaMalloc((void**)nullptr, 4));
    SHOW(cudaMallocManaged(&p, 4, 0));
    SHOW(cudaHostAlloc(&p, 4, 64));
    SHOW(cudaMallocPitch(&p, &size, 513, 3));
    printf("pitch %zu\n", size);
    SHOW(cudaFree(p));
    SHOW(cudaFree(p));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(host));
    SHOW(cudaFree(d + 4));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(host));
    SHOW(cudaFreeHost(nullptr));

    SHOW(cudaMemcpy(host, d, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, host, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, e, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, e, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, e, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(d, host, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(d, host, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, d, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, other, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, other, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, other, 16, cudaMemcpyDefault));
    SHOW(cudaMemcpy(pinned, d, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pinned, d, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(managed, host, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(d, host, 16, cudaMemcpyKind(9)));
    SHOW(cudaMemcpy(d, host, 1025, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pinned, host, 1025, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(managed, host, 1025, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, host, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, d, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(p, host, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 8, host, 16, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 512, host, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(d, 0, 1025));
    SHOW(cudaMemset(host, 0, 16));
    SHOW(cudaMemset(pinned, 7, 16));
    printf("pinned %d\n", pinned[3]);
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(d, 8, 0, 16, 2));

    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
    SHOW(cudaMemcpyToSymbol(table, d, 16, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyToSymbol(table, host, 16, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(not_a_symbol, host, 4));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    SHOW(cudaMemcpy(table, host, 16, cudaMemcpyHostToDevice));
    SHOW(cudaGetSymbolSize(&size, table));
    SHOW(cudaGetSymbolAddress((void**)&p, table));
    describe("symbol", p);

    describe("device", d + 8), describe("managed", managed), describe("pinned", pinned), describe("host", host);
    SHOW(cudaHostGetDevicePointer(&p, host, 0));
    SHOW(cudaHostGetDevicePointer(&p, pinned, 0));
    SHOW(cudaHostGetFlags(&flags, pinned));
    printf("flags %u\n", flags);
    SHOW(cudaHostRegister(host, 4096, 0));
    SHOW(cudaHostRegister(host, 4096, 0));
    describe("registered", host);
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostUnregister(host));
    const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemPrefetchAsync(managed, 1024, gpu, 0));
    SHOW(cudaMemPrefetchAsync(d, 1024, gpu, 0));
    SHOW(cudaMemAdvise(managed, 1024, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaMemAdvise(d, 1024, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaFreeAsync(e, 0));
    SHOW(cudaDeviceSynchronize());
}
