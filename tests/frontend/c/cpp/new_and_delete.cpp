#include <cstdio>
#include <cstdlib>
#include <new>
struct Item { static int alive; int id; Item(int id = -1) : id(id) { alive++; } ~Item() { alive--; printf("~%d ", id); } };
int Item::alive;
struct Pooled {
    int x = 3;
    static void *operator new(size_t size) { printf("new %zu ", size); return malloc(size); }
    static void operator delete(void *p) { puts("delete"); free(p); }
};
int main() {
    int n = 3, *one = new int(5), *zeros = new int[n](), *some = new int[4]{1, 2};
    double **rows = new double *[n], (*flat)[4] = new double[n][4];
    for (int i = 0; i < n; i++) rows[i] = new double[2]{1.0 * i, 2.0 * i}, flat[i][3] = i;
    Item *items = new Item[n]{1, 2}, *safe = new (std::nothrow) Item(9);
    alignas(Item) char room[sizeof(Item)];
    Item *placed = new (room) Item(7);
    printf("%d %d %d %g %g %d\n", *one, zeros[2], some[1] + some[3], rows[2][1], flat[2][3], Item::alive);
    placed->~Item();
    delete[] items; delete safe; delete one; delete[] flat; delete (Item *)0;
    delete new Pooled;
}
