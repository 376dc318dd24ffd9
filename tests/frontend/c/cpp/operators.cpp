#include <cmath>
#include <iostream>
struct Vec {
    float x, y, z;
    Vec(float x = 0, float y = 0, float z = 0) : x(x), y(y), z(z) {}
    Vec operator+(const Vec &o) const { return Vec(x + o.x, y + o.y, z + o.z); }
    Vec operator-() const { return {-x, -y, -z}; }
    Vec &operator*=(float k) { x *= k; y *= k; z *= k; return *this; }
    bool operator==(const Vec &o) const { return x == o.x && y == o.y && z == o.z; }
    float operator()(Vec o) const { return x * o.x + y * o.y + z * o.z; }
    friend Vec operator*(float k, Vec v) { return v *= k; }
};
std::ostream &operator<<(std::ostream &out, const Vec &v) { return out << '(' << v.x << ", " << v.y << ", " << v.z << ')'; }
struct Counter {
    int n;
    Counter &operator++() { n++; return *this; }
    Counter operator++(int) { Counter old = *this; n++; return old; }
    Counter *operator->() { return this; }
};
int main() {
    Vec a(1, 2, 3), b = 2 * a + -Vec(1);
    a = a + a + b;
    std::cout << a << b << (a == b) << ' ' << std::sqrt(a(b)) << std::endl;
    Counter c{0};
    std::cout << (c++).n;
    std::cout << (++c)->n << '\n';
}
