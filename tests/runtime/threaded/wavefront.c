// A doacross loop, and an ordered one.
#include <stdio.h>
int table[40][40];
int main(void) {
    for (int k = 0; k < 40; k++) table[0][k] = table[k][0] = 1;
#pragma omp parallel for ordered(2) schedule(static, 1)
    for (int i = 1; i < 40; i++)
        for (int j = 1; j < 40; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            table[i][j] = (table[i - 1][j] + table[i][j - 1]) % 1009;
#pragma omp ordered depend(source)
        }
#pragma omp parallel for ordered schedule(dynamic, 2)
    for (int i = 39; i > 20; i -= 2)
        if (i % 3) {
#pragma omp ordered
            printf("%d ", table[i][39]);
        }
}
