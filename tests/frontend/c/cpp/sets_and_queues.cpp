#include <functional>
#include <iostream>
#include <queue>
#include <set>
#include <stack>
#include <vector>
int main() {
    std::set<int> seen{5, 1, 3};
    std::set<int, std::greater<int>> down(seen.begin(), seen.end());
    std::multiset<char> letters{'b', 'a', 'b'};
    std::cout << seen.insert(3).second;
    std::cout << *seen.insert(4).first << *down.begin() << letters.count('b') << '\n';
    std::queue<int> open;
    std::stack<int> path;
    std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<std::pair<int, int>>> nearest;
    for (open.push(2); !open.empty(); open.pop())
        for (int next : {open.front() * 2 % 11, open.front() * 3 % 11})
            if (seen.insert(next).second) open.push(next), path.push(next), nearest.push({next % 3, next});
    for (; !path.empty(); path.pop(), nearest.pop()) std::cout << path.top() << '/' << nearest.top().second << ' ';
    for (int x : seen) std::cout << x << ',';
    std::cout << '\n';
}
