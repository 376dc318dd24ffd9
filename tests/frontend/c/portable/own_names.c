#include <stdio.h>
#include <stdlib.h>
/* The library has functions and variables of these names too. */
int next = 3, table[2] = {1, 2}, front;
static double split(double x) { return x / 2; }
int index(int i) { return table[i]; }
int main(void) {
    struct timeval through_stdlib = {1, 2};
    char digits[4] = {'1', '.', '5', ' '};
    FILE *file = tmpfile();
    int x, count = 0;
    fputs("1 2 3", file), rewind(file);
    while (!feof(file)) count += fscanf(file, "%d", &x);
    srand(next), srand48(front);
    printf("%d %.6f %d ", rand(), split(drand48()), index(1));
    printf("%g %d %ld\n", atof(digits), count, through_stdlib.tv_usec);
}
