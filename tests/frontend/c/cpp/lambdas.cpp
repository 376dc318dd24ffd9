#include <cstdio>
template <class F> double integrate(F f, int n) { double s = 0; for (int i = 0; i < n; i++) s += f((i + 0.5) / n); return s / n; }
struct Scale {
    int factor = 3;
    int apply(int x) { return [this, x] { return factor++ * x; }(); }
};
auto adder(int k) { return [k](int x) { return x + k; }; }
int main() {
    int a = 1, b = 2, row[2] = {5, 6};
    auto by_value = [=] { return a + b + row[1]; };
    auto by_reference = [&](int x) { a += x; return [&, x] { return b * x; }(); };
    auto counter = [n = 10, &b]() mutable { b++; return n++; };
    auto generic = [](auto x, auto y) { return x * y; };
    int (*plain)(int) = [](int x) { return -x; };
    int inner = by_reference(5);
    counter();
    int counted = counter();
    Scale scale;
    scale.apply(1);
    printf("%d %d %d %d %d %g\n", by_value(), inner, a, b, counted, generic(2, 1.25));
    printf("%d %d %d %.6f\n", plain(4), scale.apply(2), adder(7)(8), integrate([b](double x) { return b * x * x; }, 100));
}
