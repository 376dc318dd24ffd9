#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
int main(void) {
    int written, a, b; short h; unsigned char c; long long ll; float f; double d; char word[9], set[9], *end;
    printf("%+5d|%-5i|%05u|%#o|%#X|% d|%.3d|%hhd|%hd|%jd|%zu|%td|%%|%n", 1, 2, 3, 8, 255, 4, 5, 257, 65537, (intmax_t)-1, (size_t)6, (ptrdiff_t)7, &written);
    printf("%d\n%e|%.0E|%g|%#g|%G|%a|%.2A|%10.3f|%-8.1F|%*.*f\n", written, 1.5, 25e3, 1e-5, 2.0, 1e20, 0.75, 255.0, -2.0 / 3, 1 / 0.0, 7, 2, 0.125);
    printf("%3c|%5s|%-5.2s|%p|%ls|%lc|%" PRIx64 "|%Lf|%'d\n", 'x', "ab", "xyz", (void *)0, L"wide", L'w', UINT64_MAX, 1.5L, 1234);
    int got = sscanf("0x1f 017 -12 300 99999999999 1e3 0x1p-2 skip word12345678 abc]d", "%i %i %hd %hhu %lld %f %la %*s %8s%*d %[]a-c]%n", &a, &b, &h, &c, &ll, &f, &d, word, set, &written);
    printf("%d %d %d %d %d %lld %g %g %s %s %d %d %d\n", got, a, b, h, c, ll, f, d, word, set, written, sscanf("", "%d", &a), sscanf("x", "%d", &a));
    errno = 0;
    long large = strtol("99999999999999999999z", &end, 10);
    printf("%d %d %s %s\n", large == LONG_MAX, errno == ERANGE, end, strerror(errno));
    printf("%lu %g %g %d\n", strtoul("-1", 0, 0), strtod(" -inf", 0), strtof("1.5e", &end), snprintf(word, 4, "%d", 123456));
    printf("%s %d\n", word, !fopen("absent", "r") && errno == ENOENT);
}
