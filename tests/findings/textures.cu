// Makes the mistake that its argument names. Each mistake stands beside a correct use that is close to it.
#include <cstring>

using Object = cudaTextureObject_t;
#define T ((int)threadIdx.x)

__global__ void by_index(Object line, float* out) {
    out[T] = tex1Dfetch<float>(line, T - 2);  //~ too_long out-of-bounds //~ freed invalid-address //~ unwritten uninitialized //~ destroyed invalid-address //~ array_by_index api-error
    out[T] *= 3;                              //~ unwritten uninitialized
}

__global__ void by_position(Object image, float* out, float shift) {
    out[T] = tex2D<float>(image, T % 4 + shift, 0.5f);  //~ linear_by_position api-error //~ bytes_as_floats api-error //~ neighbour uninitialized
}

__global__ void shift(Object line, float* out) {
    const float next = tex1Dfetch<float>(line, T + 1);  //~ in_place data-race
    out[T] = next;                                      //~ in_place data-race
}

__global__ void paint(Object surface, int step, cudaSurfaceBoundaryMode mode) {
    if (mode == cudaBoundaryModeZero) return surf2Dwrite(1.0f, surface, T * step, 0, cudaBoundaryModeZero);
    surf2Dwrite(1.0f, surface, T * step, 0);  //~ x_in_texels misaligned //~ past_the_row out-of-bounds
}

__global__ void smear(Object surface, bool waits) {
    const float value = surf2Dread<float>(surface, 4 * (T ^ 1), 0);  //~ no_barrier data-race
    if (waits) __syncthreads();
    surf2Dwrite(value + T, surface, 4 * T, 0);  //~ no_barrier data-race
}

Object texture_of(cudaResourceDesc resource, bool filters = false, bool normalizes = false) {
    cudaTextureDesc how = {};
    how.filterMode = cudaTextureFilterMode(filters), how.readMode = cudaTextureReadMode(normalizes);
    Object made;
    cudaCreateTextureObject(&made, &resource, &how, nullptr);
    return made;
}

cudaResourceDesc array_of(cudaChannelFormatDesc format) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMallocArray(&resource.res.array.array, &format, 8, 2, cudaArraySurfaceLoadStore);
    return resource;
}

int main(int, char** words) {
    const auto is = [&](const char* name) { return !strcmp(words[1], name); };
    float *in, *out;
    cudaMalloc(&in, 16 * sizeof(float));
    cudaMalloc(&out, 32 * sizeof(float));
    if (!is("unwritten")) cudaMemset(in, 0, 16 * sizeof(float));
    cudaResourceDesc linear = {cudaResourceTypeLinear};
    linear.res.linear = {in, cudaCreateChannelDesc<float>(), (is("too_long") ? 17 : 16) * sizeof(float)};
    const Object line = texture_of(linear);
    shift<<<1, 15>>>(line, is("in_place") ? in : out);
    cudaDeviceSynchronize();

    // Only the first four texels are painted, so a filter must not reach the fifth.
    const cudaResourceDesc floats = array_of(cudaCreateChannelDesc<float>()), bytes = array_of(cudaCreateChannelDesc<char>());
    cudaMemcpy2DToArray(bytes.res.array.array, 0, 0, "abcdefgh", 8, 8, 1, cudaMemcpyHostToDevice);
    Object surface;
    cudaCreateSurfaceObject(&surface, &floats);
    paint<<<1, 4>>>(surface, is("x_in_texels") ? 1 : 4, cudaBoundaryModeTrap);
    smear<<<1, 4>>>(surface, !is("no_barrier"));
    by_position<<<1, 4>>>(texture_of(floats, true), out, is("neighbour") ? 0.75f : 0.5f);
    by_position<<<1, 4>>>(is("linear_by_position") ? line : texture_of(bytes, false, !is("bytes_as_floats")), out, 0.5f);

    if (is("freed")) cudaFree(in);
    if (is("destroyed")) cudaDeviceSynchronize(), cudaDestroyTextureObject(line);
    by_index<<<1, 32>>>(is("array_by_index") ? texture_of(floats) : line, out);
    cudaDestroyTextureObject(line);
    paint<<<1, 9>>>(surface, 4, is("past_the_row") ? cudaBoundaryModeTrap : cudaBoundaryModeZero);
    cudaDeviceSynchronize();
}
