/* An assignment finds its target once, even if it changes what the target was found by. */
#include <stdio.h>

struct cell { int at, a, b; };
struct node { struct node *next; long value, weight; };

static struct cell made(int at) { return (struct cell){at, 50, 60}; }

int main(void)
{
    struct cell cells[4] = {{0}}, one = {2, 10, 20};
    cells[cells[0].at] = one;
    cells[cells[1].at + 1] = (struct cell){2, 30, 40};
    cells[cells[2].at + 2] = made(1);
    for (int i = 0; i < 4; i++) printf("%d %d %d\n", cells[i].at, cells[i].a, cells[i].b);

    struct node last = {0, 1, 2}, ring = {&ring, 3, 4}, fresh = {&last, 5, 6};
    *ring.next = fresh;
    printf("%ld %ld %ld %ld\n", ring.value, ring.weight, last.value, last.weight);
    ring = *ring.next;
    printf("%ld %ld\n", ring.value, ring.weight);
    return 0;
}
