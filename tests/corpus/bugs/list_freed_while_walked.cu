// Each link of a list on the device's heap is freed before its successor is read.
// expect: invalid-address
#include "../support.h"

struct Link {
    int value;
    Link *next;
};

__global__ void build_and_sum(int *out) {
    Link *head = nullptr;
    for (int i = 0; i < 3 + threadIdx.x % 4; i++) head = new Link{i, head};
    int sum = 0;
    while (head) {
        Link *link = head;
        sum += link->value;
#ifdef FIXED
        head = link->next;
        delete link;
#else
        delete link;
        head = link->next; // FAULT
#endif
    }
    out[threadIdx.x] = sum;
}

int main() {
    int *out = unwritten<int>(32);
    build_and_sum<<<1, 32>>>(out);
    show("sums", out, 32);
}
