#include "card.h"
#include "lab.h"

#define N 61440
#define STEPS 6000
#define PIXELS 4000000

void swing(float *x, int n, int steps);
void brighten(float *image, int pixels);

int main(void) {
    start_card();
    float *x = filled(N, 1), *image = filled(PIXELS, 2);
    swing(x, N, STEPS);
    brighten(image, PIXELS);
    report("x", x, N);
    report("image", image, PIXELS);
    return 0;
}
