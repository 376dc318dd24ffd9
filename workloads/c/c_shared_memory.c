// A linked list in shared memory, which _Cilk_offload walks on the card with no clause at all.
#include <offload.h>
#include <stdio.h>

#define N 200

typedef struct link {
    int value;
    struct link *next;
} Link;

Link *_Cilk_shared first;

_Cilk_shared int doubled_sum(void) {
    int sum = 0;
    for (Link *link = first; link; link = link->next) sum += link->value *= 2;
    return sum;
}

int main(void) {
    Link *links = _Offload_shared_malloc(N * sizeof *links);
    for (int i = 0; i < N; i++) {
        links[i] = (Link){i + 1, first};
        first = &links[i];
    }
    int sum = _Cilk_offload doubled_sum();
    printf("sum = %d, and the host now sees %d first\n", sum, first->value);
    _Offload_shared_free(links);
    return 0;
}
