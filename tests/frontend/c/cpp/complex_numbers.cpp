#include <complex>
#include <iostream>
#include <vector>
typedef std::complex<double> Complex;
void fft(std::vector<Complex> &x) {
    const size_t n = x.size();
    if (n < 2) return;
    std::vector<Complex> even(n / 2), odd(n / 2);
    for (size_t i = 0; i < n / 2; i++) even[i] = x[2 * i], odd[i] = x[2 * i + 1];
    fft(even), fft(odd);
    for (size_t k = 0; k < n / 2; k++) {
        Complex t = std::polar(1.0, -2 * M_PI * k / n) * odd[k];
        x[k] = even[k] + t, x[k + n / 2] = even[k] - t;
    }
}
int main() {
    std::vector<Complex> x{1, 2, 3, 4, 0, 0, 1, {0, 1}};
    fft(x);
    for (Complex z : x) std::cout << z << ' ';
    std::complex<float> c(-0.5f, 0.6f), z;
    int steps = 0;
    while (norm(z) < 4 && steps < 50) z = z * z + c, steps++;
    Complex w(3, 4);
    std::cout << steps << ' ' << abs(w) << conj(w) << w / Complex(1, 2) << sqrt(w) << exp(w).imag() << ' ' << arg(2.0 * w) << '\n';
}
