#include <iostream>
#include <stdexcept>
#include <string>
struct BadSize : std::runtime_error { BadSize(const std::string &why) : std::runtime_error(why) {} };
struct Own : std::exception { const char *what() const noexcept override { return "own"; } };
int checked(int n) {
    if (n < 0) throw BadSize("negative: " + std::to_string(n));
    return n > 100 ? throw std::out_of_range("large") : n;
}
int main() try {
    try { std::cout << checked(5) << '\n'; }
    catch (const BadSize &e) { std::cerr << e.what(); throw; }
    catch (...) { return 2; }
    const std::exception &own = Own();
    std::cout << BadSize("kept").what() << own.what() << '\n';
} catch (std::exception &) { return 1; }
