// Teams inside teams, each with its own barriers and control variables.
#include <omp.h>
#include <stdio.h>
int cells[3][4], sums[3];
int main(void) {
    omp_set_nested(1);
#pragma omp parallel num_threads(3)
    {
        int outer = omp_get_thread_num();
        omp_set_num_threads(outer + 2);
#pragma omp parallel
        {
            int inner = omp_get_thread_num(), size = omp_get_team_size(2);
            cells[omp_get_ancestor_thread_num(1)][inner] = 10 * omp_get_active_level() + size;
#pragma omp barrier
#pragma omp atomic
            sums[outer] += cells[outer][(inner + 1) % size];
        }
    }
    printf("%d %d %d %d\n", sums[0], sums[1], sums[2], omp_get_max_threads());
}
