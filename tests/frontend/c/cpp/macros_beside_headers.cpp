#define N 4
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <iostream>
#define T float
#define size 3
#define min(a, b) ((a) < (b) ? (a) : (b))
using namespace std;
T data[N][size];
int count_of, y1, index_of;
struct timer { double start; } now;
int main(int argc, char **argv) {
    memset(::data, 0, sizeof ::data);
    T *copy = (T *)malloc(sizeof(T) * N);
    char *text = "old style";
    for (register int i = 0; i < N; i++) copy[i] = min(i, 2);
    cout << copy[3] << ' ' << text << ' ' << argc << ' ' << y1 << endl;
    free(copy);
    return EXIT_SUCCESS;
}
