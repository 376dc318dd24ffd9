/* Indirect access: follows a cycle of links that L2 holds. */
#include "kernel.h"

#define N 4096
struct link { struct link *next; long value[7]; } links[N] ALIGNED;

KERNEL long follow(const struct link *at, int n) {
    EACH(i, n) at = at->next;
    return at - links;
}

int main(void) {
    EACH(i, N) links[i].next = links + i;
    for (int i = N - 1; i > 0; i--) {
        struct link *other = links + toss() % i, *next = other->next;
        other->next = links[i].next;
        links[i].next = next;
    }
    printf("%ld\n", follow(links, 2000000));
    return 0;
}
