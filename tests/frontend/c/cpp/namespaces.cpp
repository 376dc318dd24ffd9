#include <cstdio>
namespace grid {
int size = 4;
struct Cell { int x; };
namespace fine { int size = 16; struct Cell { double x, y; }; int area() { return size * grid::size; } }
int area(Cell *cell);
inline namespace v2 { typedef Cell *Row; }
}
int grid::area(Cell *cell) { return cell[1].x * size; }
namespace { int size = 1; struct Cell { char x; }; }
namespace small = grid::fine;
int main() {
    grid::Cell coarse[2] = {{2}, {3}};
    grid::Row row = coarse;
    Cell own[2] = {{'a'}, {'b'}}, *first = own;
    printf("%d %d %d %c\n", size, small::area(), area(row), first[1].x);
    {
        using small::Cell;
        Cell cells[2] = {{1, 2}, {3, 4}}, *p = cells;
        printf("%g %zu\n", (p + 1)->y, sizeof *p);
    }
}
