#include <omp.h>
#include <stdio.h>
#define N 1000
double a[N], grid[20][30];
int histogram[8], counted[8];

void orphan(void) {
#pragma omp for
    for (int i = 0; i < N; i++) a[i] += 1;
}

int main(void) {
    long sum = 0; int i, last = 0, base = 5, top = -1, all = 1, turns = 0, seen[4] = {0}, chunk = 7;
#pragma omp parallel for reduction(+:sum) reduction(max:top) reduction(&&:all) firstprivate(base) lastprivate(last)
    for (i = 0; i < N; i++) {
        a[i] = last = i * 37 % 101 + base;
        sum += last;
        if (last > top) top = last;
        all = all && last > 0;
    }
    printf("%ld %d %d %d\n", sum, top, last, all);
#pragma omp parallel for collapse(2) schedule(dynamic, chunk)
    for (int y = 19; y >= 0; y--)
        for (int x = 0; x < 30; x += 2) grid[y][x] = y * 100 + x;
#pragma omp parallel for schedule(guided)
    for (i = 0; i < N; i++) {
#pragma omp atomic
        histogram[(int)a[i] % 8]++;
    }
#pragma omp parallel for reduction(+:counted[:8])
    for (i = 0; i < N; i++) counted[(int)a[i] % 8]++;
    printf("%g %g %d %d\n", grid[19][28], grid[7][3], histogram[3], counted[3]);
    double total = 0;
#pragma omp parallel default(shared) private(i)
    {
        int me = omp_get_thread_num();
        double own = 0;
        seen[me] = me + omp_get_num_threads();
#pragma omp barrier
#pragma omp master
        printf("%d %d\n", seen[3], omp_in_parallel());
        orphan();
#pragma omp for nowait schedule(static, 3)
        for (i = 0; i < N; i++) own += a[i];
#pragma omp critical(adding)
        { total += own; turns++; }
#pragma omp barrier
#pragma omp single
        printf("%g %d\n", total, turns);
    }
    int x = 0, y = 0;
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        x = omp_get_num_threads();
#pragma omp section
        y = 7;
    }
    omp_set_num_threads(3);
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel if (x > 1)
    { omp_set_lock(&lock); y += omp_get_thread_num(); omp_unset_lock(&lock); }
    float dot = 0;
#pragma omp simd reduction(+:dot) safelen(8)
    for (i = 0; i < 100; i++) dot += a[i] * 2;
#pragma omp parallel for ordered
    for (i = 0; i < 5; i++) {
#pragma omp ordered
        printf("%d", i);
    }
    printf(" %d %d %g %d\n", x, y, dot, omp_get_max_threads());
}
