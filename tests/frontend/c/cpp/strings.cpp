#include <algorithm>
#include <cctype>
#include <cstring>
#include <iostream>
#include <string>
using std::string;
string repeat(const string &s, int n) { string r; while (n--) r += s; return r; }
int main() {
    string a = "Xeon", b(3, '-'), c = a + ' ' + "Phi" + b, empty;
    std::cout << c << c.size() << c.substr(5, 3) << c.find("Phi") << c.rfind('-') << (c.find('z') == string::npos) << '\n';
    c.insert(0, "An ").replace(3, 4, "Intel").erase(c.size() - 2).append("!").push_back('?');
    std::cout << c << c.front() << c.back() << c.at(1) << strlen(c.c_str()) << empty.empty() << '\n';
    std::transform(a.begin(), a.end(), a.begin(), ::toupper);
    std::reverse(a.begin(), a.end());
    std::cout << a << (a < c) << (a == "NOEX") << ("A" != a) << (a.compare("Z") < 0) << repeat("ab", 20) << '\n';
    std::cout << std::to_string(42) + std::to_string(1.5) << std::stoi("17x") + std::stod("0.5") << '\n';
    string padded = "  trim me ";
    size_t first = padded.find_first_not_of(' '), last = padded.find_last_not_of(' ');
    a = padded.substr(first, last - first + 1);
    a += a;
    for (char &x : a) if (isspace(x)) x = '_';
    std::cout << a << std::endl;
}
