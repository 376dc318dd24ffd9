#include <cstdio>
template <class T, int Rows, int Columns = Rows> class Matrix {
    T cells[Rows][Columns];
  public:
    typedef T value_type;
    static const int size = Rows * Columns;
    Matrix(T start = T());
    T *operator[](int r) { return cells[r]; }
    template <int K> Matrix<T, Rows, K> operator*(Matrix<T, Columns, K> &other) {
        Matrix<T, Rows, K> product;
        for (int r = 0; r < Rows; r++)
            for (int k = 0; k < K; k++) {
                product[r][k] = 0;
                for (int c = 0; c < Columns; c++) product[r][k] += cells[r][c] * other[c][k];
            }
        return product;
    }
};
template <class T, int Rows, int Columns> Matrix<T, Rows, Columns>::Matrix(T start) {
    for (auto &row : cells) for (T &cell : row) cell = start++;
}
template <class T> struct Name { static const char *get() { return "other"; } };
template <class T> struct Name<T *> { static const char *get() { return "pointer"; } };
template <> struct Name<int> { static const char *get() { return "int"; } };
template <int N> struct Fibonacci { enum { value = Fibonacci<N - 1>::value + Fibonacci<N - 2>::value }; };
template <> struct Fibonacci<1> { enum { value = 1 }; };
template <> struct Fibonacci<0> { enum { value = 0 }; };
template <class T> struct Counted { static int made; Counted() { made++; } };
template <class T> int Counted<T>::made = 10;
template <class T> using Square = Matrix<T, 2>;
int main() {
    Square<double> a(1), *p = &a;
    Matrix<double, 2, 3> b(2), *q = &b;
    auto c = *p * *q;
    Counted<int> x[3];
    printf("%g %d %s %s %s\n", c[1][2], c.size, Name<int>::get(), Name<int *>::get(), Name<char>::get());
    printf("%d %d %d\n", Fibonacci<20>::value, Counted<int>::made, Counted<char>::made);
}
