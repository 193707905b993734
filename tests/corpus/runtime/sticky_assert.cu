// What each call returns after a kernel has failed.
#include "sticky.h"

__global__ void fail(int* p) { assert(!p); }

int main() { after(fail); }
