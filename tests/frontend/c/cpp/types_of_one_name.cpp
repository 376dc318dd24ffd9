#include <cstdio>
typedef float real;
namespace wide { typedef double real; real *make() { static real row[2] = {1.5, 2.5}; return row; } }
struct Text { typedef char real; real *letters; real at(int i) { return letters[i]; } };
template <class T> int width(T *rows) { T *next = rows + 1; return (char *)next - (char *)rows; }
template <class T> int local() { struct Cell { T a[3]; } cells[2] = {}, *p = cells; p[1].a[2] = 7; return sizeof *p + cells[1].a[2]; }
int shadowed(int n) {
    struct Cell { int a; } outer[2] = {{1}, {n}}, *p = outer;
    { struct Cell { long a, b; } inner[2] = {{3, 4}, {5, 6}}, *q = inner; return p[1].a + q[1].b; }
}
int main() {
    int table[2][3];
    char letters[] = "ab";
    auto *row = wide::make();
    decltype(row) same = row;
    auto (*function)() = wide::make;
    printf("%d %d %d %d %c\n", width(table), shadowed(2), local<char>(), local<double>(), Text{letters}.at(1));
    printf("%g %g %g %g\n", wide::make()[1], *(row + 1), same[1], function()[1]);
}
