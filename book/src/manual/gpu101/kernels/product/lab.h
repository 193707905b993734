// The course's header. A matrix file has its rows and columns, and then its elements row by row.
#pragma once
#include <stdio.h>
#include <stdlib.h>

struct Matrix {
    int rows, cols;
    float* values;
    size_t bytes() const { return sizeof(float) * rows * cols; }
};

inline Matrix new_matrix(int rows, int cols) { return {rows, cols, (float*)calloc(rows * cols, sizeof(float))}; }

inline Matrix read_matrix(const char* name) {
    FILE* file = fopen(name, "r");
    int rows, cols;
    if (!file || fscanf(file, "%d %d", &rows, &cols) != 2) exit(2);
    Matrix matrix = new_matrix(rows, cols);
    for (int i = 0; i < rows * cols; i++)
        if (fscanf(file, "%f", matrix.values + i) != 1) exit(2);
    fclose(file);
    return matrix;
}

inline void write_matrix(const char* name, const Matrix& matrix) {
    FILE* file = fopen(name, "w");
    if (!file) exit(2);
    fprintf(file, "%d %d\n", matrix.rows, matrix.cols);
    for (int i = 0; i < matrix.rows * matrix.cols; i++) fprintf(file, "%.9g\n", matrix.values[i]);
    fclose(file);
}
