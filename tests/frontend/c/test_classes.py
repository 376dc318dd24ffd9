"""C++ with Intel's extensions, and its loops beside the same ones in C."""

import pytest

from host_programs import faults

TWINS = {
    "an index": "for (size_t i = 0; i < a.size(); i++) a[i] += 2 * b[i];",
    "iterators": "auto y = b.begin();"
    "for (auto x = a.begin(); x != a.end(); ++x, ++y) *x += 2 * *y;",
    "a range": "const float *y = b.data(); for (float &x : a) x += 2 * *y++;",
    "a lambda": "auto y = b.begin();"
    "for_each(a.begin(), a.end(), [&](float &x) { x += 2 * *y++; });",
}
PLAIN = """
    float *p = &a[0]; const float *q = &b[0];
    for (long i = 0, n = a.size(); i < n; i++) p[i] += 2 * q[i];
"""
TIMED = """
    #include <algorithm>
    #include <vector>
    using namespace std;
    __attribute__((noinline)) void update(vector<float> &a, const vector<float> &b) { %s }
    ---
    vector<float> a(20000, 1), b(20000, 2);
    update(a, b);
    double start = omp_get_wtime();
    update(a, b);
    printf("%%g %%g", a[19999], omp_get_wtime() - start);
"""


@pytest.mark.parametrize("way", TWINS)
def test_a_loop_over_a_vector_takes_the_time_of_its_twin_in_c(c, way):
    runs = (c(TIMED % loop, name="lab.cpp") for loop in (TWINS[way], PLAIN))
    own, plain = ([float(word) for word in result.stdout.split()] for result in runs)
    assert own == pytest.approx(plain, rel=0.03) and own[0] == 9


def test_pragmas_notation_and_cilk_in_a_template(c):
    text = """
        template <class T> struct Row {
            T *d;
            int n;
            Row(int n) : d(new T[n]), n(n) { d[0:n] = __sec_implicit_index(0); }
            T dot(const Row &other) const { return __sec_reduce_add(d[0:n] * other.d[0:n]); }
            void scale(T k) {
                #pragma offload target(mic) inout(d : length(n)) in(n)
                #pragma omp parallel for
                #pragma simd
                for (int i = 0; i < n; i++) d[i] *= k;
            }
            long fibonacci(int k) {
                if (k < 2) return k;
                long a = _Cilk_spawn fibonacci(k - 1), b = fibonacci(k - 2);
                _Cilk_sync;
                return a + b;
            }
            void fill() { _Cilk_for (int i = 0; i < n; i++) d[i] = 1; }
        };
        ---
        Row<float> a(10);
        Row<int> b(4);
        a.scale(2), b.fill();
        printf("%g %d %ld", a.dot(a), b.dot(b), b.fibonacci(10));
    """
    result = c(text, name="lab.cpp")
    assert faults(result) == [] and result.stdout == f"{sum(4 * k * k for k in range(10))} 4 55"


def test_a_shared_class(c):
    text = """
        class _Cilk_shared Counter {
          public:
            int n, side;
            Counter() : n(1) {}
            void add(int k) { n += k, side = _Offload_get_device_number(); }
        };
        _Cilk_shared Counter counter;
        ---
        counter.add(2);
        _Cilk_offload counter.add(4);
        printf("%d %d", counter.n, counter.side);
    """
    result = c(text, name="lab.cpp")
    assert faults(result) == [] and result.stdout == "7 0"
