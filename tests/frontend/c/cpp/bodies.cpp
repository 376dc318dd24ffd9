#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>
struct Particle { float x, y, z, vx = 0, vy = 0, vz = 0; };
class System {
    std::vector<Particle> particles;
  public:
    System(int n) : particles(n) {
        srand(1);
        for (Particle &p : particles) p.x = rand() % 100, p.y = rand() % 100, p.z = rand() % 100;
    }
    void step(const float dt) {
        const int n = particles.size();
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            float fx = 0, fy = 0, fz = 0;
            for (int j = 0; j < n; j++) {
                const Particle &a = particles[i], &b = particles[j];
                const float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
                const float inverse = 1.0f / std::sqrt(dx * dx + dy * dy + dz * dz + 1e-2f);
                const float cubed = inverse * inverse * inverse;
                fx += dx * cubed, fy += dy * cubed, fz += dz * cubed;
            }
            particles[i].vx += dt * fx, particles[i].vy += dt * fy, particles[i].vz += dt * fz;
        }
        for (auto &p : particles) p.x += dt * p.vx, p.y += dt * p.vy, p.z += dt * p.vz;
    }
    const Particle &operator[](int i) const { return particles[i]; }
};
int main() {
    System system(64);
    for (int k = 0; k < 3; k++) system.step(2);
    printf("%.2f %.4f\n", system[5].x, system[9].vz);
}
