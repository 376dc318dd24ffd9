#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>
int main() {
    std::vector<double> v(100), sums(100), steps(100);
    std::iota(v.begin(), v.end(), 1.0);
    std::partial_sum(v.begin(), v.end(), sums.begin());
    std::adjacent_difference(sums.begin(), sums.end(), steps.begin());
    printf("%g %d %g %g %g\n", std::accumulate(v.begin(), v.end(), 0.0), std::accumulate(v.begin(), v.begin() + 5, 1, std::multiplies<int>()),
           std::inner_product(v.begin(), v.end(), v.begin(), 0.0), sums[9], steps[9]);
    typedef std::numeric_limits<float> Float;
    printf("%g %g %g %g %d\n", Float::max(), Float::min(), Float::epsilon(), -Float::infinity(), std::numeric_limits<double>::digits10);
    printf("%d %lu %g\n", std::numeric_limits<int>::min(), std::numeric_limits<size_t>::max(), std::numeric_limits<double>::lowest());
    printf("%zu %zu %g %g %d %g %d\n", sizeof std::sqrt(2.f), sizeof std::pow(2.f, 2), std::abs(-1.5), std::pow(2, 10), std::abs(-3), std::floor(7 / 2), std::isnan(Float::quiet_NaN()));
}
