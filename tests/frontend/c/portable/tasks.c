#include <stdio.h>
long fibonacci(int n) {
    long a, b;
    if (n < 2) return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) if (n > 10)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

int main(void) {
    int squares[10];
#pragma omp parallel
#pragma omp single
    {
        printf("%ld\n", fibonacci(18));
        for (int i = 0; i < 10; i++)
#pragma omp task
            squares[i] = i * i;
    }
    printf("%d %d\n", squares[3], squares[9]);
}
