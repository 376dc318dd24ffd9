#include <stdlib.h>

typedef struct {
    float x, y, vx, vy, mass, charge;
    long id;
} Particle;

static Particle *p;

void create(int n) { p = _mm_malloc(n * sizeof *p, 64); }
void put(int i, float x, float y, float mass, float charge) {
    p[i] = (Particle){x, y, 0, 0, mass, charge, i};
}
float x_of(int i) { return p[i].x; }
float y_of(int i) { return p[i].y; }

void step(int n, float field) {
#pragma simd
    for (int i = 0; i < n; i++) {
        p[i].vx += 0.01f * (field * p[i].charge - p[i].x);
        p[i].vy -= 0.01f * p[i].y;
        p[i].x += 0.01f * p[i].vx;
        p[i].y += 0.01f * p[i].vy;
    }
}
