// The course's header: binary PPM and PGM files, and the three stages that you write.
#pragma once
#include <stdio.h>
#include <stdlib.h>

void to_grey(const unsigned char* photo, unsigned char* grey, int pixels);
void count_levels(const unsigned char* grey, int* counts, int pixels);
void spread_levels(const unsigned char* grey, const int* counts, unsigned char* even, int pixels);

inline unsigned char* read_ppm(const char* name, int* width, int* height) {
    FILE* file = fopen(name, "rb");
    if (!file || fscanf(file, "P6 %d %d 255", width, height) != 2 || fgetc(file) != '\n') exit(2);
    size_t bytes = 3 * *width * *height;
    unsigned char* photo = (unsigned char*)malloc(bytes);
    if (fread(photo, 1, bytes, file) != bytes) exit(2);
    fclose(file);
    return photo;
}

inline void write_pgm(const char* name, const unsigned char* levels, int width, int height) {
    FILE* file = fopen(name, "wb");
    if (!file) exit(2);
    fprintf(file, "P5\n%d %d\n255\n", width, height);
    fwrite(levels, 1, width * height, file);
    fclose(file);
}
