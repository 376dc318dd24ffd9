#include <cstdio>
enum class Color : char { red, green = 5, blue };
enum Flags { none = 0, fast = 1 << 2, safe = 1 << 3 };
constexpr int square(int x) { return x * x; }
constexpr long power(long x, int n) { long r = 1; while (n--) r *= x; return r; }
const int N = square(4);
constexpr double half = 1.0 / 2;
struct Limits { static constexpr int most = 3 * N; static const long big = power(2, 40); };
struct Point { int x, y; constexpr int norm() const { return x * x + y * y; } };
constexpr Point corner{3, 4};
float table[N + square(2)];
static_assert(corner.norm() == 25, "Pythagoras");
int main() {
    Color c = Color::blue;
    switch (c) { case Color::red: puts("red"); break; case Color::blue: puts("blue"); default: break; }
    int local[corner.norm()];
    printf("%d %zu %d %zu %zu\n", static_cast<int>(c), sizeof c, Flags(fast | safe), sizeof table, sizeof local);
    printf("%d %ld %g %d %d %zu\n", Limits::most, Limits::big, half, corner.y, 0b1010 + 1'000, alignof(double));
    puts(R"(raw \n "text")");
}
