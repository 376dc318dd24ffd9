#include <chrono>
#include <iostream>
using namespace std::chrono;
int main() {
    auto start = high_resolution_clock::now();
    volatile double sink = 0;
    for (int i = 0; i < 100000; i++) sink += i;
    steady_clock::time_point mark = steady_clock::now();
    duration<double> taken = high_resolution_clock::now() - start;
    duration<double, std::milli> in_ms = taken;
    std::cout << (taken.count() > 0) << (in_ms.count() > 999 * taken.count()) << (steady_clock::now() >= mark) << '\n';
    milliseconds span = seconds(2) + milliseconds(500);
    std::cout << span.count() << ' ' << duration_cast<seconds>(span).count() << ' ' << duration_cast<microseconds>(span).count() << '\n';
}
