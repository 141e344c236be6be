"""Keeps a long-running process small. glibc alone needs telling, so elsewhere these do nothing."""

import ctypes
import platform

_MOST_ARENAS = -8  # M_ARENA_MAX, of malloc.h
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_heaps() -> None:
    """Call it before starting threads, each of which would otherwise get a heap of its own and keep it."""
    if _glibc:
        _glibc.mallopt(_MOST_ARENAS, 1)


def give_back() -> None:
    """Returns to the system what a large piece of work has freed."""
    if _glibc:
        _glibc.malloc_trim(0)
