#include <array>
#include <iostream>
#include <string>
#include <utility>
std::pair<int, double> divide(int a, int b) { return {a / b, double(a) / b}; }
std::array<float, 3> scaled(std::array<float, 3> v, float k) { for (auto &x : v) x *= k; return v; }
int main() {
    std::array<float, 3> v = {{1, 2, 3}}, w = scaled(v, 2), zeros{};
    std::array<std::array<int, 2>, 2> grid;
    grid[0].fill(4), grid[1] = grid[0];
    auto p = divide(7, 2);
    std::pair<std::string, int> q = std::make_pair("key", 3), r("lock", 1);
    std::swap(q, r);
    std::cout << w[2] << v.back() << zeros.at(1) << w.size() << grid[1][1] << (v == w) << sizeof grid << '\n';
    std::cout << p.first << ' ' << p.second << ' ' << q.first << r.second << (r < q) << '\n';
}
