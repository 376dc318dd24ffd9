#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>
int main() {
    std::istringstream in("the card and the host and the bus");
    std::map<std::string, int> counts;
    for (std::string word; in >> word;) counts[word]++;
    counts.insert(std::make_pair("zero", 0));
    counts.erase("bus");
    for (std::map<std::string, int>::iterator it = counts.begin(); it != counts.end(); ++it) std::cout << it->first << it->second << ' ';
    std::cout << counts.count("the") << (counts.find("bus") == counts.end()) << counts.at("and") << counts.rbegin()->first << '\n';
    std::map<int, std::vector<int>> groups{{5, {1}}};
    for (int i = 0; i < 300; i++) groups[i * 37 % 101].push_back(i);
    for (auto it = groups.begin(); it != groups.end();) it = it->first % 10 ? groups.erase(it) : std::next(it);
    auto copy = groups;
    for (const auto &group : copy) std::cout << group.first << ':' << group.second.back() << ' ';
    std::cout << copy.lower_bound(41)->first << ' ' << copy.size() << '\n';
}
