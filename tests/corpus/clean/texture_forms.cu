// Fetches from every layout of texture with every format, filter and address mode, at edge and random coordinates,
// and prints a hash of the exact bits for each. Then it does the same for surfaces.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int COUNT = 128;
enum Call { INDEX, LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, GATHER, LINE_LEVEL, PLANE_LEVEL, VOLUME_LEVEL, SIZE };

struct Kind {
    const char* name;
    Call call;
    cudaResourceType resource;
    cudaExtent extent;
    unsigned flags;
};

const Kind KINDS[] = {
    {"linear", INDEX, cudaResourceTypeLinear, {37, 0, 0}, 0},
    {"1D", LINE, cudaResourceTypeArray, {37, 0, 0}, 0},
    {"1D of 8192", LINE, cudaResourceTypeArray, {8192, 0, 0}, 0},
    {"1D of 8193", LINE, cudaResourceTypeArray, {8193, 0, 0}, 0},
    {"1D of 16385", LINE, cudaResourceTypeArray, {16385, 0, 0}, 0},
    {"2D", PLANE, cudaResourceTypeArray, {7, 5, 0}, 0},
    {"pitched", PLANE, cudaResourceTypePitch2D, {7, 5, 0}, 0},
    {"3D", VOLUME, cudaResourceTypeArray, {7, 5, 3}, 0},
    {"1D layers", LINES, cudaResourceTypeArray, {7, 0, 3}, cudaArrayLayered},
    {"2D layers", PLANES, cudaResourceTypeArray, {7, 5, 3}, cudaArrayLayered},
    {"cube", CUBE, cudaResourceTypeArray, {4, 4, 6}, cudaArrayCubemap},
    {"cubes", CUBES, cudaResourceTypeArray, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered},
    {"gather", GATHER, cudaResourceTypeArray, {7, 5, 0}, cudaArrayTextureGather},
    {"1D mipmap", LINE_LEVEL, cudaResourceTypeMipmappedArray, {12, 0, 0}, 0},
    {"2D mipmap", PLANE_LEVEL, cudaResourceTypeMipmappedArray, {12, 5, 0}, 0},
    {"3D mipmap", VOLUME_LEVEL, cudaResourceTypeMipmappedArray, {12, 5, 4}, 0},
    {"size", SIZE, cudaResourceTypeArray, {7, 5, 3}, 0},
};

const cudaChannelFormatDesc FORMATS[] = {
    {32, 0, 0, 0, cudaChannelFormatKindFloat},   {16, 16, 0, 0, cudaChannelFormatKindFloat},
    {8, 8, 8, 8, cudaChannelFormatKindUnsigned}, {8, 0, 0, 0, cudaChannelFormatKindSigned},
    {16, 0, 0, 0, cudaChannelFormatKindUnsigned}, {16, 16, 0, 0, cudaChannelFormatKindSigned},
    {32, 32, 32, 32, cudaChannelFormatKindSigned},
};

template <class T> __global__ void fetch(cudaTextureObject_t texture, Call call, const float4* points, T* out) {
    const auto [x, y, z, w] = points[threadIdx.x];
    T& result = out[threadIdx.x];
    switch (call) {
        case INDEX: result = tex1Dfetch<T>(texture, x); break;
        case LINE: result = tex1D<T>(texture, x); break;
        case PLANE: result = tex2D<T>(texture, x, y); break;
        case VOLUME: result = tex3D<T>(texture, x, y, z); break;
        case LINES: result = tex1DLayered<T>(texture, x, w); break;
        case PLANES: result = tex2DLayered<T>(texture, x, y, w); break;
        case CUBE: result = texCubemap<T>(texture, x, y, z); break;
        case CUBES: result = texCubemapLayered<T>(texture, x, y, z, w); break;
        case GATHER: result = tex2Dgather<T>(texture, x, y, 0); break;
        case LINE_LEVEL: result = tex1DLod<T>(texture, x, w); break;
        case PLANE_LEVEL: result = tex2DLod<T>(texture, x, y, w); break;
        case VOLUME_LEVEL: result = tex3DLod<T>(texture, x, y, z, w); break;
        case SIZE:
            uint4& size = reinterpret_cast<uint4&>(result = {});
            asm("txq.width.b32 %0, [%3]; txq.height.b32 %1, [%3]; txq.depth.b32 %2, [%3];"
                : "=r"(size.x), "=r"(size.y), "=r"(size.z) : "l"(texture));
    }
}

// One thread writes and reads in turn, in and around a surface of 20 bytes by 3 by 2.
template <class T, cudaSurfaceBoundaryMode mode> __global__ void scribble(cudaSurfaceObject_t surface, Call call, T* out) {
    for (int i = 0; i < COUNT; i++) {
        const int x = (i % 9 - 2) * (int)sizeof(T), y = i % 5 - 1, z = i % 4 - 1;
        T value;
        memset(&value, i, sizeof value);
        if (i % 2) out[i] = value;
        __threadfence();
        switch (call) {
            case LINE: i % 2 ? surf1Dwrite(value, surface, x, mode) : surf1Dread(out + i, surface, x, mode); break;
            case PLANE: i % 2 ? surf2Dwrite(value, surface, x, y, mode) : surf2Dread(out + i, surface, x, y, mode); break;
            case VOLUME: i % 2 ? surf3Dwrite(value, surface, x, y, z, mode) : surf3Dread(out + i, surface, x, y, z + 1, mode); break;
            default: i % 2 ? surf2DLayeredwrite(value, surface, x, y, z, mode) : surf2DLayeredread(out + i, surface, x, y, z + 1, mode);
        }
    }
}

unsigned state;
unsigned draw() { return (state = state * 1664525u + 1013904223u) >> 8; }
float between(float low, float high) { return low + (high - low) * (draw() / 16777216.0); }
size_t bytes_of(cudaChannelFormatDesc format) { return (format.x + format.y + format.z + format.w) / 8; }

// Floats lie between 1 and 16, with either sign.
std::vector<unsigned short> texels(cudaChannelFormatDesc format, size_t count) {
    std::vector<unsigned short> halves(count * bytes_of(format) / 2 + 1);
    for (size_t i = 0; i < halves.size(); i++) {
        halves[i] = draw();
        if (format.f != cudaChannelFormatKindFloat) continue;
        if (format.x == 16) halves[i] = (halves[i] & 0x8fff) + 0x3c00;
        if (format.x == 32 && i % 2) halves[i] = (halves[i] & 0x81ff) + 0x3f80;
    }
    return halves;
}

void fill(cudaArray_t array) {
    cudaChannelFormatDesc format;
    cudaMemcpy3DParms copy = {};
    cudaArrayGetInfo(&format, &copy.extent, nullptr, array);
    auto& [width, height, depth] = copy.extent;
    height = std::max<size_t>(height, 1), depth = std::max<size_t>(depth, 1);
    auto data = texels(format, width * height * depth);
    copy.srcPtr = make_cudaPitchedPtr(data.data(), width * bytes_of(format), width, height);
    copy.dstArray = array, copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
}

cudaResourceDesc make(const Kind& kind, cudaChannelFormatDesc format) {
    cudaResourceDesc made = {kind.resource};
    const size_t width = kind.extent.width, height = kind.extent.height, row = width * bytes_of(format);
    if (kind.resource == cudaResourceTypeArray) {
        cudaMalloc3DArray(&made.res.array.array, &format, kind.extent, kind.flags);
        fill(made.res.array.array);
    } else if (kind.resource == cudaResourceTypeMipmappedArray) {
        cudaMallocMipmappedArray(&made.res.mipmap.mipmap, &format, kind.extent, 4);
        cudaArray_t array;
        for (int level = 0; level < 4; level++) cudaGetMipmappedArrayLevel(&array, made.res.mipmap.mipmap, level), fill(array);
    } else if (auto& line = made.res.linear; kind.resource == cudaResourceTypeLinear) {
        line = {nullptr, format, row};
        cudaMalloc(&line.devPtr, row);
        cudaMemcpy(line.devPtr, texels(format, width).data(), row, cudaMemcpyHostToDevice);
    } else {
        auto& plane = made.res.pitch2D = {nullptr, format, width, height};
        cudaMallocPitch(&plane.devPtr, &plane.pitchInBytes, row, height);
        cudaMemcpy2D(plane.devPtr, plane.pitchInBytes, texels(format, width * height).data(), row, row, height, cudaMemcpyHostToDevice);
    }
    return made;
}

float4* points;
uint4* results;

void choose_points(const Kind& kind, bool normalized) {
    const float edges[] = {0, -0.0f, 1, -1, 0.5f, 1e-30f, 1e9f, -INFINITY, NAN};
    const bool is_cube = kind.call == CUBE || kind.call == CUBES;
    const auto along = [&](size_t size, int i) {
        if (is_cube) return between(-1, 1);
        if (i < 16) return edges[draw() % 9];
        const float texels = std::max<size_t>(size, 1), at = between(-1, 2) * texels;
        return (i < 48 ? std::floor(2 * at) / 2 : at) / (normalized && kind.call != INDEX ? texels : 1);
    };
    float4 chosen[COUNT];
    for (int i = 0; i < COUNT; i++)
        chosen[i] = {along(kind.extent.width, i), along(kind.extent.height, i), along(kind.extent.depth, i), between(-1.5f, 4.5f)};
    cudaMemcpy(points, chosen, sizeof chosen, cudaMemcpyHostToDevice);
}

unsigned hashed(unsigned hash, size_t bytes = COUNT * sizeof(uint4)) {
    unsigned char got[COUNT * sizeof(uint4)];
    cudaMemcpy(got, results, bytes, cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < bytes; i++) hash = (hash ^ got[i]) * 16777619u;
    return hash;
}

unsigned sample(const Kind& kind, cudaChannelFormatDesc format, bool filters) {
    const cudaResourceDesc resource = make(kind, format);
    const bool is_float = format.f == cudaChannelFormatKindFloat;
    unsigned hash = 0;
    for (int mode = 0; mode < 8; mode++) {
        cudaTextureDesc how = {};
        for (int axis = 0; axis < 3; axis++) how.addressMode[axis] = cudaTextureAddressMode((mode + mode / 4 * axis) % 4);
        how.normalizedCoords = mode != 1 && mode != 7 || kind.resource == cudaResourceTypeMipmappedArray;
        how.filterMode = cudaTextureFilterMode(filters);
        how.readMode = cudaTextureReadMode(!is_float && format.x < 32 && (filters || mode % 2));
        const bool gives_floats = is_float || how.readMode;
        how.mipmapFilterMode = cudaTextureFilterMode(gives_floats && mode / 2 % 2 && !(filters && kind.call == VOLUME_LEVEL));
        how.mipmapLevelBias = 0.3f, how.minMipmapLevelClamp = 0.1f * mode, how.maxMipmapLevelClamp = 3.5f - 0.2f * mode;
        for (int channel = 0; channel < 4; channel++) how.borderColor[channel] = 1 - channel;
        cudaTextureObject_t texture;
        cudaCreateTextureObject(&texture, &resource, &how, nullptr);
        choose_points(kind, how.normalizedCoords);
        if (gives_floats) fetch<<<1, COUNT>>>(texture, kind.call, points, (float4*)results);
        else fetch<<<1, COUNT>>>(texture, kind.call, points, results);
        hash = hashed(hash);
        cudaDestroyTextureObject(texture);
    }
    return hash;
}

template <class T> void scribble_on(const Kind& kind) {
    const cudaResourceDesc resource = make(kind, FORMATS[0]);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    scribble<T, cudaBoundaryModeZero><<<1, 1>>>(surface, kind.call, (T*)results);
    printf(" %08x", hashed(0, COUNT * sizeof(T)));
    scribble<T, cudaBoundaryModeClamp><<<1, 1>>>(surface, kind.call, (T*)results);
    printf(" %08x", hashed(0, COUNT * sizeof(T)));
}

int main() {
    cudaMalloc(&points, COUNT * sizeof(float4));
    cudaMalloc(&results, COUNT * sizeof(uint4));
    for (const Kind& kind : KINDS)
        for (bool filters : {false, true}) {
            printf("%-11s %-6s", kind.name, filters ? "linear" : "point");
            for (const auto& format : FORMATS)
                if (!filters || format.y != 32) printf(" %08x", sample(kind, format, filters));
            printf("\n");
        }
    const unsigned flags = cudaArraySurfaceLoadStore;
    for (const Kind& kind : {Kind{"1D", LINE, {}, {5, 0, 0}, flags}, Kind{"2D", PLANE, {}, {5, 3, 0}, flags},
                             Kind{"3D", VOLUME, {}, {5, 3, 2}, flags}, Kind{"layers", PLANES, {}, {5, 3, 2}, flags | cudaArrayLayered}}) {
        printf("surface %-6s", kind.name);
        scribble_on<unsigned char>(kind), scribble_on<float>(kind), scribble_on<ushort4>(kind), scribble_on<uint4>(kind);
        printf("\n");
    }
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
