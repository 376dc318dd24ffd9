/* MKL's random streams, and their whole numbers. */
#include <__streams.h>

int vslNewStreamEx(void **stream, int generator, int count, const unsigned *seeds)
{
    if (!stream) return NULL_POINTER;
    int status = __new_generator(generator);
    if (status) return status;
    unsigned key = generator, other_key = ~key;
    for (int k = 0; k < count; k++) {
        MIX(key), key += seeds[k], MIX(key);
        other_key += key + seeds[k], MIX(other_key);
    }
    *(Stream *)(*stream = _mm_malloc(sizeof(Stream), 64)) = (Stream){0, 1, key, other_key, generator};
    return 0;
}

int vslNewStream(void **stream, int generator, unsigned seed) { return vslNewStreamEx(stream, generator, 1, &seed); }

int vslDeleteStream(void **stream)
{
    if (!stream || !*stream) return NULL_POINTER;
    free(*stream), *stream = NULL;
    return 0;
}

int vslCopyStreamState(void *target, const void *source)
{
    return target && source ? (*(Stream *)target = *(const Stream *)source, 0) : NULL_POINTER;
}

int vslCopyStream(void **target, const void *source)
{
    return vslCopyStreamState(*target = _mm_malloc(sizeof(Stream), 64), source);
}

int vslGetStreamStateBrng(const void *stream) { return ((const Stream *)stream)->generator; }

int vslSkipAheadStream(void *stream, long long count)
{
    Stream *state = stream;
    return state ? (state->place += count * state->stride, 0) : NULL_POINTER;
}

int vslLeapfrogStream(void *stream, int k, int streams)
{
    if (k < 0 || k >= streams) return BAD_ARGUMENTS;
    int status = vslSkipAheadStream(stream, k);
    if (!status) ((Stream *)stream)->stride *= streams;
    return status;
}

int viRngUniform(int method, void *stream, int n, int *r, int a, int b)
{
    DRAW(1, a < b, r[i] = a + (long)(bits * (unsigned long)((long)b - a) >> 32))
}

int viRngBernoulli(int method, void *stream, int n, int *r, double p)
{
    DRAW(1, p >= 0 && p <= 1, r[i] = bits < p * 0x1p32)
}

int viRngUniformBits(int method, void *stream, int n, unsigned *r) { DRAW(1, 1, r[i] = bits) }

int viRngUniformBits32(int method, void *stream, int n, unsigned *r) { DRAW(1, 1, r[i] = bits) }
