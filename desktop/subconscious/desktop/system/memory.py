"""Keeps the tray small once its window has gone."""

import ctypes
import gc
import platform
import sys


def give_back() -> None:
    gc.collect()
    # glibc keeps what was freed unless it is asked. The other systems return it by themselves.
    # Elsewhere `libc_ver` searches the executable, which Windows doesn't always let us read.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
