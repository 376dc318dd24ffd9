// Develops a square photograph in four stages.
#include <math.h>

float mean(const float *image, int pixels) {
    float sum = 0;
    for (int i = 0; i < pixels; i++) sum += image[i];
    return sum / pixels;
}

void sharpen(float *restrict out, const float *restrict in, int side) {
    for (int row = 1; row < side - 1; row++)
        for (int i = row * side + 1; i < (row + 1) * side - 1; i++)
            out[i] = 2 * in[i] - 0.25f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

void expose(float *restrict out, const float *restrict in, int side) {
    float brightness = mean(in, side * side);
    for (int row = 0; row < side; row++) {
        float gain = (1 + 0.2f * row / side) / brightness;
        for (int column = 0; column < side; column++)
            out[row * side + column] = gain * in[row * side + column];
    }
}

void shade(float *image, int side) {
    float light[side];
    for (int column = 0; column < side; column++) light[column] = pow(cos(0.5 - 1.0 * column / side), 2.2);
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) image[row * side + column] *= light[column];
}

void develop(float *print, float *image, int side) {
    expose(print, image, side);
    shade(print, side);
    sharpen(image, print, side);
    for (int i = 0; i < side * side; i++) print[i] = 0.5f * (print[i] + image[i]);
}
