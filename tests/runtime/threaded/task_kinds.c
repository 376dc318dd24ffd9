// Tasks with dependences, groups, loops of tasks and undeferred ones.
#include <omp.h>
#include <stdio.h>
static long fib(int n) {
    long a, b;
    if (n < 2) return n;
#pragma omp task shared(a) final(n < 8)
    a = fib(n - 1);
#pragma omp task shared(b) if (n > 10)
    b = fib(n - 2);
#pragma omp taskwait
    return a + b;
}
int main(void) {
    int x = 1, y = 0, z = 0, last = -1, squares[100];
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskgroup
        {
#pragma omp task depend(inout : x)
            x *= 5;
#pragma omp task depend(in : x) depend(out : y)
            y = x + 1;
#pragma omp task depend(in : x) depend(out : z)
            z = x + 2;
#pragma omp task depend(in : y, z) depend(out : x)
            x = y * z;
        }
#pragma omp taskloop grainsize(7) lastprivate(last)
        for (int i = 0; i < 100; i++) last = squares[i] = i * i + x;
        printf("%d %d %d %ld\n", x, last, squares[50], fib(15));
    }
}
