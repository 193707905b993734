// What each call returns after a kernel has failed.
#include "sticky.h"

__global__ void fail(int* p) { *(volatile int*)((char*)p + 1) = 1; }

int main() { after(fail); }
