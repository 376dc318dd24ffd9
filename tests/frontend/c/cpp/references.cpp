#include <cstdio>
void swap(int &a, int &b) { int t = a; a = b; b = t; }
int &larger(int &a, int &b) { return a > b ? a : b; }
double twice(const double &x) { return 2 * x; }
void advance(int *&p) { ++p; }
int sum(const int (&a)[3]) { return a[0] + a[1] + a[2]; }
struct Holder { int &target; void bump() const { target++; } };
int global = 5, &alias = global;
int main() {
    int a = 1, b = 2, row[3] = {4, 5, 6}, *p = row;
    swap(a, b);
    larger(a, b) = 10;
    advance(p);
    const int &temporary = a + b;
    int &&moved = 7;
    Holder holder{b};
    holder.bump();
    alias += ++moved;
    (a < b ? a : b) += 100;
    printf("%d %d %g %d %d %d %d\n", a, b, twice(a), *p, sum(row), temporary, global);
}
