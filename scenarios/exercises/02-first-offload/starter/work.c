// Each x[i] is a mass on a stiff spring, released from rest.
void swing(float *x, int n, int steps) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float place = x[i], speed = 0;
        for (int step = 0; step < steps; step++) {
            speed -= 0.01f * place * (1 + place * place);
            place += 0.01f * speed;
        }
        x[i] = place;
    }
}

void brighten(float *image, int pixels) {
#pragma omp parallel for
    for (int i = 0; i < pixels; i++) image[i] = 0.9f * image[i] + 0.1f;
}
