#include <iostream>
#include <type_traits>
#include <utility>
void print() { std::cout << '\n'; }
template <class T, class... Rest> void print(const T &first, const Rest &...rest) {
    std::cout << first << '/' << sizeof...(rest) << ' ';
    print(rest...);
}
template <class F, class... Arguments> auto call(F f, Arguments &&...arguments) { return f(std::forward<Arguments>(arguments)...); }
template <int... Numbers> int total() { int sum = 0; for (int x : {Numbers...}) sum += x; return sum; }
template <class T> typename std::enable_if<std::is_integral<T>::value, const char *>::type kind(T) { return "whole"; }
template <class T> typename std::enable_if<std::is_floating_point<T>::value, const char *>::type kind(T) { return "real"; }
int add_to(int &total, int x) { return total += x; }
int main() {
    int n = 1;
    call(add_to, n, 4);
    print(n, "two", 3.5, 'c', total<1, 2, 3>(), kind(1), kind(1.f), std::is_same<int, long>::value);
}
