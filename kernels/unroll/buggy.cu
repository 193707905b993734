constexpr int DIMS = 64;     // floats in a vector
constexpr int PARTS = 8;     // threads that share a query: blockDim.x
constexpr int QUERIES = 16;  // queries in a block: blockDim.y

struct Match {
    int index;
    float distance;
};

// One thread's part of a squared distance: every eighth dimension.
__device__ float partial_distance(const float* mine, const float* theirs) {
    float sum = 0;
    for (int d = 0; d < DIMS / PARTS; d++) {
        float apart = mine[d] - theirs[d * PARTS];
        sum += apart * apart;
    }
    return sum;
}

// Adds up the parts of the distance to one vector, and keeps that vector if it is the closest so far.
__device__ void keep_closer(Match& best, int index, const float* partials) {
    float distance = 0;
    for (int p = 0; p < PARTS; p++) {
        distance += partials[p];
    }
    if (distance < best.distance) {
        best = {index, distance};
    }
}

// Finds the database vector that is closest to each query.
__global__ void match(const float* queries, int nq, const float* database, int nd, int* nearest, float* distances) {
    __shared__ float tile[2][DIMS];
    __shared__ float partials[QUERIES][PARTS];
    int part = threadIdx.x, row = threadIdx.y;
    int query = blockIdx.x * QUERIES + row;
    int t = row * PARTS + part;

    float mine[DIMS / PARTS];
    for (int d = 0; d < DIMS / PARTS; d++) {
        mine[d] = query < nq ? queries[query * DIMS + d * PARTS + part] : 0;
    }

    Match best = {0, INFINITY};
    for (int first = 0; first < nd; first += 2) {
        // The block's 128 threads fetch two vectors, a float each.
        tile[t / DIMS][t % DIMS] = first + t / DIMS < nd ? database[first * DIMS + t] : 0;

#pragma unroll 1
        for (int v = 0; v < 2; v++) {
            partials[row][part] = partial_distance(mine, &tile[v][part]);
            __syncthreads();
            if (part == 0 && first + v < nd) {
                keep_closer(best, first + v, partials[row]);
            }
        }
    }

    if (part == 0 && query < nq) {
        nearest[query] = best.index;
        distances[query] = best.distance;
    }
}
