// Reductions of a struct, of a section behind a pointer, and of a whole array.
#include <stdio.h>
#include <stdlib.h>
typedef struct { double value; int at; } Best;
#pragma omp declare reduction(best : Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {-1, -1})
static void widen(int *span, int *other) { *span |= *other; }
#pragma omp declare reduction(bits : int : widen(&omp_out, &omp_in)) initializer(omp_priv = 0)
int main(void) {
    Best top = {-1, -1};
    int mask = 0, *counts = calloc(12, sizeof(int));
    long rows[2][3] = {{1}};
#pragma omp parallel for reduction(best : top) reduction(bits : mask) reduction(+ : counts[2:10], rows)
    for (int i = 0; i < 1000; i++) {
        double value = (i * 37) % 1009;
        if (value > top.value) top = (Best){value, i};
        mask |= 1 << i % 9;
        counts[2 + i % 10]++;
        rows[i % 2][i % 3] += i;
    }
    printf("%g %d %d %d %d %ld\n", top.value, top.at, mask, counts[1], counts[11], rows[0][0]);
}
