#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
template <class T> std::string text(T x) { std::ostringstream out; out << x; return out.str(); }
int main() {
    std::istringstream in("12 -3.5e1 word x\nsecond line\na,b,,c");
    int n; double x; std::string word, line; char c;
    in >> n >> x >> word >> c;
    in.ignore();
    std::getline(in, line);
    std::cout << n << '|' << x << '|' << word << '|' << c << '|' << line << '\n';
    while (getline(in, word, ',')) std::cout << '[' << word << ']';
    std::stringstream both;
    both << std::setw(4) << 17 << " oops";
    both >> n;
    std::cout << n << bool(both);
    both >> n;
    std::cout << both.fail() << n;
    both.clear(), both.str("5");
    both >> n;
    std::cout << n << both.eof() << text(2.5) + text('c') << std::endl;
}
