#include <cstdio>
class Outer {
    struct Inner { int value; Inner *next; };
    Inner *head = nullptr;
    mutable int looks = 0;
    union { int whole; float real; };
    unsigned small : 3;
    friend int peek(const Outer &);
  public:
    Outer() : whole(7), small(9) {}
    ~Outer() { while (Inner *node = head) { head = node->next; delete node; } }
    Outer &push(int value);
    int total() const { looks++; int s = 0; for (Inner *n = head; n; n = n->next) s += n->value; return s; }
    int scaled(int k) const { return k * total(); }
    int a = 1, b = 2;
};
Outer &Outer::push(int value) { head = new Inner{value, head}; return *this; }
int peek(const Outer &o) { return 100 * o.looks + 10 * o.whole + o.small; }
int main() {
    Outer list, *p = &list;
    list.push(1).push(2).push(3);
    int Outer::*field = &Outer::b;
    int (Outer::*method)(int) const = &Outer::scaled;
    p->*field += (list.*method)(2);
    printf("%d %d\n", list.b, peek(list));
}
