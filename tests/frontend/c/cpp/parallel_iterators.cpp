#include <cstdio>
#include <string>
#include <vector>
template <class F> void parallel_for(int n, F body) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) body(i);
}
long fibonacci(int n) {
    if (n < 2) return n;
    long a, b;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}
void total(const std::vector<float> &v, double &sum) {
#pragma omp parallel for reduction(+ : sum)
    for (auto it = v.begin(); it < v.end(); ++it) sum += *it;
}
int main() {
    std::vector<float> v(1000);
    parallel_for(v.size(), [&](int i) { v[i] = i % 7; });
#pragma omp parallel for
    for (std::vector<float>::iterator it = v.begin(); it != v.end(); it++) *it *= 2;
#pragma omp parallel for
    for (float &x : v) x += 1;
    double sum = 0;
    total(v, sum);
    std::string last;
#pragma omp parallel for lastprivate(last)
    for (int i = 0; i < 8; i++) last = std::to_string(i);
    long number;
#pragma omp parallel
#pragma omp single
    number = fibonacci(10);
    printf("%g %s %ld\n", sum, last.c_str(), number);
}
