#include <cstdio>
#include <cstdlib>
#include <vector>
template <class T, int Boundary = 64> struct Aligned {
    typedef T value_type;
    template <class U> struct rebind { typedef Aligned<U, Boundary> other; };
    T *allocate(size_t n) { void *p; return posix_memalign(&p, Boundary, n * sizeof(T)) ? nullptr : static_cast<T *>(p); }
    void deallocate(T *p, size_t) { free(p); }
};
struct alignas(32) Wide { float lanes[3]; };
extern "C" { static inline long offset(const void *p, long boundary) { return reinterpret_cast<long>(p) % boundary; } }
int main() {
    std::vector<float, Aligned<float>> a(100, 1.f);
    std::vector<float, Aligned<float, 4096>> b(a.begin(), a.end()), *pointer = &b;
    Wide wide[2];
    float *__restrict__ raw = a.data();
    for (int i = 0; i < 100; i++) raw[i] += (*pointer)[i] * i;
    printf("%ld %ld %ld %zu %g\n", offset(raw, 64), offset(b.data(), 4096), offset(wide, 32), sizeof wide, a[99]);
}
