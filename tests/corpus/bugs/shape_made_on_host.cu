// An object with virtual functions is made on the host and copied, so its table is the host's.
// expect: invalid-address
#include "../support.h"

struct Shape {
    __host__ __device__ virtual int area() const { return 0; }
};
struct Square : Shape {
    int side = 7;
    __host__ __device__ int area() const override { return side * side; }
};

__global__ void make(Square *square) { new (square) Square; }
__global__ void measure(const Shape *shape, int *out) { *out = shape->area(); } // FAULT

int main() {
    Square *square = upload(std::vector<Square>(1));
    int *out = unwritten<int>(1);
#ifdef FIXED
    make<<<1, 1>>>(square);
#endif
    measure<<<1, 1>>>(square, out);
    printf("%d\n", download(out, 1)[0]);
}
