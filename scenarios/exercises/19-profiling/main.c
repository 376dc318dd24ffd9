#include "lab.h"

#define SIDE 256

void develop(float *print, float *image, int side);

int main(void) {
    float *image = filled(SIDE * SIDE, 1), *print = filled(SIDE * SIDE, 2);
    develop(print, image, SIDE);
    report("print", print, SIDE * SIDE);
    return 0;
}
