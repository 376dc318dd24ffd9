"""The C library's clocks, sleeps and dates.

Every clock gives the simulated time since the program began, which is the first of January 1970 in
UTC. Those of CPU time add that of a team's other threads.
"""

import calendar
import re
import struct
import time
from datetime import datetime, timedelta

from simphi.libc.caller import Caller
from simphi.libc.catalog import function

_TM = struct.Struct("<9i")  # the start of a struct tm
_TM_BYTES, _USAGE_BYTES = 56, 144
_OF_PROCESS = 2  # CLOCK_PROCESS_CPUTIME_ID
_EPOCH = datetime(1970, 1, 1)
_LAST_SECOND = 253402300799  # of the year 9999
_COMPOUND = {
    **{"c": "%a %b %e %H:%M:%S %Y", "D": "%m/%d/%y", "x": "%m/%d/%y", "F": "%Y-%m-%d", "h": "%b"},
    **{"T": "%H:%M:%S", "X": "%H:%M:%S", "R": "%H:%M", "r": "%I:%M:%S %p"},
}
_FIXED = {"n": "\n", "t": "\t", "%": "%", "Z": "UTC", "z": "+0000"}


def _split(seconds: float, parts: int) -> bytes:
    return struct.pack("<qq", *divmod(int(seconds * parts), parts))


@function("double omp_get_wtime()", "double dsecnd()")
def _seconds(caller: Caller) -> float:
    return caller.time()


@function("long clock()")
def _clock(caller: Caller) -> int:
    return int(caller.cpu_time() * 1e6)


@function("size_t __rdtsc()", "size_t _rdtsc()", "size_t __rdtscp(unsigned*)", shown="rdtsc")
def _rdtsc(caller: Caller, processor: int = 0) -> int:
    if processor:
        caller.write(processor, struct.pack("<i", caller.hardware_thread))
    return int(caller.time() * caller.clock)


@function("long time(long*)")
def _time(caller: Caller, target: int) -> int:
    seconds = int(caller.time())
    if target:
        caller.write(target, struct.pack("<q", seconds))
    return seconds


@function("double difftime(long, long)")
def _difftime(caller: Caller, later: int, earlier: int) -> float:
    return later - earlier


@function("int gettimeofday(struct timeval*, void*)")
def _gettimeofday(caller: Caller, target: int, zone: int) -> int:
    caller.write(target, _split(caller.time(), 10**6))
    return 0


@function("int clock_gettime(int, struct timespec*)")
def _clock_gettime(caller: Caller, clock: int, target: int) -> int:
    caller.write(
        target, _split(caller.cpu_time() if clock == _OF_PROCESS else caller.time(), 10**9)
    )
    return 0


@function("int timespec_get(struct timespec*, int)")
def _timespec_get(caller: Caller, target: int, base: int) -> int:
    return _clock_gettime(caller, 0, target) + base


@function("int clock_getres(int, struct timespec*)")
def _clock_getres(caller: Caller, clock: int, target: int) -> int:
    caller.write(target, struct.pack("<qq", 0, 1) * bool(target))
    return 0


@function("int getrusage(int, struct rusage*)")
def _getrusage(caller: Caller, who: int, target: int) -> int:
    """All the time is the user's, and every other figure is 0."""
    caller.write(target, _split(caller.cpu_time(), 10**6).ljust(_USAGE_BYTES, b"\0"))
    return 0


@function("long times(struct tms*)")
def _times(caller: Caller, target: int) -> int:
    caller.write(target, struct.pack("<4q", int(caller.cpu_time() * 100), 0, 0, 0) * bool(target))
    return int(caller.time() * 100)


@function("int ftime(struct timeb*)")
def _ftime(caller: Caller, target: int) -> int:
    caller.write(target, struct.pack("<qHhh", *divmod(int(caller.time() * 1e3), 10**3), 0, 0))
    return 0


@function("unsigned sleep(unsigned)")
def _sleep(caller: Caller, seconds: float) -> int:
    caller.sleep(max(seconds, 0))
    return 0


@function("int usleep(unsigned)")
def _usleep(caller: Caller, microseconds: int) -> int:
    return _sleep(caller, microseconds / 1e6)


@function("int nanosleep(const struct timespec*, struct timespec*)")
def _nanosleep(caller: Caller, length: int, left: int) -> int:
    seconds, nanoseconds = struct.unpack("<qq", caller.read(length, 16))
    return _sleep(caller, seconds + nanoseconds / 1e9)


# Dates


def _date(seconds: int) -> time.struct_time:
    return (_EPOCH + timedelta(seconds=min(max(seconds, 0), _LAST_SECOND))).utctimetuple()


def _date_at(caller: Caller, pointer: int) -> time.struct_time:
    return _date(*struct.unpack("<q", caller.read(pointer, 8)))


def _seconds_of(caller: Caller, tm: int) -> int:
    second, minute, hour, day, month, year, *_ = _TM.unpack(caller.read(tm, _TM.size))
    years, month = divmod(month, 12)
    year = min(max(1900 + year + years, 1), 9999)
    return calendar.timegm((year, month + 1, day, hour, minute, second))


def _store(caller: Caller, date: time.struct_time, target: int) -> int:
    year, month, day, hour, minute, second, weekday, of_year, _ = date
    fields = second, minute, hour, day, month - 1, year - 1900, (weekday + 1) % 7, of_year - 1, 0
    caller.write(target, _TM.pack(*fields).ljust(_TM_BYTES, b"\0"))
    return target


@function("struct tm* gmtime(const long*)", "struct tm* localtime(const long*)")
@function(
    "struct tm* gmtime_r(const long*, struct tm*)",
    "struct tm* localtime_r(const long*, struct tm*)",
)
def _gmtime(caller: Caller, seconds: int, target: int = 0) -> int:
    return _store(
        caller, _date_at(caller, seconds), target or caller.constant(b"tm".rjust(_TM_BYTES))
    )


@function("long mktime(struct tm*)", "long timegm(struct tm*)")
def _mktime(caller: Caller, tm: int) -> int:
    _store(caller, _date(seconds := _seconds_of(caller, tm)), tm)
    return seconds


@function("char* asctime(const struct tm*)")
def _asctime(caller: Caller, tm: int) -> int:
    return caller.constant(f"{time.asctime(_date(_seconds_of(caller, tm)))}\n\0".encode())


@function("char* ctime(const long*)")
def _ctime(caller: Caller, seconds: int) -> int:
    return caller.constant(f"{time.asctime(_date_at(caller, seconds))}\n\0".encode())


def _spelt(template: str, date: time.struct_time) -> str:
    """This computer's own strftime knows only the conversions that every system has."""

    def field(match: re.Match[str]) -> str:
        letter = match[1]
        own = {
            "e": f"{date.tm_mday:2}",
            "s": str(calendar.timegm(date)),
            "u": str(date.tm_wday + 1),
        }
        if letter in _COMPOUND:
            return _spelt(_COMPOUND[letter], date)
        if letter in "aAbBdHIjmMpSUwWyY":
            return time.strftime(f"%{letter}", date)
        return (_FIXED | own | {"C": f"{date.tm_year // 100:02}"}).get(letter, match[0])

    return re.sub("%[EO]?(.)", field, template)


@function("size_t strftime(char*, size_t, const char*, const struct tm*)")
def _strftime(caller: Caller, target: int, room: int, template: int, tm: int) -> int:
    text = _spelt(caller.string(template).decode("latin-1"), _date(_seconds_of(caller, tm)))
    caller.spend(characters=len(text))
    if len(text) >= room:
        return 0
    caller.write(target, text.encode("latin-1") + b"\0")
    return len(text)
