#include <cstdio>
struct Loud {
    int id;
    Loud(int id) : id(id) { printf("+%d ", id); }
    Loud(const Loud &other) : id(other.id + 100) { printf("copy%d ", id); }
    ~Loud() { printf("-%d ", id); }
};
Loud first(1), second(2);
Loud make(int id) { return Loud(id); }
Loud named(int id) { Loud result(id); result.id++; return result; }
int take(Loud value) { return value.id; }
struct Pair { Loud a, b; Pair() : a(20), b(21) {} };
int early(int n) {
    Loud outer(30);
    for (int i = 0; i < 3; i++) {
        Loud inner(31 + i);
        if (i == 0) continue;
        if (i == n) return outer.id;
    }
    return 0;
}
int once() { static Loud kept(40); return kept.id++; }
int main() {
    Loud a = make(3), b = named(4);
    printf("[%d] ", take(a));
    const Loud &lasting = make(6);
    { Pair pair; Loud row[2] = {7, 8}; }
    early(1), once(), once();
    bool no = a.id == 0 && make(9).id, yes = a.id && make(10).id;
    printf("%d %d %d %d\n", no, yes, lasting.id, b.id);
}
