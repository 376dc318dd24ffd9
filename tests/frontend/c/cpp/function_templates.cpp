#include <cstdio>
template <typename T> T largest(const T *a, int n) { T m = a[0]; for (int i = 1; i < n; i++) if (a[i] > m) m = a[i]; return m; }
template <int N> int factorial() { return N * factorial<N - 1>(); }
template <> int factorial<0>() { return 1; }
template <class T, unsigned long N> unsigned long length(T (&)[N]) { return N; }
template <class A, class B> auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <class T> int calls() { static int n; return ++n; }
template <class T> T *second(T *p) { T *q = p + 1; return q; }
template <bool Up> int step(int x) { return Up ? x + 1 : x - 1; }
template <class T> constexpr T pi = T(3.14159265358979);
struct Point { int x, y; };
int main() {
    int a[] = {3, 9, 2};
    double b[] = {1.5, -2};
    Point points[] = {{1, 2}, {3, 4}};
    calls<int>(), calls<int>();
    printf("%d %g %d %lu %g\n", largest(a, 3), largest(b, 2), factorial<6>(), length(b), add(1, 2.5));
    printf("%d %d %d %d %.9f\n", calls<int>(), calls<char>(), second(points)->y, step<false>(1), pi<float>);
}
