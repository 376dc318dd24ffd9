#include "card.h"
#include "lab.h"

#define N 61440
#define STEPS 1000

double swing(float *x, float *others, int n, int steps);

int main(void) {
    start_card();
    float *x = filled(N, 1), *others = filled(N, 2);
    x[0] = x[N - 1] = others[0] = others[N - 1] = 1;  // so that the energy depends on both ends
    printf("result energy %.9g\n", swing(x, others, N, STEPS));
    report("x", x, N);
    return 0;
}
