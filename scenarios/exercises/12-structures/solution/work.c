#include <stdlib.h>

static struct {
    float *x, *y, *vx, *vy, *mass, *charge;
} p;

static float *new_field(int n) { return _mm_malloc(n * sizeof(float), 64); }

void create(int n) {
    p.x = new_field(n), p.y = new_field(n), p.vx = new_field(n), p.vy = new_field(n);
    p.mass = new_field(n), p.charge = new_field(n);
}
void put(int i, float x, float y, float mass, float charge) {
    p.x[i] = x, p.y[i] = y, p.vx[i] = p.vy[i] = 0, p.mass[i] = mass, p.charge[i] = charge;
}
float x_of(int i) { return p.x[i]; }
float y_of(int i) { return p.y[i]; }

void step(int n, float field) {
#pragma simd
    for (int i = 0; i < n; i++) {
        p.vx[i] += 0.01f * (field * p.charge[i] - p.x[i]);
        p.vy[i] -= 0.01f * p.y[i];
        p.x[i] += 0.01f * p.vx[i];
        p.y[i] += 0.01f * p.vy[i];
    }
}
