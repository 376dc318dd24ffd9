#include <cassert>
#include <cstring>
#include <iostream>
#include <list>
#include <string>
#include <vector>
using namespace std;
void never_called() { list<int> items; items.push_back(1); }
class Matrix {
    int n;
    double **rows;
  public:
    explicit Matrix(int n);
    Matrix(const Matrix &);
    ~Matrix();
    static Matrix identity(int n);
    Matrix operator+(const Matrix &other) const;
    friend ostream &operator<<(ostream &out, const Matrix &m) { for (int i = 0; i < m.n; i++) out << m.rows[i][0] << ' '; return out; }
};
Matrix::Matrix(int n) : n(n), rows(new double *[n]) {
    for (int i = 0; i < n; i++) memset(rows[i] = new double[n], 0, n * sizeof(double));
}
Matrix::Matrix(const Matrix &m) : Matrix(m.n) { for (int i = 0; i < n; i++) copy(m.rows[i], m.rows[i] + n, rows[i]); }
Matrix::~Matrix() { for (int i = 0; i < n; i++) delete[] rows[i]; delete[] rows; }
Matrix Matrix::identity(int n) { Matrix m(n); for (int i = 0; i < n; i++) m.rows[i][i] = 1; return m; }
Matrix Matrix::operator+(const Matrix &other) const {
    Matrix sum(*this);
    if (n != other.n) return other;
    for (int i = 0; i < n; i++) sum.rows[i][0] += other.rows[i][0];
    return sum;
}
static const string names[] = {"a", "bb"}, &kept = "temporary";
main(int argc, char **argv) {
    assert(argc == 1 && "no arguments");
    cout << Matrix::identity(3) + Matrix::identity(3) << names[1] << kept << vector<string>(argv, argv + argc).size() << endl;
}
