#include <algorithm>
#include <cstdio>
#include <functional>
#include <vector>
struct Job { int cost, id; bool operator<(const Job &o) const { return cost < o.cost; } };
bool by_id(const Job &a, const Job &b) { return a.id > b.id; }
int main() {
    std::vector<int> v(200);
    unsigned seed = 1;
    for (int &x : v) x = (seed = seed * 1103515245 + 12345) >> 16 & 63;
    std::vector<Job> jobs;
    for (int i = 0; i < 40; i++) jobs.push_back({v[i] % 5, i});
    std::vector<int> w = v;
    std::nth_element(w.begin(), w.begin() + 100, w.end());
    std::sort(v.begin(), v.end());
    printf("%d %d %d\n", std::is_sorted(v.begin(), v.end()), w[100], v[100]);
    printf("%ld %ld %d\n", std::lower_bound(v.begin(), v.end(), 30) - v.begin(), std::upper_bound(v.begin(), v.end(), 30) - v.begin(), std::binary_search(v.begin(), v.end(), 64));
    v.erase(std::unique(v.begin(), v.end()), v.end());
    std::stable_sort(jobs.begin(), jobs.end());
    for (const Job &job : jobs) printf("%d ", job.id);
    std::sort(jobs.begin(), jobs.end(), by_id);
    double x[] = {2.5, -1, 9, 4};
    std::sort(x, x + 4, std::greater<double>());
    printf("\n%zu %d %g %g\n", v.size(), jobs[0].id, x[0], x[3]);
}
