#include "image.h"

void to_grey(const unsigned char* photo, unsigned char* grey, int pixels) {}

void count_levels(const unsigned char* grey, int* counts, int pixels) {}

void spread_levels(const unsigned char* grey, const int* counts, unsigned char* even, int pixels) {}
