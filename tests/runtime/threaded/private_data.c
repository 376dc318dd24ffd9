// threadprivate data live on between regions; copyin and copyprivate spread them.
#include <omp.h>
#include <stdio.h>
int seed = 7;
double row[3] = {1, 2, 3};
#pragma omp threadprivate(seed, row)
static int next(void) {
    static int calls;
#pragma omp threadprivate(calls)
    return ++calls;
}
int main(void) {
    int total = 0, step = 5;
    seed = 9;
#pragma omp parallel copyin(seed) default(none)
    seed += omp_get_thread_num() + next(), row[1] *= seed;
#pragma omp parallel reduction(+ : total)
    {
        int given[2];
#pragma omp single copyprivate(given)
        given[0] = 100, given[1] = 1000;
        total += seed + row[1] + given[0] + given[1] + next();
    }
#pragma omp parallel for linear(step : 3) reduction(+ : total)
    for (int i = 0; i < 30; i++) total += step, step += 3;
    printf("%d %d %d\n", total, seed, step);
}
