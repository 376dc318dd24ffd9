// A struct with a pointer goes to the card in pieces, and is put together there.
#include <stdio.h>
#include <stdlib.h>

#define N 1000

typedef struct {
    int length;
    double *values;
} Series;

__attribute__((target(mic))) double mean(Series series) {
    return __sec_reduce_add(series.values[0 : series.length]) / series.length;
}

int main(void) {
    Series series = {N, malloc(N * sizeof(double))};
    for (int i = 0; i < N; i++) series.values[i] = i;

    // A copy of the struct itself would hold the host's pointer, which means nothing on the card.
    int length = series.length;
    double *values = series.values, result;
#pragma offload target(mic) in(values : length(length)) out(result)
    result = mean((Series){length, values});
    printf("mean = %g\n", result);
    free(values);
    return 0;
}
