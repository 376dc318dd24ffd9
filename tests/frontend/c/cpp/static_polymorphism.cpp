#include <cstdio>
template <class E> struct Expression { double operator[](int i) const { return static_cast<const E &>(*this)[i]; } };
struct Field : Expression<Field> {
    double values[8];
    double operator[](int i) const { return values[i]; }
    template <class E> Field &operator=(const Expression<E> &e) { for (int i = 0; i < 8; i++) values[i] = e[i]; return *this; }
};
template <class A, class B> struct Sum : Expression<Sum<A, B>> {
    const A &a; const B &b;
    Sum(const A &a, const B &b) : a(a), b(b) {}
    double operator[](int i) const { return a[i] + b[i]; }
};
template <class A, class B> Sum<A, B> operator+(const Expression<A> &a, const Expression<B> &b) {
    return Sum<A, B>(static_cast<const A &>(a), static_cast<const B &>(b));
}
template <template <class> class Box, class T> T open(Box<T> *box) { return box->inside; }
template <class T> struct Crate { T inside; };
int main() {
    Field x, y, z;
    for (int i = 0; i < 8; i++) x.values[i] = i, y.values[i] = 10 * i;
    z = x + y + x;
    Crate<short> crate = {5};
    printf("%g %d\n", z[7], open(&crate));
}
