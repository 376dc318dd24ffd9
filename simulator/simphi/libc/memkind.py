"""The allocators of memkind, which put a block in MCDRAM: `hbw_*` by a policy, others by a kind."""

import struct
from dataclasses import dataclass
from errno import EPERM

from simphi.libc import system
from simphi.libc.caller import Caller
from simphi.libc.catalog import function
from simphi.libc.errors import EINVAL, ENODEV, ENOMEM, failed

_POLICIES, _PREFERRED = range(1, 5), 2
# The bits of a kind, as memkind.h has them.
_FAST, _FALLS_BACK, _LARGE_PAGES = 2, 4, 8
_SMALL_PAGES = 1  # HBW_PAGESIZE_4KB


@dataclass
class _Policy:
    """The policy of `hbw_malloc`. It can be set once, before the first allocation."""

    number: int = _PREFERRED
    is_fixed: bool = False


def _by_policy(caller: Caller) -> int:
    policy = caller.state(_Policy)
    policy.is_fixed = True
    return _FAST | _FALLS_BACK * (policy.number == _PREFERRED)


def _fits(caller: Caller, kind: int, size: int) -> bool:
    if kind & (_FAST | _FALLS_BACK) != _FAST or size <= caller.fast_room():
        return True
    message = f"There is no room in flat MCDRAM for {size:,} bytes, so the result is NULL."
    caller.say("warning", "no-mcdram", message)
    failed(caller, ENOMEM, 0)
    return False


def _placed(caller: Caller, kind: int, pointer: int) -> int:
    if kind & _LARGE_PAGES:
        message = "This block gets the same pages as the others. Set the scenario's `page_size`."
        caller.say("warning", "setting-ignored", message)
    if pointer and kind & _FAST:
        caller.make_fast(pointer)
    return pointer


@function("void* memkind_malloc(struct memkind*, size_t)")
def _malloc(caller: Caller, kind: int, size: int) -> int:
    return _placed(caller, kind, system.malloc(caller, size)) if _fits(caller, kind, size) else 0


@function("void* memkind_calloc(struct memkind*, size_t, size_t)")
def _calloc(caller: Caller, kind: int, count: int, size: int) -> int:
    fits = _fits(caller, kind, count * size)
    return _placed(caller, kind, system.calloc(caller, count, size)) if fits else 0


@function("void* memkind_realloc(struct memkind*, void*, size_t)")
def _realloc(caller: Caller, kind: int, pointer: int, size: int) -> int:
    fits = _fits(caller, kind, size)
    return _placed(caller, kind, system.realloc(caller, pointer, size)) if fits else 0


@function("int memkind_posix_memalign(struct memkind*, void**, size_t, size_t)")
def _posix_memalign(caller: Caller, kind: int, target: int, align: int, size: int) -> int:
    if not _fits(caller, kind, size):
        return ENOMEM
    if not (error := system.posix_memalign(caller, target, align, size)):
        _placed(caller, kind, *struct.unpack("<q", caller.read(target, 8)))
    return error


@function("void memkind_free(struct memkind*, void*)")
def _free(caller: Caller, kind: int, pointer: int) -> None:
    system.free(caller, pointer)


@function("int memkind_check_available(struct memkind*)")
def _check_available(caller: Caller, kind: int) -> int:
    return -1 if kind & _FAST and not caller.fast_room() else 0


@function("int hbw_check_available()")
def _hbw_check_available(caller: Caller) -> int:
    return 0 if caller.fast_room() else ENODEV


@function("int hbw_get_policy()")
def _hbw_get_policy(caller: Caller) -> int:
    return caller.state(_Policy).number


@function("int hbw_set_policy(int)")
def _hbw_set_policy(caller: Caller, number: int) -> int:
    policy = caller.state(_Policy)
    if number not in _POLICIES:
        return EINVAL
    if policy.is_fixed and number != policy.number:
        return EPERM
    policy.number, policy.is_fixed = number, True
    return 0


@function("void* hbw_malloc(size_t)")
def _hbw_malloc(caller: Caller, size: int) -> int:
    return _malloc(caller, _by_policy(caller), size)


@function("void* hbw_calloc(size_t, size_t)")
def _hbw_calloc(caller: Caller, count: int, size: int) -> int:
    return _calloc(caller, _by_policy(caller), count, size)


@function("void* hbw_realloc(void*, size_t)")
def _hbw_realloc(caller: Caller, pointer: int, size: int) -> int:
    return _realloc(caller, _by_policy(caller), pointer, size)


@function("int hbw_posix_memalign(void**, size_t, size_t)")
@function("int hbw_posix_memalign_psize(void**, size_t, size_t, int)")
def _hbw_posix_memalign(
    caller: Caller, target: int, align: int, size: int, pages: int = _SMALL_PAGES
) -> int:
    kind = _by_policy(caller) | _LARGE_PAGES * (pages != _SMALL_PAGES)
    return _posix_memalign(caller, kind, target, align, size)
