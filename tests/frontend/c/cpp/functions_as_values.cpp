#include <cmath>
#include <cstdio>
#include <functional>
#include <vector>
double midpoint(const std::function<double(double)> &f, double a, double b) { return (b - a) * f((a + b) / 2); }
double cube(double x) { return x * x * x; }
struct Line { double slope; double operator()(double x) const { return slope * x; } };
int main() {
    double shift = 10;
    std::vector<std::function<double(double)>> all{cube, Line{3}, [&](double x) { return x + shift; }};
    shift = 20;
    for (auto &f : all) printf("%g ", midpoint(f, 1, 3));
    std::function<int(int)> fibonacci = [&](int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); };
    std::function<void()> nothing;
    double (*root)(double) = std::sqrt;
    printf("%d %d %g\n", fibonacci(12), bool(nothing), root(16));
}
