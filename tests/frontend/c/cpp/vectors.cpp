#include <iostream>
#include <vector>
using namespace std;
void show(const vector<int> &v) { for (size_t i = 0; i < v.size(); i++) cout << v[i] << ' '; cout << endl; }
vector<int> squares(int n) { vector<int> v; for (int i = 0; i < n; i++) v.push_back(i * i); return v; }
int main() {
    vector<int> a = squares(6), b(3, 7), c{1, 2}, d(a.begin() + 1, a.end() - 2), e(2);
    a.insert(a.begin() + 1, 99), a.erase(a.begin() + 3), a.pop_back();
    a.insert(a.end(), b.begin(), b.end());
    a.push_back(a[0]);
    b.resize(5), c.assign(3, 4), d.swap(e);
    show(a), show(b), show(c), show(d), show(e);
    c = a;
    c.erase(c.begin(), c.begin() + 2);
    for (vector<int>::reverse_iterator it = c.rbegin(); it != c.rend(); ++it) cout << *it << ',';
    for (vector<int>::const_iterator it = b.begin(); it != b.end(); it++) cout << *it << ';';
    cout << (a == c) << (a < c) << a.front() << a.back() << a.at(2) << squares(5).capacity() << endl;
    vector<bool> sieve(20, true);
    for (int i = 2; i < 20; i++) if (sieve[i]) { cout << i << ' '; for (int j = 2 * i; j < 20; j += i) sieve[j] = false; }
    a.clear();
    cout << a.empty() << endl;
}
