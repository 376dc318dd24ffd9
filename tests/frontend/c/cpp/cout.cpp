#include <iomanip>
#include <iostream>
using namespace std;
int main() {
    cout << 1 << ' ' << -2L << ' ' << 3u << ' ' << 1.5f << ' ' << 1e-7 << ' ' << 1234567.0 << ' ' << true << endl;
    cout << fixed << setprecision(3) << 3.14159 << ' ' << scientific << 1234.5 << defaultfloat << ' ' << 0.1 << '\n';
    cout << setw(6) << 42 << '|' << left << setw(6) << "ab" << '|' << right << setfill('0') << setw(4) << 7 << endl;
    cout << hex << 255 << ' ' << showbase << uppercase << 255 << ' ' << oct << 8 << dec << noshowbase << endl;
    cout << boolalpha << (1 < 2) << ' ' << showpos << 5 << noshowpos << ' ' << internal << setw(5) << -3 << flush;
    cout.precision(10);
    cout.setf(ios::fixed, ios::floatfield);
    cout << ' ' << 1.0 / 3;
    cout.unsetf(ios::floatfield);
    cout.width(8);
    cout << 2.5 << (unsigned char)65 << (short)-4 << 18446744073709551615ul << showpoint << ' ' << 2.0;
    cout.put('\n').write("end\n", 4);
    cerr << "not on the output" << endl;
}
