#include <cstdio>
#include <initializer_list>
struct Range {
    int from, to;
    struct Iterator {
        int at;
        int operator*() const { return at; }
        void operator++() { at += 2; }
        bool operator!=(const Iterator &o) const { return at < o.at; }
    };
    Iterator begin() const { return {from}; }
    Iterator end() const { return {to}; }
};
int sum(std::initializer_list<int> items) { int s = 0; for (auto x : items) s += x; return s + items.size(); }
int main() {
    int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
    for (auto &row : table) for (int &x : row) x *= 2;
    for (const auto &row : table) { auto *p = row; printf("%d ", p[2]); }
    for (int i : Range{1, 12}) { if (i == 3) continue; if (i > 8) break; printf("%d ", i); }
    for (char c : "ab") printf("%d ", c);
    if (int s = sum({1, 2, 3})) printf("%d\n", s);
}
