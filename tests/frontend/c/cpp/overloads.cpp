#include <cstdio>
void show(int x) { printf("int %d\n", x); }
void show(long x) { printf("long %ld\n", x); }
void show(double x, int digits = 2) { printf("double %.*f\n", digits, x); }
void show(const char *x) { printf("text %s\n", x); }
void show(bool x) { printf("bool %d\n", x); }
void show(decltype(nullptr)) { puts("null"); }
struct Meter { double value; operator double() const { return value; } };
struct Flag { explicit operator bool() const { return true; } };
constexpr double operator"" _km(long double x) { return 1000 * x; }
int main() {
    show('a'), show(1L), show(1.5f), show(2.25, 1), show("x"), show(3 > 2), show(nullptr);
    show(Meter{4}), show(1.5_km);
    void (*chosen)(long) = show;
    chosen(9);
    if (Flag()) puts("flag");
}
