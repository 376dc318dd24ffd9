#include <algorithm>
#include <iostream>
#include <iterator>
#include <vector>
using namespace std;
template <class C> void show(const C &c) { copy(begin(c), end(c), ostream_iterator<int>(cout, " ")); cout << '\n'; }
int main() {
    vector<int> v(8), evens;
    int next = 0, raw[4];
    generate(v.begin(), v.end(), [&] { return next++ * 5 % 8; });
    copy_if(v.begin(), v.end(), back_inserter(evens), [](int x) { return x % 2 == 0; });
    fill_n(raw, 4, 3);
    transform(raw, raw + 4, evens.begin(), raw, [](int a, int b) { return a * b; });
    show(v), show(evens), show(raw);
    cout << *max_element(v.begin(), v.end()) << min_element(v.begin(), v.end()) - v.begin() << count(raw, raw + 4, 6)
         << distance(v.begin(), find(v.begin(), v.end(), 4)) << max(2, 3) << min({4, 2, 8})
         << all_of(v.begin(), v.end(), [](int x) { return x < 8; }) << equal(raw, raw + 4, v.begin()) << '\n';
    rotate(v.begin(), v.begin() + 3, v.end());
    replace(v.begin(), v.end(), 0, 9);
    v.erase(remove_if(v.begin(), v.end(), [](int x) { return x % 3 == 1; }), v.end());
    for_each(v.begin(), v.end(), [](int &x) { x = -x; });
    show(v);
    int order[] = {1, 2, 3};
    while (next_permutation(order, order + 3)) show(order);
}
