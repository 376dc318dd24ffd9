/* A random stream of MKL. Each number is a hash of the stream's keys and of its place in the sequence,
   so a stream can skip ahead and leapfrog, and a loop over its numbers runs in lanes. */
typedef struct { unsigned long place, stride; unsigned key, other_key; int generator; } Stream;

enum { BAD_ARGUMENTS = -3, NULL_POINTER = -5, LAST_METHOD = 2, ACCURATE = 1 << 30 };
#define MIX(x) (x ^= x >> 16, x *= 0x85EBCA6Bu, x ^= x >> 13, x *= 0xC2B2AE35u, x ^= x >> 16)

/* r[i] = value, which has the 32 random `bits`. Each takes so many places of the sequence. */
#define DRAW(places, is_valid, ...) \
    if (!stream || (n > 0 && !r)) return NULL_POINTER; \
    if (n < 0 || (unsigned)(method & ~ACCURATE) > LAST_METHOD || !(is_valid)) return __bad_distribution(), BAD_ARGUMENTS; \
    Stream *state = stream; \
    unsigned long first = state->place, stride = state->stride * (places); \
    unsigned key = state->key, other_key = state->other_key; \
    state->place += n * stride; \
    for (int i = 0; i < n; i++) { \
        unsigned long place = first + i * stride; \
        unsigned bits = (unsigned)place + key; \
        MIX(bits); \
        bits += other_key + (unsigned)(place >> 32) * 0x9E3779B9u; \
        MIX(bits); \
        __VA_ARGS__; \
    } \
    return 0;
