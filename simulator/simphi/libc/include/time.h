#pragma once
#include <sys/types.h>
struct timezone { int tz_minuteswest, tz_dsttime; };
struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};
struct tms { long tms_utime, tms_stime, tms_cutime, tms_cstime; };
struct timeb { long time; unsigned short millitm; short timezone, dstflag; };
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
#define CLOCK_MONOTONIC_RAW 4
#define TIME_UTC 1
#define timersub(a, b, difference) ( \
    (difference)->tv_sec = (a)->tv_sec - (b)->tv_sec - ((a)->tv_usec < (b)->tv_usec), \
    (difference)->tv_usec = ((a)->tv_usec - (b)->tv_usec + 1000000) % 1000000)
#ifdef __cplusplus
namespace std { using ::time_t; using ::clock_t; using ::tm; }
#endif
