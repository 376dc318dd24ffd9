#include <algorithm>
#include <iostream>
#include <iterator>
#include <set>
#include <sstream>
#include <vector>
using namespace std;
int main() {
    ios_base::sync_with_stdio(false);
    istringstream numbers("5 1 4 2 3 3"), text("a b\nc"), rest("copied");
    vector<int> v((istream_iterator<int>(numbers)), istream_iterator<int>());
    string all((istreambuf_iterator<char>(text)), istreambuf_iterator<char>());
    set<int> distinct;
    copy(v.begin(), v.end(), inserter(distinct, distinct.begin()));
    cout << all << distinct.size() << rest.rdbuf() << *stable_partition(v.begin(), v.end(), [](int x) { return x % 2; });
    cout << *adjacent_find(v.begin(), v.end()) << prev_permutation(v.begin(), v.end());
    copy(v.begin(), v.end(), ostream_iterator<int>(cout, ","));
}
