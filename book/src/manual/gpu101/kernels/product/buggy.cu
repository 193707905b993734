#include <lab.h>

int main(int, char** argv) {
    Matrix a = read_matrix(argv[1]), b = read_matrix(argv[2]), c = new_matrix(a.rows, b.cols);
    // Copy A and B to the GPU, launch your kernel, and copy C back.
    write_matrix(argv[3], c);
}
