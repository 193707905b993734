// The codes that the calls for CUDA arrays, textures and surfaces give at their edges.
#include <cstdlib>

#include "show.h"

const cudaChannelFormatDesc FLOAT = {32, 0, 0, 0, cudaChannelFormatKindFloat};
const cudaChannelFormatDesc BYTE = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
const cudaChannelFormatDesc INT = {32, 0, 0, 0, cudaChannelFormatKindSigned};
const auto UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;

cudaError_t with_channels(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc(x, y, z, w, kind);
    return cudaMallocArray(&array, &format, 4, 4);
}

cudaError_t with_extent(size_t width, size_t height, size_t depth, unsigned flags = 0) {
    cudaArray_t array;
    return cudaMalloc3DArray(&array, &BYTE, make_cudaExtent(width, height, depth), flags);
}

cudaResourceDesc linear(void* start, cudaChannelFormatDesc format, size_t bytes) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {start, format, bytes};
    return resource;
}

cudaResourceDesc pitched(void* start, cudaChannelFormatDesc format, size_t width, size_t height, size_t pitch) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {start, format, width, height, pitch};
    return resource;
}

cudaResourceDesc whole(cudaArray_t array) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

cudaTextureObject_t made;
cudaError_t texture(cudaResourceDesc resource, bool filters = false, bool normalizes = false) {
    cudaTextureDesc how = {};
    how.filterMode = filters ? cudaFilterModeLinear : cudaFilterModePoint;
    how.readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    return cudaCreateTextureObject(&made, &resource, &how, nullptr);
}

cudaError_t surface(cudaResourceDesc resource) { return cudaCreateSurfaceObject(&made, &resource); }

float host[256];
cudaError_t copy_box(cudaArray_t array, cudaPos at, cudaExtent extent, size_t pitch = 32) {
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host, pitch, 8, 4);
    copy.dstArray = array, copy.dstPos = at, copy.extent = extent, copy.kind = UP;
    return cudaMemcpy3D(&copy);
}

void describe(cudaArray_t array) {
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    cudaArrayGetInfo(&format, &extent, &flags, array);
    printf("%d bits of kind %d, %zu x %zu x %zu, flags %u\n", format.x, format.f, extent.width, extent.height, extent.depth, flags);
}

int main() {
    SHOW(with_channels(32, 32, 32, 0, cudaChannelFormatKindFloat));
    SHOW(with_channels(8, 0, 0, 0, cudaChannelFormatKindFloat));
    SHOW(with_channels(64, 0, 0, 0, cudaChannelFormatKindFloat));
    SHOW(with_channels(8, 16, 0, 0, cudaChannelFormatKindSigned));
    SHOW(with_channels(0, 0, 0, 0, cudaChannelFormatKindNone));
    SHOW(with_channels(16, 16, 0, 0, cudaChannelFormatKindFloat));
    SHOW(with_extent(0, 0, 0));
    SHOW(with_extent(0, 4, 0));
    SHOW(with_extent(4, 0, 4));
    SHOW(with_extent(4, 0, 4, cudaArrayLayered));
    SHOW(with_extent(4, 4, 0, cudaArrayLayered));
    SHOW(with_extent(4, 4, 2049, cudaArrayLayered));
    SHOW(with_extent(4, 4, 5, cudaArrayCubemap));
    SHOW(with_extent(4, 5, 6, cudaArrayCubemap));
    SHOW(with_extent(4, 4, 12, cudaArrayCubemap));
    SHOW(with_extent(4, 4, 12, cudaArrayCubemap | cudaArrayLayered));
    SHOW(with_extent(4, 4, 4, cudaArrayTextureGather));
    SHOW(with_extent(131072, 0, 0));
    SHOW(with_extent(131073, 0, 0));
    SHOW(with_extent(1, 65537, 0));
    SHOW(with_extent(16385, 1, 1));
    SHOW(with_extent(4, 4, 0, 1 << 12));

    char* memory;
    cudaMalloc(&memory, 4096);
    SHOW(texture(linear(memory, FLOAT, 4096)));
    SHOW(texture(linear(memory + 4, FLOAT, 64)));
    SHOW(texture(linear(memory + 256, FLOAT, 64)));
    SHOW(texture(linear(memory + 512, FLOAT, 64)));
    SHOW(texture(linear(memory, FLOAT, 0)));
    SHOW(texture(linear(memory, FLOAT, 6)));
    SHOW(texture(linear(memory, FLOAT, 8192)));
    SHOW(texture(linear(memory, {}, 64)));
    SHOW(texture(linear(nullptr, FLOAT, 64)));
    SHOW(texture(linear(aligned_alloc(512, 512), FLOAT, 64)));
    SHOW(texture(linear(memory, FLOAT, 64), true));
    SHOW(texture(linear(memory, INT, 64), true));
    SHOW(texture(linear(memory, FLOAT, 64), false, true));
    SHOW(texture(pitched(memory, FLOAT, 8, 4, 32)));
    SHOW(texture(pitched(memory, FLOAT, 4, 4, 16)));
    SHOW(texture(pitched(memory, FLOAT, 9, 4, 32)));
    SHOW(texture(pitched(memory, FLOAT, 0, 4, 32)));
    SHOW(texture(pitched(memory, FLOAT, 8, 0, 32)));
    SHOW(texture(pitched(memory, FLOAT, 8, 400, 32)));
    SHOW(texture(pitched(memory + 32, FLOAT, 8, 4, 32)));
    SHOW(texture(pitched(memory, BYTE, 8, 4, 32), true));
    SHOW(texture(pitched(memory, BYTE, 8, 4, 32), true, true));
    SHOW(texture(pitched(memory, INT, 8, 4, 32), false, true));
    SHOW(texture(pitched(memory, INT, 8, 4, 32), true, true));
    SHOW(texture(pitched(memory, FLOAT, 8, 4, 32), false, true));
    SHOW(texture(pitched(memory, {16, 0, 0, 0, cudaChannelFormatKindFloat}, 8, 4, 32), false, true));
    SHOW(texture(whole(nullptr)));

    cudaArray_t plane, other, box;
    cudaMallocArray(&plane, &FLOAT, 8, 4);
    cudaMallocArray(&other, &FLOAT, 8, 4, cudaArraySurfaceLoadStore);
    cudaMalloc3DArray(&box, &FLOAT, make_cudaExtent(8, 4, 2));
    describe(other);
    SHOW(texture(whole(plane)));
    SHOW(cudaDestroyTextureObject(made));
    SHOW(cudaDestroyTextureObject(made));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(surface(whole(plane)));
    SHOW(surface(linear(memory, FLOAT, 64)));
    SHOW(surface(whole(other)));
    SHOW(cudaDestroySurfaceObject(made));
    SHOW(cudaDestroySurfaceObject(made));
    SHOW(cudaDestroySurfaceObject(0));

    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 4, UP));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 8, 32, 4, UP));
    SHOW(cudaMemcpy2DToArray(plane, 4, 0, host, 32, 32, 4, UP));
    SHOW(cudaMemcpy2DToArray(plane, 0, 1, host, 32, 32, 4, UP));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 6, 4, UP));
    SHOW(cudaMemcpy2DToArray(plane, 2, 0, host, 32, 8, 4, UP));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 0, 4, UP));
    SHOW(cudaMemcpy2DToArray(plane, 0, 0, host, 32, 32, 4, DOWN));
    SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 32, 32, 4, UP));
    SHOW(cudaMemcpy2DFromArray(host, 32, plane, 0, 0, 32, 5, DOWN));
    SHOW(cudaMemcpy2DFromArray(host, 32, plane, 0, 0, 32, 4, UP));
    SHOW(cudaMemcpy2DArrayToArray(other, 0, 0, plane, 0, 0, 32, 4));
    SHOW(cudaMemcpyToArray(plane, 0, 0, host, 128, UP));
    SHOW(cudaMemcpyToArray(plane, 8, 1, host, 80, UP));
    SHOW(cudaMemcpyToArray(plane, 0, 0, host, 132, UP));
    SHOW(cudaMemcpyFromArray(host, plane, 0, 1, 128, DOWN));
    SHOW(copy_box(box, {0, 0, 0}, {8, 4, 2}));
    SHOW(copy_box(box, {0, 0, 0}, {32, 4, 2}, 128));
    SHOW(copy_box(box, {0, 0, 1}, {8, 4, 2}));
    SHOW(copy_box(box, {0, 0, 0}, {8, 4, 2}, 8));
    SHOW(copy_box(plane, {0, 0, 0}, {8, 4, 0}));
    SHOW(cudaFreeArray(nullptr));
    SHOW(cudaFreeArray(plane));

    cudaMipmappedArray_t pyramid;
    cudaArray_t level;
    SHOW(cudaMallocMipmappedArray(&pyramid, &FLOAT, make_cudaExtent(10, 3, 0), 9));
    SHOW(cudaGetMipmappedArrayLevel(&level, pyramid, 4));
    SHOW(cudaGetMipmappedArrayLevel(&level, pyramid, 2));
    describe(level);
    SHOW(cudaFreeMipmappedArray(pyramid));
}
