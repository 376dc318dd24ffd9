/* One loop on each line, whose modelled instructions are set beside those that gcc emits. */
#include <math.h>
#include <stdlib.h>

#define N 512
#define LOOP(name, type, body) \
    __attribute__((noinline)) type name(int n, type *restrict a, type *restrict b, \
                                        type *restrict c, int *restrict k, type s) { \
        type t = 0; \
        for (int i = 0; i < n; i++) { body; } \
        return t; \
    }

LOOP(scale, double, a[i] = s * b[i])
LOOP(add, double, a[i] = b[i] + c[i])
LOOP(triad, double, a[i] = b[i] + s * c[i])
LOOP(axpy, float, a[i] += s * b[i])
LOOP(fill, double, a[i] = s)
LOOP(product, float, a[i] = b[i] * c[i])
LOOP(cubic, double, a[i] = ((2 * b[i] + 3) * b[i] - s) * b[i] + 1)
LOOP(quintic, float, a[i] = ((((b[i] + 7) * b[i] + 5) * b[i] + 3) * b[i] + s) * b[i] + 1)
LOOP(blend, double, a[i] = s * b[i] + (1 - s) * c[i])
LOOP(two_results, double, a[i] = b[i] + s; c[i] = b[i] - s)
LOOP(rotate, float, float x = a[i]; a[i] = s * x - 3 * b[i]; b[i] = 3 * x + s * b[i])
LOOP(difference, double, a[i] = b[i + 1] - b[i])
LOOP(three_points, double, a[i] = s * (b[i] + b[i + 1] + b[i + 2]))
LOOP(five_points, float, a[i] = b[i] + b[i + 1] + s * b[i + 2] + b[i + 3] + b[i + 4])
LOOP(absolute, double, a[i] = fabs(b[i] - c[i]))
LOOP(negate, float, a[i] = -b[i])
LOOP(quotient, double, a[i] = b[i] / c[i])
LOOP(by_scalar, double, a[i] = b[i] / s)
LOOP(root, double, a[i] = sqrt(b[i]))
LOOP(length, double, a[i] = sqrt(b[i] * b[i] + c[i] * c[i]))
LOOP(sum, double, t += b[i])
LOOP(dot, float, t += b[i] * c[i])
LOOP(distance, double, t += (b[i] - c[i]) * (b[i] - c[i]))
LOOP(greatest, float, t = b[i] > t ? b[i] : t)
LOOP(integer_sum, int, t += b[i])
LOOP(parity, int, t ^= b[i])
LOOP(least, int, t = b[i] < t ? b[i] : t)
LOOP(count, int, t += b[i] > s)
LOOP(integer_add, int, a[i] = b[i] + c[i])
LOOP(integer_product, int, a[i] = b[i] * c[i] + s)
LOOP(shifts, unsigned, a[i] = (b[i] << 3) ^ (b[i] >> 5))
LOOP(masks, long, a[i] = (b[i] & s) | c[i])
LOOP(sevenths, unsigned, a[i] = b[i] / 7)
LOOP(integer_quotient, int, a[i] = b[i] / c[i])
LOOP(numbers, int, a[i] = i)
LOOP(ramp, float, a[i] = s * i)
LOOP(from_integers, float, a[i] = k[i] * s)
LOOP(to_integers, float, k[i] = b[i] * s)
LOOP(widened, double, a[i] = k[i] + b[i])
LOOP(double_constant, float, a[i] = b[i] * 0.1)
LOOP(choose, double, a[i] = b[i] > s ? b[i] : s)
LOOP(clamp, int, a[i] = b[i] < 0 ? 0 : b[i] > s ? s : b[i])
LOOP(masked_store, float, if (b[i] > 0) a[i] = b[i])
LOOP(masked_update, int, if (b[i] > 0) a[i] += c[i])
LOOP(reversed, double, a[i] = b[n - i] + s)
LOOP(evens, double, a[i] = b[2 * i] + s)
LOOP(pairs, float, a[i] = b[2 * i] + b[2 * i + 1])
LOOP(interleave, double, a[2 * i] = b[i]; a[2 * i + 1] = c[i])
LOOP(triples, float, a[i] = b[3 * i] + b[3 * i + 1] + b[3 * i + 2])
LOOP(gather, float, a[i] = b[k[i]] + s)
LOOP(scatter, float, a[k[i]] = b[i] + s)
LOOP(histogram, int, a[k[i]]++)
LOOP(recurrence, double, a[i + 1] = s * a[i] + b[i])
LOOP(running_sum, float, t += b[i]; a[i] = t)
LOOP(horner, double, t = t * s + b[i])
LOOP(hash, unsigned, t = (t ^ b[i]) * 16777619u)
LOOP(generator, long, t = (t * 40014 + s) % 2147483563)
LOOP(chase, int, t = k[t])
LOOP(search, int, if (b[i] == s) return i)
LOOP(compress, float, if (b[i] > 0) a[k[0]++] = b[i])

#define CALL(name, type) { \
    type *data = malloc(12 * N * sizeof *data); \
    int *places = malloc(N * sizeof *places); \
    for (int i = 0; i < 12 * N; i++) data[i] = 1; \
    for (int i = 0; i < N; i++) places[i] = 7 * i % N; \
    kept += name(N, data, data + 4 * N, data + 8 * N, places, 3); \
}

double kept;

int main(void) {
    CALL(scale, double) CALL(add, double) CALL(triad, double) CALL(axpy, float) CALL(fill, double)
    CALL(product, float) CALL(cubic, double) CALL(quintic, float) CALL(blend, double)
    CALL(two_results, double) CALL(rotate, float) CALL(difference, double)
    CALL(three_points, double) CALL(five_points, float) CALL(absolute, double) CALL(negate, float)
    CALL(quotient, double) CALL(by_scalar, double) CALL(root, double) CALL(length, double)
    CALL(sum, double) CALL(dot, float) CALL(distance, double) CALL(greatest, float)
    CALL(integer_sum, int) CALL(parity, int) CALL(least, int) CALL(count, int)
    CALL(integer_add, int) CALL(integer_product, int) CALL(shifts, unsigned) CALL(masks, long)
    CALL(sevenths, unsigned) CALL(integer_quotient, int) CALL(numbers, int) CALL(ramp, float)
    CALL(from_integers, float) CALL(to_integers, float) CALL(widened, double)
    CALL(double_constant, float) CALL(choose, double) CALL(clamp, int) CALL(masked_store, float)
    CALL(masked_update, int) CALL(reversed, double) CALL(evens, double) CALL(pairs, float)
    CALL(interleave, double) CALL(triples, float) CALL(gather, float) CALL(scatter, float)
    CALL(histogram, int) CALL(recurrence, double) CALL(running_sum, float) CALL(horner, double)
    CALL(hash, unsigned) CALL(generator, long) CALL(chase, int) CALL(search, int)
    CALL(compress, float)
    return 0;
}
