#pragma once
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t, pid_t, clockid_t;
typedef long int64_t, ssize_t, off_t, time_t, clock_t, suseconds_t;
typedef unsigned char u_char, u_int8_t, __uint8_t;
typedef unsigned short ushort, u_short, u_int16_t, __uint16_t;
typedef unsigned uint, u_int, u_int32_t, __uint32_t, mode_t, uid_t;
typedef unsigned long ulong, u_long, u_int64_t, __uint64_t;
struct timeval { long tv_sec, tv_usec; };
struct timespec { long tv_sec, tv_nsec; };
