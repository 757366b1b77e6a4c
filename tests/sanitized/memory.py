"""Refusing one allocation of a call, and seeing whether a call leaks."""

import ctypes
from contextlib import contextmanager

from meshport import _native

_MODULE = ctypes.CDLL(_native.__file__)
_live_blocks = ctypes.c_long.in_dll(_MODULE, "mp_live_blocks")
_requests_left = ctypes.c_long.in_dll(_MODULE, "mp_requests_left")
_heap_size = ctypes.CDLL(None)["__sanitizer_get_current_allocated_bytes"]
_heap_size.restype = ctypes.c_size_t

_MAX_REPEATS = 200


@contextmanager
def refusing(number):
    """Refuses the core's allocation of that number, from 1."""
    _requests_left.value = number
    try:
        yield
    finally:
        _requests_left.value = 0


def count_allocations(call):
    with refusing(0):
        call()
        return -_requests_left.value


def leaks(call):
    """Whether it keeps a block of the core's, or grows the whole heap each time that it is made."""
    for _ in range(_MAX_REPEATS):  # Python's and numpy's caches of free blocks fill up at first.
        blocks = _live_blocks.value
        growth = _growth(call)
        if _live_blocks.value > blocks:
            return True
        if growth <= _OWN_USE:
            return False
    return True


def _growth(call):
    size = _heap_size()
    call()
    return _heap_size() - size


_OWN_USE = min(_growth(bool) for _ in range(9))  # the integer that holds the first reading
