"""Starts a child process and gives it its end of the pipe. The model's process and the documents' both use it."""

import json
import os
import queue
import sys
import threading
from typing import Any, BinaryIO

STANDARD_INPUT_HANDLE = -10


def command_for(module: str, argument: str) -> list[str]:
    """A frozen app has no interpreter to start, so it starts itself with the argument."""
    if getattr(sys, "frozen", False):
        return [sys.executable, argument]
    # Unlike multiprocessing, this does not import the parent's main module, and with it Qt.
    return [sys.executable, "-P", "-m", module, argument]


class ParentPipe:
    """Takes over the child's standard input and output. A request is a line, and a reply is a line of JSON."""

    def __init__(self) -> None:
        # Use file descriptors, because a windowed executable has no `sys.stdin` or `sys.stdout`.
        requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # Whatever a library prints must stay out of the replies. And on Windows, loading numpy inspects descriptor 0,
        # which waits for as long as another thread is reading the same pipe.
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1):
            os.dup2(nothing, descriptor)
        if sys.platform == "win32":
            import ctypes
            import msvcrt

            # The C library leaves the process's own handle alone in a windowed program.
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(nothing))
            ctypes.windll.kernel32.SetStdHandle(STANDARD_INPUT_HANDLE, handle)
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(requests,), daemon=True).start()

    def receive(self) -> bytes:
        return self._inbox.get()

    def send(self, reply: Any) -> None:
        self._replies.write(json.dumps(reply).encode() + b"\n")
        self._replies.flush()

    def _listen(self, requests: BinaryIO) -> None:
        """The pipe closes whenever the parent exits, which ends this process even in the middle of its work."""
        try:
            for line in requests:
                self._inbox.put(line)
        finally:
            os._exit(0)
