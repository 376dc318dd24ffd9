#include "lab.h"

#define N 61440
#define STEPS 10000
#define PIXELS 4000000

void swing(float *x, int n, int steps);
void brighten(float *image, int pixels);

int main(void) {
    float *x = filled(N, 1), *image = filled(PIXELS, 2);
    swing(x, N, STEPS);
    brighten(image, PIXELS);
    report("x", x, N);
    report("image", image, PIXELS);
    return 0;
}
