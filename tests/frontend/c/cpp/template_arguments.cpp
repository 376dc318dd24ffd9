#include <cstdint>
#include <cstdio>
enum Size : uint8_t { large = 200 };
template <class T, class U = T *, int N = sizeof(T)> struct Defaults { U u; char c[N]; };
template <class T> struct Outer { struct Inner { T a, b; }; template <class V> struct Deep { T t; V v; }; };
template <char C> struct ByLetter { int x[C % 5 + 1]; };
template <Size S> struct ByEnum { int x[S]; };
template <class... T> struct ByCount { char c[sizeof...(T) + 1]; };
template <int (*F)(int)> int call(int x) { return F(x); }
int negate(int x) { return -x; }
#define STRIDE(...) { __VA_ARGS__ row[2], *p = row; printf("%ld ", (char *)(p + 1) - (char *)p); }
int main() {
    STRIDE(Defaults<int>) STRIDE(Defaults<int, char>) STRIDE(Outer<short>::Inner) STRIDE(Outer<long>::Deep<char>)
    STRIDE(ByLetter<'a'>) STRIDE(ByLetter<'\n'>) STRIDE(ByEnum<large>) STRIDE(ByCount<>) STRIDE(ByCount<int, char>)
    printf("%d\n", call<negate>(3));
}
