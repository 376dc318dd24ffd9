#include <cstdio>
#include <omp.h>
#include <vector>
template <class T> class Grid {
    int n;
    std::vector<T> cells;
    T scale = 2;
  public:
    explicit Grid(int n) : n(n), cells(n * n) {}
    T &operator()(int i, int j) { return cells[i * n + j]; }
    void fill() {
#pragma omp parallel for collapse(2) firstprivate(scale)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) (*this)(i, j) = scale * i + j;
    }
    T sum() const {
        T total = 0;
#pragma omp parallel for simd reduction(+ : total) schedule(static)
        for (size_t i = 0; i < cells.size(); ++i) total += cells[i];
        return total;
    }
};
int main() {
    Grid<double> a(40);
    Grid<int> b(10);
    a.fill(), b.fill();
    std::vector<int> own(2, 1), all;
#pragma omp parallel firstprivate(own)
    {
        own.push_back(omp_get_thread_num());
#pragma omp critical
        all.insert(all.end(), own.begin(), own.end());
    }
    printf("%g %d %zu %zu\n", a.sum(), b.sum(), own.size(), all.size());
}
