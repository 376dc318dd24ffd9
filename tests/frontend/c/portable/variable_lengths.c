#include <stdio.h>
#include <stdlib.h>
struct three { int a[3]; } make(void) { return (struct three){{1, 2, 3}}; }
static int *middle = &((int[]){1, 2, 3})[1];
int main(void) {
    int n = 3;
    typedef int Row[n];
    Row *rows = malloc(2 * sizeof(Row));
    n = 10;
    Row own;
    double (*grid)[n][2] = calloc(2, sizeof *grid);
    rows[1][2] = 5, grid[1][9][1] = 2;
    printf("%zu %d %g %zu %d %d\n", sizeof own, ((int *)rows)[5], ((double *)grid)[39], sizeof(int[n][3]), *middle, make().a[1]);
}
