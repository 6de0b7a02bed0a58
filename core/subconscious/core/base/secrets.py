"""Keeps passwords and tokens in the OS keyring and nowhere else. Collectors and inference get them from `Context`."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import count, takewhile
from typing import Any

import keyring
from keyring.errors import InitError, KeyringError, KeyringLocked, NoKeyringError

from subconscious.core.base.errors import SignInError, SourceError
from subconscious.models.timeouts import started

# A Windows credential holds 1,280 UTF-16 units, so there a longer secret is stored in parts.
PART_LENGTH = 600
# The secret's own entry then holds the name that its parts share and their number.
_POINTER = re.compile(r"\x1fparts (\w+) (\d+)")
# How long to wait for an unlock prompt. The prompt stays on the screen afterwards.
UNLOCK_SECONDS = 60.0
# No second prompt opens while one is pending, unless the first is this old and may have died with the keyring service.
PROMPT_LIFE_SECONDS = 60 * 60.0


class _Keyring:
    """Calls the keyring one call at a time, and gives up on one that waits for the user."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: Future[Any] | None = None
        self._began = 0.0

    def call(self, function: Callable[..., Any], *arguments: str) -> Any:
        """Raises `TimeoutError` if the keyring does not answer in time."""
        deadline = time.monotonic() + UNLOCK_SECONDS
        with self._lock:
            if self._last and time.monotonic() - self._began < PROMPT_LIFE_SECONDS:
                self._last.exception(max(deadline - time.monotonic(), 0))
            call = self._last = started(lambda: function(*arguments))
            self._began = time.monotonic()
            return call.result(UNLOCK_SECONDS)


_KEYRING = _Keyring()


class Secret:
    """One named secret. Calls can wait a minute on an unlock prompt, so keep them off the UI thread."""

    def __init__(self, service: str, name: str) -> None:
        self._service = service
        self._name = name
        self.variable = "SUBCONSCIOUS_SECRET_" + re.sub(r"[^A-Z0-9]", "_", name.upper())

    @property
    def in_environment(self) -> bool:
        return bool(os.environ.get(self.variable))

    def find(self) -> str | None:
        """Return the secret from the environment, else from the keyring, or None."""
        if self.in_environment:
            return os.environ[self.variable]
        with self._translate_errors():
            head = self._read(self._name)
            if head and (parts := self._parts(head)):
                values = [self._read(account) for account in parts]
                start = "" if _POINTER.fullmatch(head) else head
                return start + "".join(filter(None, values)) if all(values) else None
            return head or None

    def get(self) -> str:
        value = self.find()
        if value is None:
            raise SignInError(
                f"The keyring holds no password or token for {self._name}.",
                "Reconnect it to store one.",
            )
        return value

    def set(self, value: str) -> None:
        """One write to the secret's own entry makes the change, so a crash leaves the old value or the new one."""
        with self._translate_errors():
            earlier = self._read(self._name)
            stale = self._parts(earlier or "")
            # A value of just one part's length would be joined to the parts that version 0.1 left.
            if (len(value) > PART_LENGTH and sys.platform == "win32") or (len(value) == PART_LENGTH and stale):
                value = self._write_parts(value)
            if value:
                _KEYRING.call(keyring.set_password, self._service, self._name, value)
            elif earlier is not None:
                stale.insert(0, self._name)
            for account in filter(self._read, stale):
                _KEYRING.call(keyring.delete_password, self._service, account)

    def delete(self) -> None:
        self.set("")

    def _read(self, account: str) -> str | None:
        value: str | None = _KEYRING.call(keyring.get_password, self._service, account)
        return value

    def _write_parts(self, value: str) -> str:
        """Return the pointer to them. Their name is new, so the old value stays whole meanwhile."""
        starts = range(0, len(value), PART_LENGTH)
        pointer = f"\x1fparts {os.urandom(4).hex()} {len(starts)}"
        for account, start in zip(self._parts(pointer), starts, strict=True):
            _KEYRING.call(keyring.set_password, self._service, account, value[start : start + PART_LENGTH])
        return pointer

    def _parts(self, head: str) -> list[str]:
        """The further entries of a secret whose own entry holds `head`."""
        if pointer := _POINTER.fullmatch(head):
            return [f"{self._name}\n{pointer[1]} {number}" for number in range(int(pointer[2]))]
        # Version 0.1 split long secrets on every system, with the first part in the secret's own entry.
        numbered = (f"{self._name}\n{number}" for number in count(1))
        return list(takewhile(self._read, numbered)) if len(head) == PART_LENGTH else []

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except NoKeyringError as error:
            _rediscover_keyring()
            raise SourceError(
                "This system has no keyring to keep passwords in.",
                f"Install and unlock GNOME Keyring or KWallet or, on a server, set {self.variable}.",
            ) from error
        except (KeyringLocked, InitError, TimeoutError) as error:
            raise SourceError("The keyring is locked.", "Unlock it and try again.") from error
        except Exception as error:  # the backends let their own libraries' errors through
            cause = error if isinstance(error, KeyringError | OSError) else type(error).__name__
            raise SourceError(f"The keyring failed: {cause}.", "Check that it is running.") from error


def _rediscover_keyring() -> None:
    """The library looks for a keyring only once, and one such as KeePassXC may be started after us."""
    found: Any = keyring.backend.get_all_keyring
    if keyring.get_keyring() in found():
        found.reset()
        keyring.core.init_backend()
