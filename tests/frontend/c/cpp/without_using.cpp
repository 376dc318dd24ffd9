#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>
typedef int (*Task)(std::vector<void *> given);
int count_of(std::vector<void *> given) { return given.size(); }
int main() {
    std::vector<int> v{3, 1, 2};
    std::vector<Task> tasks(1, count_of);
    int a[2] = {1, 2}, b[2] = {3, 4};
    sort(v.begin(), v.end());
    std::swap(a, b);
    printf("%d %d %d %d\n", v[0], accumulate(v.begin(), v.end(), 0), a[1], tasks[0]({a, b}));
}
