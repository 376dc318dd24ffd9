#include "card.h"
#include "lab.h"

#define N 57344
#define SPRINGS 42000

void pull(float *x, int n, int springs);

int main(void) {
    start_card();
    float *x = filled(N, 1);
    pull(x, N, SPRINGS);
    report("x", x, N);
    return 0;
}
