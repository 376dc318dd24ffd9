#include <cstdio>
struct Base {
    int a; char tag;
    Base(int a) : a(a), tag('b') {}
    int get() const { return a; }
    static int count;
  protected:
    void bump() { a++, count++; }
};
int Base::count = 0;
struct Other { double weight = 1.5; double heavy() { return 2 * weight; } };
struct Empty {};
class Derived : public Empty, public Base, public Other {
    char more = 'm';
  public:
    using Base::Base;
    int get() { bump(); return 10 * Base::get() + (more == 'm'); }
};
struct Tail : Base { char c; Tail() : Base(1), c('t') {} };
int main() {
    Derived d(4);
    Base &base = d;
    Other *other = &d, *none = (Derived *)0;
    int own = d.get();
    printf("%d %d %g %d %d\n", own, base.get(), other->heavy(), none == 0, Base::count);
    printf("%d %zu %zu\n", static_cast<Derived *>(other) == &d, sizeof(Derived), sizeof(Tail));
    Tail tail;
    static_cast<Base &>(tail) = base;
    printf("%d %c\n", tail.a, tail.c);
}
